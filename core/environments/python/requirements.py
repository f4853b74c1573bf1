"""This module works out what must be installed to test a Python project, from the project's own files."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement

from core.environments.project_files import ProjectFiles

# A purpose is a pattern for the name of an extra, a dependency group or a requirements file.
_FOR_TESTS = re.compile(r"(unit[-_])?test(s|ing)?", re.I)
_FOR_DEVELOPMENT = re.compile(r"dev(el(op(ment)?)?)?", re.I)
_REQUIREMENTS_FILE = re.compile(r"(?:requirements[-_./](?P<suffix>\w+)|(?P<prefix>\w+)[-_./]requirements)\.txt")
"""This matches a path such as `requirements/tests.txt` or `dev-requirements.txt`."""
_QUOTED_KEY = re.compile(r"[\"']([\w-]+)[\"']\s*[:\]]")
"""This finds `test` in `{"test": [...]}` and in `extras["test"]`."""


@dataclass
class InstallArguments:
    """InstallArguments holds arguments for `uv pip install`, and sentences that tell the user why they were chosen."""

    arguments: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    def add(self, arguments: list[str], reason: str) -> None:
        self.arguments += arguments
        self.reasons.append(reason)


def find_install_arguments(files: ProjectFiles) -> InstallArguments:
    """Returns how to install the project with its requirements for tests, or if it has none, those for development."""
    for purpose in (_FOR_TESTS, _FOR_DEVELOPMENT):
        extras = _names_for(purpose, _extras(files))
        listed = _groups_and_requirements_files(files, purpose)
        if not extras and not listed.arguments and (requirements := _listed_by_tools(files, purpose)):
            listed.add(requirements, "Its tox, Poetry or Hatch configuration lists what the tests need.")
        if extras or listed.arguments:
            break

    install = InstallArguments()
    if _is_package(files):
        package = f".[{','.join(extras)}]" if extras else "."
        install.add(["-e", package], "It is a package, so it is installed with what it depends on.")
        if not extras and not listed.arguments and "pytest" in files.text("requirements.txt"):
            install.add(["-r", "requirements.txt"], "Its requirements.txt has pytest.")
    elif "requirements.txt" in files.paths:
        install.add(["-r", "requirements.txt"], "There is a requirements.txt.")
    install.arguments += listed.arguments
    install.reasons += listed.reasons
    install.reasons += [f"The package has the extra “{extra}”." for extra in extras]
    return install


def _is_package(files: ProjectFiles) -> bool:
    return "setup.py" in files.paths or bool(files.pyproject_table("project") or files.pyproject_table("build-system"))


def _extras(files: ProjectFiles) -> set[str]:
    """Returns the names of the package's extras. setup.py is searched and not run, so it may give other names too."""
    setup_py = files.text("setup.py")
    # The extras may be in a variable above the call of `setup`, so the whole file is searched.
    keys_in_setup_py = _QUOTED_KEY.findall(setup_py) if "extras_require" in setup_py else []
    return {
        *files.pyproject_table("project", "optional-dependencies"),
        *files.ini_section("setup.cfg", "options.extras_require"),
        *keys_in_setup_py,
    }


def _groups_and_requirements_files(files: ProjectFiles, purpose: re.Pattern[str]) -> InstallArguments:
    install = InstallArguments()
    for group in _names_for(purpose, files.pyproject_table("dependency-groups")):
        install.add(["--group", group], f"pyproject.toml has the dependency group “{group}”.")
    for path in sorted(files.paths):
        match = _REQUIREMENTS_FILE.fullmatch(path)
        if match and purpose.fullmatch(match["suffix"] or match["prefix"]):
            install.add(["-r", path], f"There is a {path}.")
    return install


def _listed_by_tools(files: ProjectFiles, purpose: re.Pattern[str]) -> list[str]:
    """Returns the requirements that the configuration of Poetry, Hatch or tox lists for this purpose."""
    entries: list[object] = []
    for group in _names_for(purpose, files.pyproject_table("tool", "poetry", "group")):
        entries += files.pyproject_table("tool", "poetry", "group", group, "dependencies")
    for environment in _names_for(purpose, files.pyproject_table("tool", "hatch", "envs")):
        entries += files.pyproject_table("tool", "hatch", "envs", environment).get("dependencies", ())
    if purpose is _FOR_TESTS:
        entries += files.ini_section("tox.ini", "testenv").get("deps", "").splitlines()
        entries += files.pyproject_table("tool", "tox", "env_run_base").get("deps", ())
    else:
        entries += files.pyproject_table("tool", "poetry", "dev-dependencies")
    lines = [str(entry).strip() for entry in entries]
    return [line for line in lines if _is_requirement(line) and line != "poetry"]


def _names_for(purpose: re.Pattern[str], names: Collection[str]) -> list[str]:
    return sorted(name for name in names if purpose.fullmatch(name))


def _is_requirement(line: str) -> bool:
    """Returns False for tox's conditions and substitutions, such as `py27: six`."""
    try:
        Requirement(line)
    except InvalidRequirement:
        return False
    return True
