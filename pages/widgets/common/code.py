"""These widgets show source with its real line numbers, and other text in a box."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import streamlit as st
from markupsafe import Markup

from core.repo.source import Source
from pages.widgets.common.highlight import as_html, tokens_by_line
from pages.widgets.common.rows import RowButton
from pages.widgets.common.view import Handlers, show_view


@dataclass(frozen=True)
class Tick:
    """A Tick is a checkbox beside a line of code."""

    name: str
    index: int
    on: bool


@dataclass
class CodeLine:
    """A CodeLine holds a highlighted line and what is shown beside it."""

    number: int
    html: Markup
    hidden: int = 0
    """If above zero, this stands for so many lines that are not shown."""
    style: str = ""
    badge: str = ""
    tick: Tick | None = None
    tool: RowButton | None = None


def code_lines(source: Source, shown: Collection[int], *, gaps: bool = True) -> list[CodeLine]:
    """Returns the lines whose numbers are in `shown`. With `gaps`, one entry stands for each stretch between them."""
    tokens = tokens_by_line(source.path, "\n".join(source.lines))
    all_numbers = range(1, len(source.lines) + 1)
    lines = []
    for is_shown, stretch in groupby(all_numbers, key=lambda number: number in shown):
        numbers = list(stretch)
        if is_shown:
            lines += [CodeLine(number, as_html(tokens[number - 1])) for number in numbers]
        elif gaps:
            lines.append(CodeLine(numbers[0], Markup(), hidden=len(numbers)))
    return lines


def show_code(
    key: str, lines: Sequence[CodeLine], handlers: Handlers | None = None, *, height: int, scroll_to: object = None
) -> None:
    show_view("code", key, handlers, height=height, scroll_to=scroll_to, lines=lines)


def show_text(key: str, text: str, *, height: int, growth: float = 1, prose: bool = False, tail: bool = False) -> None:
    """Shows text in a box. With `prose` it has the page's font, and with `tail` it is scrolled to its end."""
    show_view("text", key, height=height, growth=growth, scroll_to=hash(text), text=text, prose=prose, tail=tail)


def show_output(text: str, *, height: int, key: str = "output") -> None:
    """Shows a log or a traceback, scrolled to its end, which matters most."""
    show_text(key, text, height=height, tail=True)


def choose_file(paths: Sequence[str], view_state: dict[str, Any], first: str | None) -> str:
    """Shows a choice among files and returns the chosen one. The page can also set `view_state["path"]`."""
    if view_state.get("path") not in paths:
        view_state["path"] = first or paths[0]
    key = f"file:{view_state['path']}:{hash(tuple(paths))}"
    st.session_state[key] = view_state["path"]
    st.selectbox(
        "File",
        paths,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: view_state.update(path=st.session_state[key]),
    )
    return str(view_state["path"])
