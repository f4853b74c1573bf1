"""If a project's own package cannot be built, its tests may still import it from its folder. This module plans that."""

import re

from core.environments.ecosystems.base import Mend
from core.environments.failures import shows_network_failure
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python import install_lines
from core.environments.python.advice import need_of_compilation
from core.environments.python.build_logs import package_that_did_not_build
from core.environments.python.listed_packages import ListedPackages
from core.environments.python.pip_arguments import main_requirements_file
from core.environments.python.recipes import strings_in

_IS_NO_PACKAGE = re.compile(
    r"Multiple top-level (packages|modules) discovered|Unable to determine which files to ship"
    r"|No file/folder found for package|Expected a Python module at|disabled in non-package mode"
    r"|Building a package is not possible in non-package mode"
)
_BUILD_WITHOUT_A_NAME = re.compile(r"^error: (The build backend returned an error|Failed to build)", re.M)
"""uv names no package if the build of `-e .` fails before that has stated its name."""
_DESCRIPTION = "The project cannot be built as a package, so only its dependencies are installed."


def skip_what_is_no_package(plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
    """Returns a mend if the log says that there is nothing to build, which no other mend could change."""
    if not _IS_NO_PACKAGE.search(log) or not files.pyproject_table("project"):
        return None
    return skip_own_package(plan, log, files)


def skip_own_package(plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
    """Returns no mend if the build lacks the network or a system library: the user is told to supply that instead."""
    package = package_that_did_not_build(log)
    is_own = package.is_own if package else _BUILD_WITHOUT_A_NAME.search(log)
    if not is_own or need_of_compilation(log) or shows_network_failure(log):
        return None
    return Mend(install_lines.without_own_package(plan, lambda extras: _dependencies(files, extras)), _DESCRIPTION)


def _dependencies(files: ProjectFiles, extras: list[str]) -> list[str]:
    """Returns the arguments that install what the project depends on, and that need no build of it."""
    project = files.pyproject_table("project")
    dynamic = strings_in(project.get("dynamic"))
    if project and "dependencies" not in dynamic and "optional-dependencies" not in dynamic:
        return ["-r", "pyproject.toml", *(word for extra in extras for word in ("--extra", extra))]
    listed = list(ListedPackages(files).for_running.values())
    if listed and ("setup.py" in files.paths or not main_requirements_file(files)):
        return [requirement for requirement in listed if requirement != "python"]  # Poetry lists Python too.
    stated = strings_in(files.pyproject_table("tool", "setuptools", "dynamic", "dependencies").get("file"))
    paths = [path for path in stated or [main_requirements_file(files)] if path in files.paths]
    return [word for path in paths for word in ("-r", path)]
