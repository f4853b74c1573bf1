"""This module plans how a Python project is installed."""

import re
import shlex
from datetime import date

from core.environments.plan import Plan
from core.environments.python.lock_files import TOOL_BY_LOCK_FILE, sync_line
from core.environments.python.old_commits import exclude_newer_options
from core.environments.python.pip_arguments import pip_arguments
from core.environments.python.project import Project
from core.environments.python.pytest_options import pytest_plugins
from core.environments.python.stated_installs import package_name

WITHIN_LOCKED_VERSIONS = '-c "$LOCKED"'
_FOR_OLD_CODE = "Later releases may not fit code of this age."


def plan_install(project: Project, command: str, as_of: date | None) -> Plan:
    """Returns a plan that installs from the lock file with the project's own tool, or if it has none, with uv."""
    if project.lock_file().name:
        plan = _plan_locked_install(project, command, as_of)
    else:
        plan = plan_uv_install(project, project.python.version, command, as_of)
    return plan.but(why=[reason for reason in (project.python.reason, *plan.why) if reason])


def plan_uv_install(project: Project, version: str, command: str, as_of: date | None) -> Plan:
    """Returns a plan in which `uv pip install` installs what the project's own files ask for."""
    install = pip_arguments(project.files, project.needs)
    arguments = list(install.arguments)
    reasons = [*install.reasons, *project.needs.reasons]
    arguments += [name for name in _runner_packages(project, command) if name not in install.arguments]
    line = shlex.join(["uv", "pip", "install", *(arguments or ["pytest"])])  # uv needs something to install.
    if lock_file := project.lock_file().name:
        line += f" {WITHIN_LOCKED_VERSIONS}"
        reasons.append(f"$LOCKED holds the versions that {lock_file} pins.")
    if as_of:
        line += f" {exclude_newer_options(as_of)}"
        reasons.append(_FOR_OLD_CODE)
    return _plan_with(project, [line], version, command, reasons)


def _plan_locked_install(project: Project, command: str, as_of: date | None) -> Plan:
    """The second line adds what the tests need and the lock file may lack. It changes none of the locked packages."""
    lock_file = project.lock_file()
    needs = project.needs
    lines = [sync_line(project.files, lock_file.name, needs)]
    reasons = [f"{TOOL_BY_LOCK_FILE[lock_file.name]} installs the versions that {lock_file.name} pins.", *needs.reasons]

    locked = {package_name(requirement) for requirement in lock_file.requirements}
    further = [package_name(package) if package_name(package) in locked else package for package in needs.packages]
    further = list(dict.fromkeys([*further, *_runner_packages(project, command)]))
    if (
        "pytest" not in locked and not project.declared.groups
    ):  # Otherwise such files are mostly exported from the lock file.
        further += [argument for path in needs.files for argument in ("-r", path)]
    if further:
        line = f"uv pip install {shlex.join(further)} {WITHIN_LOCKED_VERSIONS}"
        lines.append(f"{line} {exclude_newer_options(as_of)}" if as_of else line)
        if as_of:
            reasons.append(_FOR_OLD_CODE)
    return _plan_with(project, lines, project.python.version, command, reasons)


def _runner_packages(project: Project, command: str) -> list[str]:
    if re.search(r"\b(pytest|py\.test)\b", command):
        return ["pytest", *pytest_plugins(project.files, command)]
    return ["django"] if "-m django" in command else []


def _plan_with(project: Project, lines: list[str], version: str, command: str, reasons: list[str]) -> Plan:
    reasons = [*project.subprojects.reasons(), *reasons]
    if preparations := project.preparations():
        lines = [*lines, *preparations]
        reasons = [*reasons, "The last commands make files that the tests need."]
    plan = Plan(kind="build", python=version, install=lines, command=command, why=reasons, may_mend=True)
    return project.subprojects.installed_there(plan)
