"""This module finds where a Python project lies, which of its folders are packages to install, and its test files."""

import re
from pathlib import PurePosixPath

from core.environments.project_files import ProjectFiles
from core.environments.python.recipes import strings_in
from core.environments.subprojects import Subprojects, choose_subproject
from core.repo.paths import is_test, is_vendored

SAMPLE_FOLDER = re.compile(r"(^|/)(examples?|samples?|demos?)([-_]\w+)?/")
_DOCUMENTATION_OR_TEMPLATE = re.compile(r"(^|/)(docs?|fixtures|\.[^/]+|[^/]*\{\{[^/]*)/")
_DESCRIBING_FILES = ("setup.py", "requirements.txt", "requirements/base.txt", "Pipfile", "manage.py")
NAMED_AS_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|tests)\.py$")
"""This matches `test_cart.py` and `shop/tests.py`, but no helper beside them."""
_IGNORED_BY_SETUPTOOLS = re.compile(r"tests?|docs?|examples?|scripts|tools|bin|benchmarks?|ci|news|_.*")
"""setuptools passes over folders of these names when it looks for the one package of a project."""


def python_subprojects(files: ProjectFiles) -> Subprojects:
    """Returns the folders, such as `backend`, that hold the projects if the top describes none."""
    if describes_project(files):
        return Subprojects()
    tests = [path for path in own_python_files(files) if is_test(path)]
    return choose_subproject(tests, lambda folder: describes_project(files.within(folder)), NAMED_AS_TEST.search)


def own_python_files(files: ProjectFiles) -> list[str]:
    """Returns the project's Python files, without examples, documentation and other people's code."""
    return [
        path
        for path in sorted(files.paths)
        if path.endswith(".py")
        and not (is_vendored(path) or SAMPLE_FOLDER.search(path) or _DOCUMENTATION_OR_TEMPLATE.search(path))
    ]


def is_package(files: ProjectFiles) -> bool:
    """Returns False for an application that only lists its dependencies, and that no back end could build."""
    stated = files.pyproject_table("tool", "uv").get("package")
    if isinstance(stated, bool):
        return stated
    if "setup.py" in files.paths:
        return True
    if files.pyproject_table("tool", "poetry"):
        return _is_poetry_package(files)
    if files.pyproject_table("tool", "pdm").get("distribution") is False:
        return False
    if files.pyproject_table("build-system") or files.pyproject_table("tool", "setuptools"):
        return True
    if not files.pyproject_table("project") or "uv.lock" in files.paths or files.pyproject_table("tool", "uv"):
        return False
    folders = {path.partition("/")[0] for path in files.paths if "/" in path}
    candidates = {name for name in folders if name.isidentifier() and not _IGNORED_BY_SETUPTOOLS.fullmatch(name)}
    modules = [path for path in files.paths if "/" not in path and path.endswith(".py") and not is_test(path)]
    return "src" in folders or len(candidates or modules) == 1


def workspace_members(files: ProjectFiles) -> list[str]:
    """Returns the folders of the members of a uv workspace, apart from its root."""
    workspace = files.pyproject_table("tool", "uv", "workspace")

    def is_listed(folder: PurePosixPath, key: str) -> bool:
        patterns = [pattern.removeprefix("./") for pattern in strings_in(workspace.get(key))]
        return any(("/" / folder).match(f"/{pattern}") for pattern in patterns)

    folders = [PurePosixPath(path).parent for path in sorted(files.paths) if path.endswith("/pyproject.toml")]
    return [str(folder) for folder in folders if is_listed(folder, "members") and not is_listed(folder, "exclude")]


def describes_project(files: ProjectFiles) -> bool:
    """Returns whether the top folder declares a Python project or its requirements, and not only tools' settings."""
    tables = (("project",), ("build-system",), ("dependency-groups",), ("tool", "poetry"), ("tool", "uv"))
    return not files.paths.isdisjoint(_DESCRIBING_FILES) or any(files.pyproject_table(*keys) for keys in tables)


def _is_poetry_package(files: ProjectFiles) -> bool:
    """`poetry init` writes a build system for applications too, so there must also be something to build."""
    poetry = files.pyproject_table("tool", "poetry")
    if poetry.get("package-mode") is False or not files.pyproject_table("build-system"):
        return False
    if poetry.get("packages") or "poetry" not in str(files.pyproject_table("build-system")):
        return True
    name = re.sub(r"[-.]", "_", str(poetry.get("name") or files.pyproject_table("project").get("name"))).lower()
    return any(path.removeprefix("src/").lower().startswith((f"{name}/", f"{name}.py")) for path in files.paths)
