"""These functions change a plan's install commands, whichever installer those use."""

import re
import shlex
from collections.abc import Callable, Sequence

from core.environments.plan import Plan

_UV_PIP = "uv pip install"
_OTHER_INSTALLER = re.compile(r"\b(uv sync|poetry (install|sync)|pdm (install|sync)|pipenv (install|sync))\b")
_SHARED_OPTION = re.compile(r'--exclude-newer(?:-package)? [^\s;]+|-c "\$LOCKED"|--excludes "[^"]+"')
"""This finds the options that must hold for whatever else is installed."""
_LEFT_OUT_FILE = '"$TMPDIR/left-out.txt"'
_OWN_PACKAGE = re.compile(r"(?<!\S)-e (?P<quote>'?)\.(?:\[(?P<extras>[^\]]*)\])?(?P=quote)(?!\S)")
"""This finds `-e .` and `-e '.[test]'`."""
_LINK_TO_SOURCE = 'python "$PATCHBAY_SCRIPTS/patchbay_link.py"'


def other_installer(plan: Plan) -> str | None:
    """Returns the name of the tool with which the plan installs from a lock file, if it uses one."""
    match = _OTHER_INSTALLER.search("\n".join(plan.install))
    return match[1].split()[0] if match else None


def with_options(plan: Plan, options: str, command: str = _UV_PIP) -> Plan:
    """Adds options to each use of a command, unless it has them."""
    lines = [line if options in line else line.replace(command, f"{command} {options}") for line in plan.install]
    return plan.but(install=lines)


def with_first_line(plan: Plan, line: str) -> Plan:
    return plan if line in plan.install else plan.but(install=[line, *plan.install])


def install_line(plan: Plan, requirements: Sequence[str]) -> str:
    """Returns a line that installs more, within the plan's limits on dates and versions."""
    return " ".join([_UV_PIP, shlex.join(requirements), *shared_options(plan)])


def shared_options(plan: Plan) -> list[str]:
    return list(dict.fromkeys(_SHARED_OPTION.findall("\n".join(plan.install))))


def date_options(plan: Plan) -> list[str]:
    return [option for option in shared_options(plan) if option.startswith("--exclude-newer")]


def has_added(plan: Plan, requirement: str) -> bool:
    """Returns whether one of the plan's lines names the requirement."""
    return any(f" {shlex.quote(requirement)} " in f"{line} " for line in plan.install if line.startswith(_UV_PIP))


def without_package(plan: Plan, name: str) -> Plan:
    """Leaves a package out, whatever asks for it. Only uv can do that."""
    changed = with_options(plan, f"--no-install-package {name}", "uv sync")
    if other_installer(plan):
        return changed
    changed = with_options(plan, f"--excludes {_LEFT_OUT_FILE}")
    return with_first_line(changed, f"echo {name} >> {_LEFT_OUT_FILE}")


def without_editable_install(plan: Plan) -> Plan:
    """Installs copies of the project's packages, and then puts links to the source in their place."""
    # The option also reaches a requirements file, but uv would still ask for the metadata of `-e .` as an editable's.
    lines = [re.sub(r"(?<!\S)-e ", "", line) if _UV_PIP in line else line for line in plan.install]
    changed = with_options(plan.but(install=lines), "--no-editable")
    changed = with_options(changed, "--no-editable", "uv sync")
    if changed == plan or _LINK_TO_SOURCE in plan.install:
        return changed
    return changed.but(install=[*changed.install, _LINK_TO_SOURCE])


def without_own_package(plan: Plan, dependencies: Callable[[list[str]], list[str]]) -> Plan:
    """Replaces the project with the arguments that `dependencies` returns for its extras."""

    def replacement(match: re.Match[str]) -> str:
        extras = match["extras"].split(",") if match["extras"] else []
        arguments = shlex.join(dependencies(extras) or ["pytest"])  # uv needs something to install.
        is_listed_already = f" {arguments} " in f"{match.string} "
        return "" if is_listed_already else arguments

    lines = [_OWN_PACKAGE.sub(replacement, line).replace(f"{_UV_PIP}  ", f"{_UV_PIP} ") for line in plan.install]
    changed = plan.but(install=lines)
    return with_options(changed, "--no-install-project", "uv sync")


def before_first_install(plan: Plan, line: str) -> Plan:
    """Puts a line before the first `uv pip install`, and so after the lines that write the files of its options."""
    position = next((number for number, old in enumerate(plan.install) if _UV_PIP in old), 0)
    if line in plan.install:
        return plan
    return plan.but(install=[*plan.install[:position], line, *plan.install[position:]])
