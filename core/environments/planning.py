"""This module proposes a plan, from the user's arguments, from patchbay.toml, or from the project's other files."""

import re
from datetime import date

from core.environments.configuration import CONFIGURATION, Configuration, read_configuration
from core.environments.ecosystems import ECOSYSTEMS, PYTHON, ecosystem_for, ecosystem_named
from core.environments.ecosystems.base import Ecosystem
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.repo.snapshot import Snapshot

_PYTHON_INSTALLER = re.compile(r"\b(uv|pip3?|python3?)\b")


def propose_plan(
    snapshot: Snapshot,
    *,
    python: str = "",
    image: str = "",
    command: str = "",
    stated: Configuration | None = None,
    as_of: date | None = None,
) -> Plan:
    """Returns a plan. The user's arguments come first, then patchbay.toml, then what the other files suggest.

    `stated` takes the place of patchbay.toml. With `as_of`, the tools and the packages are those of that day.
    """
    files = ProjectFiles(snapshot)
    stated_in = "The environments file" if stated else CONFIGURATION
    stated = stated or read_configuration(snapshot)
    stated_command = command.strip() or stated.test
    ecosystem = _choose_ecosystem(files, stated, stated_command)
    suggested = _propose_in_subfolder(ecosystem, files, stated_command, as_of)
    suggested = suggested or ecosystem.propose(files, stated_command, as_of)
    suggested = suggested.but(why=[*suggested.why, *_languages_left_out(files, ecosystem)])
    command = suggested.command
    in_image = Plan(kind="image", language=ecosystem.language, command=command)

    if image:
        return in_image.but(image=image, python=python, why=["You named the image."])
    if python:
        return Plan(kind="python", python=python, command=command, why=("You named the interpreter.",))
    if stated.image:
        return in_image.but(image=stated.image, why=[f"{stated_in} names the image."])
    if suggested.kind != "build" and (stated.install or stated.python):
        suggested = ecosystem.propose_build(files, stated_command, as_of)
    suggested = suggested.but(
        python=stated.python or suggested.python, toolchain=stated.toolchain or suggested.toolchain
    )
    if stated.install:
        return suggested.but(install=stated.install_lines, may_mend=False, why=(f"{stated_in} says so.",))
    return suggested


def _propose_in_subfolder(ecosystem: Ecosystem, files: ProjectFiles, command: str, as_of: date | None) -> Plan | None:
    """Returns None if the project lies at the top. A stated command still starts at the top."""
    subprojects = ecosystem.subprojects(files)
    if not subprojects.chosen:
        return None
    plan = subprojects.installed_there(ecosystem.propose(files.within(subprojects.chosen), command, as_of))
    command = command or f"{subprojects.change_of_folder} && {plan.command}"
    return plan.but(command=command, why=[*subprojects.reasons(), *plan.why])


def _languages_left_out(files: ProjectFiles, chosen: Ecosystem) -> list[str]:
    return [
        f"The project also has {other.language}, which this plan does not test."
        for other in ECOSYSTEMS
        if other is not chosen and _is_left_out(other, files, chosen)
    ]


def _is_left_out(other: Ecosystem, files: ProjectFiles, chosen: Ecosystem) -> bool:
    if other.recognises(files):
        return other.is_secondary(files)
    return not chosen.recognises(files) and bool(other.subprojects(files).chosen)


def _choose_ecosystem(files: ProjectFiles, stated: Configuration, command: str) -> Ecosystem:
    if stated.language:
        return ecosystem_named(stated.language)
    if stated.python or any(_PYTHON_INSTALLER.search(line) for line in stated.install_lines):
        return PYTHON
    return ecosystem_for(files, command)
