"""The Reproduction page lets a person choose or write the test that shows the bug, by which patches will be judged.

Its `page_state` holds the selected test's `number`, and the `draft` that is open in the editor.
"""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from core import InputError
from core.repo.source import Source
from core.runs import Stage
from core.runs.preparation import known_outcome
from core.runs.run import Run
from core.runs.stages.reproduction import choose_reproduction, name_for_new_test, write_reproduction
from core.validate.reproduction import Attempt, Reproductions
from core.validate.settings import REPRO_FILE_NAME
from core.wording import count
from pages.widgets.common.code import code_lines, show_code, show_output
from pages.widgets.common.rows import Row, RowButton, Tag, show_rows
from pages.widgets.common.session import apply_action, view_state_of
from pages.widgets.common.text import code_area, write
from pages.widgets.repair.frame import StageView, stage_page


@dataclass(frozen=True)
class ReproDraft:
    """A ReproDraft is the test that the editor opens with."""

    file_name: str
    text: str


BLANK_TEST = ReproDraft(REPRO_FILE_NAME, "def test_the_issue():\n    assert ...\n")
BLANK_SCRIPT = ReproDraft("reproduction.sh", "# A shell script that exits with an error while the bug is there.\n")


def blank_draft(run: Run) -> ReproDraft:
    if run.edits_python:
        return BLANK_TEST
    name = name_for_new_test(run)
    if name is None:
        return BLANK_SCRIPT
    return ReproDraft(
        name, "// A whole test file for the project's own test runner. It fails while the bug is there.\n"
    )


def attempt_row(attempt: Attempt, *, is_chosen: bool, is_selected: bool) -> Row:
    origin = count(attempt.votes, "vote") if attempt.sampled else "given"
    tags: list[Tag] = [("✓ shows the bug", "good") if attempt.shows_bug else ("✗ does not", "bad")]
    if is_chosen:
        tags.append(("chosen", "note"))
    tool = RowButton("Drop", ("choose", None)) if is_chosen else RowButton("Use", ("choose", attempt.number))
    return Row(
        f"Test {attempt.number} · {origin}",
        attempt.reason,
        tags=tags,
        tools=[tool],
        click=("select", attempt.number),
        selected=is_selected,
    )


def show_attempt_list(shown: StageView[Reproductions], selected: Attempt | None, page_state: dict[str, Any]) -> None:
    run = shown.run
    attempts = shown.proposal.attempts
    blank = blank_draft(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        write("Tried on the unpatched code", "label")
        st.button(
            "Write one", size="small", disabled=not shown.editable, on_click=lambda: page_state.update(draft=blank)
        )
    rows = [
        attempt_row(attempt, is_chosen=attempt.number == shown.proposal.chosen, is_selected=attempt is selected)
        for attempt in attempts
    ]
    handlers = {
        "select": lambda number: page_state.update(number=number, draft=None),
        **shown.handlers_if_editable(choose=lambda number: apply_action(choose_reproduction, run, number)),
    }
    show_rows("attempts", rows, handlers, height=460, empty="There is none. Write one, or approve to go on without.")
    if any(attempt.sampled for attempt in attempts):
        write("A sampled test can fail for the right reason and still expect the wrong thing. Read it.", "small")
    outcome = known_outcome(run)
    if outcome and outcome.result == "reproduces":
        write("The issue's example shows the bug, and runs with each patch too.", "small")


def editor_key(run: Run, draft: ReproDraft) -> str:
    return f"repro:{run.id}:{hash(draft.text)}"


def refuse_untried_test(run: Run) -> Run:
    """A test counts only once it has been tried, so Approve cannot take it from the editor."""
    draft = view_state_of(run, "reproduction").get("draft")
    if draft and st.session_state.get(editor_key(run, draft), draft.text) != draft.text:
        raise InputError("The test in the editor has not been tried. Try it, or discard it.")
    return run


def show_editor(run: Run, draft: ReproDraft, page_state: dict[str, Any]) -> None:
    key = editor_key(run, draft)

    def close() -> None:
        page_state.clear()
        st.session_state.pop(key, None)

    def save() -> None:
        if apply_action(write_reproduction, run, st.session_state[key], draft.file_name):
            close()

    write("A test file, or a script, that fails now and passes after the fix", "label")
    code_area("Test", draft.text, key=key, height=420, persist_state="session")
    with st.container(horizontal=True):
        st.button("Try it and use it", on_click=save)
        st.button("Discard", on_click=close)


def show_attempt(shown: StageView[Reproductions], attempt: Attempt, page_state: dict[str, Any]) -> None:
    """Shows a test's code, and its output on the unpatched code."""
    source = Source(attempt.test.usual_name, attempt.test.content)
    draft = ReproDraft(attempt.test.name, "\n".join(source.lines))
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"Test {attempt.number}", "label")
        st.button("Edit", size="small", disabled=not shown.editable, on_click=lambda: page_state.update(draft=draft))
    all_line_numbers = range(1, len(source.lines) + 1)
    show_code("test", code_lines(source, all_line_numbers), height=270)
    write("What it does without a fix", "label")
    show_output(attempt.output or attempt.reason, height=220)


def show_body(shown: StageView[Reproductions]) -> None:
    attempts = shown.proposal.attempts
    page_state = view_state_of(shown.run, "reproduction")
    selected_number = page_state.get("number", shown.proposal.chosen)
    first = attempts[0] if attempts else None
    selected = next((attempt for attempt in attempts if attempt.number == selected_number), first)
    list_column, detail_column = st.columns([2, 4])
    with list_column:
        show_attempt_list(shown, selected, page_state)
    with detail_column:
        if shown.editable and page_state.get("draft"):
            show_editor(shown.run, page_state["draft"], page_state)
        elif selected:
            show_attempt(shown, selected, page_state)


stage_page(Stage.REPRODUCTION, show_body, refuse_untried_test)
