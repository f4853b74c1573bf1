"""This module writes the arguments with which `uv pip install` installs a project and what its tests need."""

from dataclasses import dataclass, field, replace

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import is_package, workspace_members
from core.environments.python.poetry import requirements_in
from core.environments.python.requirements import FOR_DEVELOPMENT, FOR_TESTS, Declarations
from core.environments.python.stated_installs import Needs, package_name

_MAIN_REQUIREMENTS_FILES = (
    "requirements.txt",
    "requirements/base.txt",
    "requirements/common.txt",
    "requirements/main.txt",
    "requirements/requirements.txt",
    "requirements/prod.txt",
    "requirements/production.txt",
    "requirements.in",
)


@dataclass
class InstallArguments:
    """InstallArguments holds arguments for `uv pip install`, and sentences that tell the user why they were chosen."""

    arguments: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    def add(self, arguments: list[str], reason: str) -> None:
        self.arguments += arguments
        self.reasons.append(reason)


def pip_arguments(files: ProjectFiles, needs: Needs) -> InstallArguments:
    if "Pipfile.lock" in files.paths:  # Requirements files beside it need not fit the versions that it pins.
        needs = replace(needs, files=[])
    install = _project_itself(files, needs)
    if members := workspace_members(files):
        arguments = [argument for folder in members for argument in _member_arguments(files.within(folder), folder)]
        install.add(arguments, "It is a workspace, so all its members are installed.")
    declared = Declarations(files)
    for group in needs.groups:
        if group in declared.standard_groups:
            install.arguments += ["--group", group]
        install.arguments += _from_an_index(declared.tool_groups.get(group, []))
    for path in needs.files:
        install.arguments += ["-r", path]
    install.arguments += [package for package in needs.packages if package not in install.arguments]
    return install


def main_requirements_file(files: ProjectFiles) -> str:
    return next((path for path in _MAIN_REQUIREMENTS_FILES if path in files.paths), "")


def _project_itself(files: ProjectFiles, needs: Needs) -> InstallArguments:
    install = InstallArguments()
    if is_package(files):
        package = f".[{','.join(needs.extras)}]" if needs.extras else "."
        install.add(["-e", package], "It is a package, so it is installed with what it depends on.")
        has_other_lists = needs.extras or needs.groups or needs.files or "pytest" in map(package_name, needs.packages)
        if not has_other_lists and "pytest" in files.text("requirements.txt"):
            install.add(["-r", "requirements.txt"], "Its requirements.txt has pytest.")
        return install

    main_file = main_requirements_file(files)
    extras = [argument for extra in needs.extras for argument in ("--extra", extra)]
    by_poetry = requirements_in(files.pyproject_table("tool", "poetry", "dependencies"))
    by_pipenv = requirements_in(files.toml_table("Pipfile", "packages"))
    if files.pyproject_table("project").get("dependencies") or (extras and files.pyproject_table("project")):
        install.add(["-r", "pyproject.toml", *extras], "It is no package, so only its dependencies are installed.")
    elif main_file and not (by_pipenv and "Pipfile.lock" in files.paths):
        if main_file not in needs.files:
            install.add(["-r", main_file], f"There is a {main_file}.")
    elif by_poetry:
        install.add(by_poetry, "It is no package, so only its dependencies are installed.")
    elif by_pipenv:
        install.add(by_pipenv, "There is a Pipfile.")
    return install


def _member_arguments(member: ProjectFiles, folder: str) -> list[str]:
    declared = Declarations(member)
    needs = declared.named_for(FOR_TESTS) or declared.named_for(FOR_DEVELOPMENT)
    if is_package(member):
        extras = f"[{','.join(needs.extras)}]" if needs.extras else ""
        arguments = ["-e", f"./{folder}{extras}"]
    else:
        arguments = ["-r", f"./{folder}/pyproject.toml"]
    for group in needs.groups:
        if group in declared.standard_groups:
            arguments += ["--group", f"./{folder}/pyproject.toml:{group}"]
    return arguments


def _from_an_index(requirements: list[str]) -> list[str]:
    return [requirement for requirement in requirements if package_name(requirement) not in ("", "poetry")]
