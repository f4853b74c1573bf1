"""This module plans how a Python project is installed."""

import re
import shlex
from datetime import date

from core.environments.plan import Plan
from core.environments.python.project import Project

OLDEST_PYTHON_SINCE = date(2020, 1, 1)
"""By this day packages supported Python 3.8, which is the oldest version that uv installs for."""
EDITABLE_SINCE = date(2022, 9, 1)
"""Releases of setuptools before this day cannot make an editable install for uv."""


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
        line += f" {_exclude_newer_options(as_of)}"
        reasons.append("Later releases may not fit code of this age.")
    return Plan(kind="build", python=version, install=(line,), command=command, why=tuple(reasons), may_mend=True)


def _exclude_newer_options(day: date) -> str:
    """Returns uv's options for installing no release after this day, as far as uv can work with releases that old."""
    options = [f"--exclude-newer {max(day, OLDEST_PYTHON_SINCE)}"]
    if day < EDITABLE_SINCE:
        options += [f"--exclude-newer-package {name}={EDITABLE_SINCE}" for name in ("setuptools", "wheel")]
    return " ".join(options)
