"""Each guard notices the changes that break a program, and lets the others pass."""

import sys
import types

import pytest

from tests.promises.command_line import command_line_breaks, describe_commands
from tests.promises.json_output import json_breaks, json_fields
from tests.promises.python_changes import python_breaks
from tests.promises.python_interface import describe_names
from tests.promises.routes import route_breaks

LIBRARY = """
import enum
from dataclasses import dataclass
from typing import Literal
from pydantic import BaseModel

class Colour(enum.StrEnum):
    RED = "red"

class Options(BaseModel):
    depth: int = 3

@dataclass
class Hidden:
    message: str
    state: Literal["queued", "done"]
    def verdict(self, group: str) -> str: ...

class Handle:
    def __init__(self, title: str):
        self.title = title
    store: int
    @property
    def jobs(self) -> list[Hidden] | None: ...

def start(name: str, colour: Colour, options: Options = Options(), *, wait: bool = True) -> Handle: ...
"""
COMMANDS = """
from typing import Annotated, Literal
import typer

app = typer.Typer(add_completion=False)

@app.command()
def fix(
    repo: str,
    samples: Annotated[int, typer.Option("--samples", "-n", max=9, envvar="SAMPLES")] = 4,
    tests: Annotated[Literal["whole", "none"], typer.Option()] = "whole",
): ...

@app.command()
def clean(): ...
"""


@pytest.fixture
def load(monkeypatch):
    def module_from(source):
        module = types.ModuleType("library")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
        return module

    return module_from


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Hidden", "Renamed", None),
        ("    store: int\n", "", None),
        ("wait: bool = True", "wait: bool = True, retries: int = 0", None),
        ("depth: int = 3", "depth: int = 3\n    width: int = 1", None),
        ('"queued", "done"', '"queued", "paused", "done"', None),
        ("name: str, colour: Colour", "colour: Colour, name: str", "start(name) has moved."),
        ("name: str,", "title: str,", "start(name) is gone."),
        ("options: Options = Options(), *", "*, options: Options = Options()", "(options) has become keyword-only."),
        ("wait: bool = True", "wait: bool = False", "start(wait) has the default False instead of True."),
        ("wait: bool = True", "wait: bool", "start(wait) has become required."),
        ("wait: bool = True", "wait: bool = True, retries: int", "start(retries) is new and required."),
        ("= Options()", "= Options(depth=4)", "start(options) has the default {'depth': 4}"),
        ("depth: int = 3", "depth: int = 4", "start(options).depth has the default 4 instead of 3."),
        ("depth: int = 3", "width: int = 3", "start(options).depth is gone."),
        ('RED = "red"', 'RED = "crimson"', "start(colour).RED has the value 'crimson' instead of 'red'."),
        ("message: str", "text: str", "start().jobs[].message is gone."),
        ("message: str", "message: bytes", "start().jobs[].message cannot be str."),
        ('"queued", "done"', '"done"', "start().jobs[].state cannot be =queued."),
        ("group: str", "label: str", "start().jobs[].verdict(group) is gone."),
        ("self.title =", "self.name =", "start().title is gone."),
        ("    @property\n", "", "start().jobs has become another kind of thing"),
    ],
)
def test_the_python_guard_follows_attributes_and_not_class_names(load, old, new, expected):
    assert old in LIBRARY
    released = describe_names({"start": load(LIBRARY).start})
    today = describe_names({"start": load(LIBRARY.replace(old, new)).start})
    assert_finds(python_breaks(released, today), expected)


def test_the_python_guard_notices_a_new_required_field_and_a_missing_name(load):
    released = describe_names({"Options": load(LIBRARY).Options})
    stricter = load(LIBRARY.replace("depth: int = 3", "depth: int = 3\n    width: int").replace("Options()", "None"))
    assert python_breaks(released, describe_names({"Options": stricter.Options})) == [
        "Options.width has become required."
    ]
    assert python_breaks(released, describe_names({})) == ["Options is gone."]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("repo: str,", "folder: str, quiet: bool = False,", None),
        ("max=9", "max=99", None),
        ("def clean", "def tidy", "patchbay clean is gone."),
        ('"-n", ', "", "patchbay fix -n is gone."),
        ("repo: str,", "repo: str, issue: str,", "patchbay fix argument 2 has become required."),
        ("= 4", "= 5", "--samples has changed in 'default' from 4 to 5."),
        ("max=9", "max=8", "--samples has a lower maximum."),
        ("SAMPLES", "COUNT", "--samples has changed in 'variable'"),
        ('"whole", "none"', '"whole", "nearest"', "--tests refuses none."),
    ],
)
def test_the_command_guard_notices_what_breaks_a_script(load, old, new, expected):
    assert old in COMMANDS
    released = {"commands": describe_commands(load(COMMANDS).app), "variables": []}
    today = {"commands": describe_commands(load(COMMANDS.replace(old, new)).app), "variables": []}
    assert_finds(command_line_breaks(released, today), expected)


def test_the_command_guard_notices_a_variable_that_is_not_read():
    released = {"commands": {}, "variables": ["GH_TOKEN"]}
    assert command_line_breaks(released, released | {"variables": []}) == ["GH_TOKEN is not read."]


@pytest.mark.parametrize(
    ("status", "document", "expected"),
    [
        (0, {"rows": [{"votes": 1.5, "more": True}], "patch": "diff", "new": 1}, None),
        (1, {"rows": [{"votes": 1}], "patch": None}, "fix: the exit status is 1 instead of 0."),
        (0, {"rows": [{"count": 1}], "patch": None}, "fix: rows[].votes is gone."),
        (0, {"rows": [{"votes": "1"}], "patch": None}, "fix: rows[].votes is string instead of number."),
        (0, {"rows": [{"votes": 1}, {"votes": None}], "patch": None}, "is null or number instead of number."),
    ],
)
def test_the_json_guard_notices_a_lost_field_and_another_type(status, document, expected):
    released = {"fix": {"status": 0, "fields": json_fields({"rows": [{"votes": 1}], "patch": None})}}
    today = {"fix": {"status": status, "fields": json_fields(document)}}
    assert_finds(json_breaks(released, today), expected)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ({"/tests": ["group", "run"], "/new": []}, None),
        ({"/trials": ["run"]}, "/tests is gone."),
        ({"/tests": ["id"]}, "/tests has lost: run."),
    ],
)
def test_the_route_guard_notices_a_lost_page_or_parameter(pages, expected):
    assert_finds(route_breaks({"pages": {"/tests": ["run"]}}, {"pages": pages}), expected)


def assert_finds(breaks, expected):
    if expected is None:
        assert breaks == []
    else:
        assert expected in "\n".join(breaks)
