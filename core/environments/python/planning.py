"""This module plans how a Python project is installed."""

import re
import shlex
from datetime import date

from core.environments.plan import Plan
from core.environments.python.old_commits import exclude_newer_options
from core.environments.python.project import Project


def plan_uv_install(project: Project, version: str, command: str, as_of: date | None) -> Plan:
    """Returns a plan in which uv installs what the project's own files ask for."""
    install = project.install_arguments()
    arguments = list(install.arguments)
    reasons = list(install.reasons)
    if re.search(r"\bpytest\b", command) or not arguments:  # uv needs at least one thing to install.
        arguments += [name for name in ("pytest", *project.pytest_plugins()) if name not in install.arguments]
    line = shlex.join(["uv", "pip", "install", *arguments])
    if lock_file := project.lock_file().name:
        line += ' -c "$LOCKED"'
        reasons.append(f"$LOCKED holds the versions that {lock_file} pins.")
    if as_of:
        line += f" {exclude_newer_options(as_of)}"
        reasons.append("Later releases may not fit code of this age.")
    return Plan(kind="build", python=version, install=(line,), command=command, why=tuple(reasons), may_mend=True)
