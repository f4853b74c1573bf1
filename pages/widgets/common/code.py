"""Source with its real line numbers, and other text in a box."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import streamlit as st
from markupsafe import Markup

from core.repo.source import Source
from pages.widgets.common.highlight import as_html, tokens_by_line
from pages.widgets.common.rows import Tool
from pages.widgets.common.view import Handlers, view


@dataclass(frozen=True)
class Tick:
    name: str
    index: int
    on: bool


@dataclass
class CodeLine:
    number: int
    html: Markup
    hidden: int = 0
    """If above zero, this stands for so many lines that are not shown."""
    style: str = ""
    badge: str = ""
    tick: Tick | None = None
    tool: Tool | None = None


def code_lines(source: Source, shown: Collection[int], *, gaps: bool = True) -> list[CodeLine]:
    tokens, lines = tokens_by_line(source.path, "\n".join(source.lines)), []
    for visible, run in groupby(range(1, len(source.lines) + 1), key=shown.__contains__):
        numbers = list(run)
        if visible:
            lines += [CodeLine(number, as_html(tokens[number - 1])) for number in numbers]
        elif gaps:
            lines.append(CodeLine(numbers[0], Markup(), hidden=len(numbers)))
    return lines


def show_code(
    key: str, lines: Sequence[CodeLine], handlers: Handlers | None = None, *, height: int, scroll_to: object = None
) -> None:
    view("code", key, handlers, height=height, scroll_to=scroll_to, lines=lines)


def show_text(key: str, text: str, *, height: int, growth: float = 1, prose: bool = False, tail: bool = False) -> None:
    view("text", key, height=height, growth=growth, scroll_to=hash(text), text=text, prose=prose, tail=tail)


def show_output(text: str, *, height: int, key: str = "output") -> None:
    """Of a log or a traceback the end matters most, so that is in sight first."""
    show_text(key, text, height=height, tail=True)


def choose_file(paths: Sequence[str], looking: dict[str, Any], first: str | None) -> str:
    """A choice among files, which the page can also make by setting `looking["path"]`."""
    if looking.get("path") not in paths:
        looking["path"] = first or paths[0]
    key = f"file:{looking['path']}:{hash(tuple(paths))}"
    st.session_state[key] = looking["path"]
    st.selectbox(
        "File",
        paths,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: looking.update(path=st.session_state[key]),
    )
    return str(looking["path"])
