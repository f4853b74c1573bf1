"""This widget shows a list whose rows can be selected and carry small buttons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pages.widgets.common.view import Handlers, show_view

TagTone = Literal["", "good", "bad", "warn", "note"]
Tag = tuple[str, TagTone]
"""A Tag holds the text and the colour of a small label."""
Click = tuple[object, ...]
"""A Click holds a handler's name and its arguments. Without such a handler, the button is disabled."""
NO_CLICK: Click = ("",)
STATUS_TAGS: dict[str, Tag] = {
    "passed": ("✓ passed", "good"),
    "failed": ("✗ failed", "bad"),
    "untested": ("? untested", "warn"),
}


@dataclass(frozen=True)
class RowButton:
    """A RowButton is a small button at the end of a row."""

    label: str
    click: Click
    name: str = ""
    """This says in words what the button does, if its label is only a symbol."""


@dataclass(frozen=True)
class Row:
    """A Row holds all that one entry of a list shows, and what a click on it does."""

    title: str
    detail: str = ""
    tags: Sequence[Tag] = ()
    tools: Sequence[RowButton] = ()
    click: Click = NO_CLICK
    selected: bool = False
    struck: bool = False
    share: float | None = None
    """This is the length of the row's bar, from 0 to 1."""
    tick: tuple[bool, Click] | None = None
    """This says whether the row's checkbox is ticked, and what a click on the checkbox does."""


def show_rows(
    key: str, rows: Sequence[Row | str], handlers: Handlers, *, height: int, empty: str = "", mono: bool = False
) -> None:
    """Shows the rows, or the text `empty` if there are none. A string among the rows is a heading."""
    show_view("rows", key, handlers, height=height, rows=rows, empty=empty, mono=mono)
