"""A list whose rows can be selected and carry small buttons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pages.widgets.common.view import Handlers, view

Tag = tuple[str, Literal["", "good", "bad", "warn", "note"]]
Click = tuple[object, ...]
"""A handler's name and its arguments. Without such a handler, the button is disabled."""
NOTHING: Click = ("",)
STATUS_TAGS: dict[str, Tag] = {
    "passed": ("✓ passed", "good"),
    "failed": ("✗ failed", "bad"),
    "untested": ("? untested", "warn"),
}


@dataclass(frozen=True)
class Tool:
    label: str
    click: Click
    name: str = ""
    """In words, where the label is a sign."""


@dataclass(frozen=True)
class Row:
    title: str
    detail: str = ""
    tags: Sequence[Tag] = ()
    tools: Sequence[Tool] = ()
    click: Click = NOTHING
    selected: bool = False
    struck: bool = False
    share: float | None = None
    """The length of its bar, from 0 to 1."""
    tick: tuple[bool, Click] | None = None
    """Whether its box is ticked, and what a click on that does."""


def show_rows(
    key: str, rows: Sequence[Row | str], handlers: Handlers, *, height: int, empty: str = "", mono: bool = False
) -> None:
    """A string among the rows is a heading."""
    view("rows", key, handlers, height=height, rows=rows, empty=empty, mono=mono)
