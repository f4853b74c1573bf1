"""The environment stage: a plan for installing and testing the project, for the user to approve."""

import re
import shlex
import tomllib
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from pydantic import ConfigDict, Field, ValidationError

from core.environments.project import Project
from core.errors import InputError
from core.records import Proposal, Record, first_problem
from core.repo.snapshot import Snapshot

CONFIGURATION = "patchbay.toml"
OLDEST_PYTHON_SINCE = date(2020, 1, 1)
"""By then packages supported Python 3.8, the oldest that uv installs for."""
EDITABLE_SINCE = date(2022, 9, 1)
"""Earlier releases of setuptools cannot make an editable install for uv."""
PlanKind = Literal["build", "python", "image", "off"]


class Plan(Proposal):
    kind: PlanKind
    python: str = ""
    """For a build, a version. Otherwise an interpreter; if empty, Patchbay's own or the image's."""
    install: tuple[str, ...] = ()
    """Shell commands, run in a copy of the project with `uv` on the path and a new virtual environment active."""
    image: str = ""
    command: str = "python -m pytest"
    why: tuple[str, ...] = ()
    """What in the repository, or in the settings, it rests on."""

    def summary(self) -> list[str]:
        where = {
            "build": f"A new environment, with Python {self.python}",
            "python": self.python or "Patchbay's own Python",
            "image": f"The image {self.image}",
            "off": "No tests",
        }
        return [where[self.kind], *(self.install if self.kind == "build" else ()), self.command]


class Configuration(Record):
    """What a repository may say about itself. It can grant itself nothing, and name no program to run outside."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=False)
    python: str = Field("", pattern=r"^(\d\.\d+(\.\d+)?)?$")
    install: tuple[str, ...] | str = ()
    test: str = ""
    image: str = ""


def propose_plan(
    snapshot: Snapshot,
    *,
    python: str = "",
    image: str = "",
    command: str = "",
    stated: Configuration | None = None,
    as_of: date | None = None,
) -> Plan:
    """What the user gives beats the repository's patchbay.toml, which beats what its other files suggest.

    `stated` stands in for that file. With `as_of`, Python and the packages are those of that day.
    """
    project, source = Project(snapshot), "The environments file" if stated else CONFIGURATION
    stated = stated or _configuration(snapshot)
    command = command.strip() or stated.test or project.test_command()
    if image or (stated.image and not python):
        why = "You named the image." if image else f"{source} names the image."
        return Plan(kind="image", image=image or stated.image, python=python, command=command, why=(why,))
    if python:
        return Plan(kind="python", python=python, command=command, why=("You named the interpreter.",))
    version = stated.python or project.python_version(as_of)
    if stated.install:
        install = (stated.install,) if isinstance(stated.install, str) else stated.install
        return Plan(kind="build", python=version, install=install, command=command, why=(f"{source} says so.",))
    if project.other_test_command() and not stated.python:
        return Plan(kind="python", command=command, why=("It is no Python project, so the system's own tools run it.",))
    if not project.needs_installing() and not stated.python:
        return Plan(kind="python", command=command, why=("The project declares nothing to install.",))
    arguments, reasons = project.requirements()
    runner = ["pytest", *project.pytest_plugins()] if re.search(r"\bpytest\b", command) or not arguments else []
    line = shlex.join(["uv", "pip", "install", *arguments, *(name for name in runner if name not in arguments)])
    if lock := project.locked_versions()[0]:
        line, reasons = f'{line} -c "$LOCKED"', [*reasons, f"$LOCKED holds the versions that {lock} pins."]
    if as_of:
        line, reasons = f"{line} {_no_later_than(as_of)}", [*reasons, "Later releases may not fit code of this age."]
    return Plan(kind="build", python=version, install=(line,), command=command, why=tuple(reasons))


def _no_later_than(day: date) -> str:
    tools = "".join(f" --exclude-newer-package {name}={EDITABLE_SINCE}" for name in ("setuptools", "wheel"))
    return f"--exclude-newer {max(day, OLDEST_PYTHON_SINCE)}" + tools * (day < EDITABLE_SINCE)


def _configuration(snapshot: Snapshot) -> Configuration:
    data = snapshot.read(str(PurePosixPath(snapshot.subfolder, CONFIGURATION))) or b""
    try:
        text = data.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")  # As copied from a web page.
        return Configuration.model_validate({key.lower(): value for key, value in tomllib.loads(text).items()})
    except ValidationError as error:
        raise InputError(f"{CONFIGURATION}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIGURATION} is not valid TOML: {error}.") from error
