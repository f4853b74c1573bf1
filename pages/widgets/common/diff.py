"""A highlighted diff, unified or side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, zip_longest
from os.path import commonprefix

import streamlit as st
from markupsafe import Markup

from core import InputError
from core.repo.diffs import DiffLine, FileDiff, read_diff
from core.repo.snapshot import Snapshot
from pages.widgets.common.code import show_text
from pages.widgets.common.highlight import Tokens, as_html, tokens_by_line
from pages.widgets.common.view import view

MAX_SHOWN_BYTES = 200_000
_LAYOUTS = ("Unified", "Side by side")


@dataclass(frozen=True)
class Cell:
    line: DiffLine
    html: Markup
    unreached: bool = False


def choose_layout() -> None:
    st.segmented_control(
        "Diff layout",
        _LAYOUTS,
        default=_LAYOUTS[0],
        required=True,
        key="diff_layout",
        label_visibility="collapsed",
        persist_state="session",
        size="small",
    )


def show_diff(
    key: str, before: Snapshot, patch: bytes, *, height: int, unreached: Mapping[str, Sequence[int]] | None = None
) -> None:
    side_by_side = st.session_state.get("diff_layout") == _LAYOUTS[1]
    files = []
    for file in read_diff(patch):
        text = "" if file.created or not file.hunks else "\n".join(before.source(file.path).lines)
        old = dict(enumerate(tokens_by_line(file.path, text), 1))
        files.append(
            (
                file,
                [
                    list(_rows(file, hunk, old, side_by_side, (unreached or {}).get(file.path, ())))
                    for hunk in file.hunks
                ],
            )
        )
    view("diff", key, height=height, scroll_to=hash(patch), files=files, side_by_side=side_by_side)


def show_foreign_diff(key: str, patch: bytes, *, height: int, growth: float = 1) -> None:
    """Without the files that it changes. One that cannot be read as a diff is shown as it is."""
    files = _foreign_rows(patch[:MAX_SHOWN_BYTES])
    if files and len(patch) <= MAX_SHOWN_BYTES:
        view("diff", key, height=height, growth=growth, scroll_to=hash(patch), files=files, side_by_side=False)
    else:
        cut = "\n[The rest is not shown.]" * (len(patch) > MAX_SHOWN_BYTES)
        show_text(key, patch[:MAX_SHOWN_BYTES].decode(errors="replace") + cut or "There is none.", height=height)


@lru_cache(maxsize=128)
def _foreign_rows(patch: bytes) -> list[tuple[FileDiff, list[list[object]]]]:
    try:
        return [
            (file, [list(_rows(file, hunk, _old_lines(file, hunk), False, ())) for hunk in file.hunks])
            for file in read_diff(patch)
        ]
    except InputError:
        return []


def _rows(
    file: FileDiff, hunk: Sequence[DiffLine], old: Mapping[int, Tokens], side_by_side: bool, unreached: Sequence[int]
) -> Iterator[object]:
    """Old lines take their colours from the whole file, so that a hunk may start inside a string."""
    for unchanged, run in groupby(hunk, key=lambda line: line.sign == " "):
        lines = list(run)
        gone, added = ([line for line in lines if line.sign != "+"], [line for line in lines if line.sign == "+"])
        marks = (
            [_differing(a.text, b.text) for a, b in zip(gone, added, strict=True)] if len(gone) == len(added) else []
        )
        marks += [(range(0), range(0))] * len(lines)
        left = [Cell(line, as_html(old[line.old or 1], mark[0])) for line, mark in zip(gone, marks, strict=False)]
        new = tokens_by_line(file.path, "\n".join(line.text for line in added))
        right = [
            Cell(line, as_html(tokens, mark[1]), line.new in unreached)
            for line, tokens, mark in zip(added, new, marks, strict=False)
        ]
        yield from zip_longest(left, left if unchanged else right) if side_by_side else (*left, *right)


def _old_lines(file: FileDiff, hunk: Sequence[DiffLine]) -> dict[int, Tokens]:
    lines = {line.old or 1: line.text for line in hunk if line.sign != "+"}
    return dict(zip(lines, tokens_by_line(file.path, "\n".join(lines.values())), strict=False))


def _differing(old: str, new: str) -> tuple[range, range]:
    start = len(commonprefix([old, new]))
    tail = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    return range(start, len(old) - tail), range(start, len(new) - tail)
