"""The Environment stage proposes a plan for installing and testing the project, which the user approves."""

import re
import shlex
import tomllib
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from pydantic import ConfigDict, Field, ValidationError

from core.environments.project import Project
from core.errors import InputError
from core.records import Proposal, Record, TreeId, first_problem
from core.repo.snapshot import Snapshot

CONFIGURATION = "patchbay.toml"
OLDEST_PYTHON_SINCE = date(2020, 1, 1)
"""By this day packages supported Python 3.8, which is the oldest version that uv installs for."""
EDITABLE_SINCE = date(2022, 9, 1)
"""Releases of setuptools before this day cannot make an editable install for uv."""
PlanKind = Literal["build", "python", "image", "off"]


class Plan(Proposal):
    """A Plan says where the tests run, what is installed there, and which command runs them."""

    kind: PlanKind
    python: str = ""
    """For a build, this is a version. Otherwise it names an interpreter; empty means Patchbay's or the image's own."""
    install: tuple[str, ...] = ()
    """These shell commands run in a copy of the project, with `uv` on the path and a new environment active."""
    image: str = ""
    command: str = "python -m pytest"
    why: tuple[str, ...] = ()
    """These sentences say what in the repository or the settings led to the plan."""
    packaging_of: int | None = None
    """This is the number of the candidate with whose packaging a person lets the environment be built."""
    packaging_tree: TreeId | None = None
    """This tree holds the unpatched code with that packaging, as it was when the person approved it."""

    def summary(self) -> list[str]:
        if self.kind == "build":
            return [f"A new environment, with Python {self.python}", *self.install, self.command]
        if self.kind == "python":
            return [self.python or "Patchbay's own Python", self.command]
        if self.kind == "image":
            return [f"The image {self.image}", self.command]
        return ["No tests", self.command]


class Configuration(Record):
    """A Configuration holds a repository's patchbay.toml.

    The repository is not trusted, so no key lifts a limit or names a program that would run outside the sandbox.
    """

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
    """Returns a plan. The user's arguments come first, then patchbay.toml, then what the other files suggest.

    `stated` takes the place of patchbay.toml. With `as_of`, Python and the packages are those of that day.
    """
    project = Project(snapshot)
    stated_in = "The environments file" if stated else CONFIGURATION
    stated = stated or _read_configuration(snapshot)
    command = command.strip() or stated.test or project.test_command()

    if image:
        return Plan(kind="image", image=image, python=python, command=command, why=("You named the image.",))
    if python:
        return Plan(kind="python", python=python, command=command, why=("You named the interpreter.",))
    if stated.image:
        return Plan(kind="image", image=stated.image, command=command, why=(f"{stated_in} names the image.",))

    version = stated.python or project.python_version(as_of)
    if stated.install:
        install = (stated.install,) if isinstance(stated.install, str) else stated.install
        return Plan(kind="build", python=version, install=install, command=command, why=(f"{stated_in} says so.",))
    if not stated.python and project.other_language_test_command():
        return Plan(kind="python", command=command, why=("It is no Python project, so the system's own tools run it.",))
    if not stated.python and not project.needs_installing():
        return Plan(kind="python", command=command, why=("The project declares nothing to install.",))
    return _plan_uv_install(project, version, command, as_of)


def _plan_uv_install(project: Project, version: str, command: str, as_of: date | None) -> Plan:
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
    return Plan(kind="build", python=version, install=(line,), command=command, why=tuple(reasons))


def _exclude_newer_options(day: date) -> str:
    """Returns uv's options for installing no release after this day, as far as uv can work with releases that old."""
    options = [f"--exclude-newer {max(day, OLDEST_PYTHON_SINCE)}"]
    if day < EDITABLE_SINCE:
        options += [f"--exclude-newer-package {name}={EDITABLE_SINCE}" for name in ("setuptools", "wheel")]
    return " ".join(options)


def _read_configuration(snapshot: Snapshot) -> Configuration:
    data = snapshot.read(str(PurePosixPath(snapshot.subfolder, CONFIGURATION))) or b""
    try:
        # Text that was copied from a web page may hold no-break spaces.
        text = data.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
        return Configuration.model_validate({key.lower(): value for key, value in tomllib.loads(text).items()})
    except ValidationError as error:
        raise InputError(f"{CONFIGURATION}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIGURATION} is not valid TOML: {error}.") from error
