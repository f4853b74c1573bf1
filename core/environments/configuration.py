"""A repository can state its plan in patchbay.toml. This module reads that file."""

import tomllib
from pathlib import PurePosixPath

from pydantic import ConfigDict, Field, ValidationError

from core.errors import InputError
from core.records import Record, first_problem
from core.repo.snapshot import Snapshot

CONFIGURATION = "patchbay.toml"


class Configuration(Record):
    """A Configuration holds a repository's patchbay.toml.

    The repository is not trusted, so no key lifts a limit or names a program that would run outside the sandbox.
    """

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=False)
    language: str = ""
    toolchain: str = Field("", pattern=r"^[\w.+-]*$")
    python: str = Field("", pattern=r"^(\d\.\d+(\.\d+)?)?$")
    install: tuple[str, ...] | str = ()
    test: str = ""
    image: str = ""

    @property
    def install_lines(self) -> tuple[str, ...]:
        if isinstance(self.install, str):
            return (self.install,) if self.install else ()
        return self.install


def read_configuration(snapshot: Snapshot) -> Configuration:
    data = snapshot.read(str(PurePosixPath(snapshot.subfolder, CONFIGURATION))) or b""
    try:
        # Text that was copied from a web page may hold no-break spaces.
        text = data.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " ")
        return Configuration.model_validate({key.lower(): value for key, value in tomllib.loads(text).items()})
    except ValidationError as error:
        raise InputError(f"{CONFIGURATION}: {first_problem(error)}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{CONFIGURATION} is not valid TOML: {error}.") from error
