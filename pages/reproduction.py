"""Reproduction: a test that shows the bug, by which the patches will be judged."""

from typing import Any

import streamlit as st

from core.repo.source import Source
from core.runs import Stage
from core.runs.stages.reproduction import choose_reproduction, write_reproduction
from core.validate.reproduction import Attempt, Reproductions
from core.validate.settings import REPRO_FILE_NAME
from core.wording import count
from pages.widgets.common.code import code_lines, show_code, show_output
from pages.widgets.common.rows import Row, Tag, Tool, show_rows
from pages.widgets.common.session import act, remembered
from pages.widgets.common.text import code_area, write
from pages.widgets.repair.frame import Shown, stage_page

BLANK_TEST = REPRO_FILE_NAME, "def test_the_issue():\n    assert ...\n"
BLANK_SCRIPT = "reproduction.sh", "# A shell script that exits with an error while the bug is there.\n"


def row(attempt: Attempt, chosen: bool, selected: bool) -> Row:
    tags: list[Tag] = [("✓ shows the bug", "good") if attempt.shows_bug else ("✗ does not", "bad")]
    return Row(
        f"Test {attempt.number} · {count(attempt.votes, 'vote') if attempt.sampled else 'given'}",
        attempt.reason,
        [*tags, ("chosen", "note")] if chosen else tags,
        [Tool("Drop", ("choose", None)) if chosen else Tool("Use", ("choose", attempt.number))],
        click=("select", attempt.number),
        selected=selected,
    )


def show_editor(shown: Shown[Reproductions], name: str, text: str, looking: dict[str, Any]) -> None:
    key = f"repro:{shown.run.id}:{hash(text)}"

    def save() -> None:
        if act(write_reproduction, shown.run, st.session_state[key], name):
            looking.clear()

    with st.form("editor", border=False):
        write("A test file, or a script, that fails now and passes after the fix", "label")
        code_area("Test", text, key=key, height=420)
        with st.container(horizontal=True):
            st.form_submit_button("Try it and use it", on_click=save)
            st.form_submit_button("Discard", on_click=looking.clear)


def body(shown: Shown[Reproductions]) -> None:
    run, tests, looking = shown.run, shown.proposal, remembered(shown.run, "reproduction")
    wanted = looking.get("number", tests.chosen)
    selected = next((each for each in tests.attempts if each.number == wanted), next(iter(tests.attempts), None))
    listing, detail = st.columns([2, 4])
    with listing:
        with st.container(horizontal=True, vertical_alignment="center"):
            write("Tried on the unpatched code", "label")
            blank = BLANK_TEST if run.edits_python else BLANK_SCRIPT
            st.button(
                "Write one", size="small", disabled=not shown.editable, on_click=lambda: looking.update(editing=blank)
            )
        handlers = {
            "select": lambda number: looking.update(number=number, editing=None),
            **shown.edits(choose=lambda number: act(choose_reproduction, run, number)),
        }
        rows = [row(each, each.number == tests.chosen, each is selected) for each in tests.attempts]
        show_rows(
            "attempts", rows, handlers, height=460, empty="There is none. Write one, or approve to go on without."
        )
        if any(each.sampled for each in tests.attempts):
            write("A sampled test can fail for the right reason and still expect the wrong thing. Read it.", "small")
    with detail:
        if shown.editable and looking.get("editing"):
            show_editor(shown, looking["editing"][0], looking["editing"][1], looking)
        elif selected:
            source = Source(selected.test.usual_name, selected.test.content)
            with st.container(horizontal=True, vertical_alignment="center"):
                write(f"Test {selected.number}", "label")
                st.button(
                    "Edit",
                    size="small",
                    disabled=not shown.editable,
                    on_click=lambda: looking.update(editing=(selected.test.name, "\n".join(source.lines))),
                )
            show_code("test", code_lines(source, range(len(source.lines) + 1)), height=270)
            write("What it does without a fix", "label")
            show_output(selected.output or selected.reason, height=220)


stage_page(Stage.REPRODUCTION, body)
