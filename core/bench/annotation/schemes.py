"""Schemes: the dimensions on which an instance or a patch is labelled, and the guidelines for it."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator

from core.bench.datasets import checked_name
from core.errors import InputError
from core.home import Home, expanded
from core.records import Record, first_problem
from core.store import label_table, scheme_table
from core.store.database import transaction
from core.tables import column_name, read_file
from core.wording import some
from core.yaml_files import as_yaml, read_yaml

BUILT_IN = ("issues", "patches")
EXAMPLE = """name: difficulty
about: instances  # or patches
guidelines: |
  Think of a developer who knows Python, but not this project.
dimensions:
  effort:
    Minutes: The fix is plain once the place is found
    An hour: It takes reading the code around it
    A day: It takes a design
  fair tests: [Yes, No]
"""
RESERVED = ("instance_id", "candidate", "annotator", "state", "unsure", "note", "locations", "time")
"""The other columns of an export."""


class Dimension(Record):
    name: str = Field(min_length=1, max_length=100)
    options: dict[str, str] = Field(min_length=2, max_length=50)
    """Each with what it means."""

    def option(self, written: str) -> str:
        for option in self.options:
            if _plain(option) == _plain(written):
                return option
        raise InputError(f"“{written[:60]}” is no value of {self.name}. It takes {some([*self.options], 10)}.")


class Scheme(Record):
    model_config = ConfigDict(extra="forbid")
    name: str
    about: Literal["instances", "patches"] = "instances"
    guidelines: str = ""
    dimensions: tuple[Dimension, ...] = Field(min_length=1, max_length=50)

    @field_validator("dimensions", mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        """In YAML, each dimension's name leads to a list of its options, or to their meanings."""
        if not isinstance(given, dict):
            return given
        return [{"name": name, "options": _meanings(options)} for name, options in given.items()]

    @field_validator("dimensions")
    @classmethod
    def _can_be_told_apart(cls, dimensions: tuple[Dimension, ...]) -> tuple[Dimension, ...]:
        columns = [*RESERVED, *(column_name(each.name) for each in dimensions)]
        for each in dimensions:
            if columns.count(column_name(each.name)) > 1:
                raise ValueError(f"the name “{each.name}” is taken")
            if len({_plain(option) for option in each.options} - {""}) < len(each.options):
                raise ValueError(f"an option of “{each.name}” is empty, or differs from another only in its spelling")
        return dimensions

    def as_yaml(self) -> str:
        return as_yaml(dict(self) | {"dimensions": {each.name: each.options for each in self.dimensions}})

    def dimension(self, written: str) -> Dimension:
        for dimension in self.dimensions:
            if column_name(dimension.name) == column_name(written):
                return dimension
        raise InputError(f"The scheme {self.name} has no dimension “{written[:60]}”.")


def read_scheme(data: bytes, name: str) -> Scheme:
    fields = {"name": Path(name).stem} | {key.lower(): value for key, value in read_yaml(data, name).items()}
    fields |= {"about": str(fields["about"]).strip().lower()} if "about" in fields else {}
    try:
        scheme = Scheme.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{name}: {first_problem(error)}.") from error
    return scheme.but(name=checked_name(scheme.name, "scheme"))


@cache
def built_in(name: str) -> Scheme:
    return read_scheme(Path(__file__).with_name(f"{name}.yaml").read_bytes(), name)


def schemes(home: Home) -> dict[str, Scheme]:
    own = {name: Scheme.model_validate_json(data) for name, data in scheme_table.json_by_name(home).items()}
    return {name: built_in(name) for name in BUILT_IN} | own


def find_scheme(home: Home, named: str) -> Scheme:
    """By its name, or from its YAML file, which is then kept."""
    known, path = schemes(home), expanded(named)
    if named not in known and not path.is_file():
        raise InputError(f"There is no scheme or file “{named}”. The schemes are {some([*known], 10)}.")
    return known.get(named) or keep_scheme(home, read_scheme(read_file(path), path.name))


def keep_scheme(home: Home, scheme: Scheme) -> Scheme:
    """A scheme may be changed at any time, so long as every label that was given stays valid."""
    if scheme.name in BUILT_IN:
        raise InputError(f"The scheme “{scheme.name}” is built in. Give yours another name.")
    offered = {(each.name, option) for each in scheme.dimensions for option in each.options}
    with transaction(home):
        used = label_table.used_options(home, scheme.name)
        if gone := sorted(used - offered):
            raise InputError(f"Labels use “{gone[0][1]}” of {gone[0][0]}. Keep it, or give the scheme another name.")
        if used and schemes(home)[scheme.name].about != scheme.about:
            raise InputError("There are labels already, so the scheme must stay about the same things.")
        scheme_table.save(home, scheme.name, scheme.model_dump_json())
    return scheme


def _meanings(options: Any) -> Any:
    if isinstance(options, list) and all(isinstance(option, str) for option in options):
        return dict.fromkeys(options, "")
    return options


def _plain(option: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", option).casefold().split())
