"""Patches: every candidate, with its diff or the reason why it has none."""

from typing import Any

import streamlit as st

from core.localize.excerpts import line_numbers_with_headers, widen_span
from core.repair.candidates import Candidate
from core.repair.patches import Patches, blank_edit
from core.repo.diffs import read_diff, size_in_words
from core.runs import Stage
from core.runs.stages.patches import add_candidate, edit_candidate, pick_place, toggle_rejected
from core.wording import count, list_first_few
from pages.widgets.common.code import code_lines, show_code, show_text
from pages.widgets.common.diff import choose_layout
from pages.widgets.common.rows import Row, Tag, Tool, show_rows
from pages.widgets.common.session import act, doing, remembered
from pages.widgets.common.text import code_area, notice, write
from pages.widgets.repair.evidence import show_patch
from pages.widgets.repair.frame import Shown, stage_page

ORIGINS = {
    "greedy": "greedy",
    "sampled": "sampled",
    "recorded": "replayed",
    "chat": "from a chat",
    "person": "yours",
    "agents": "by the agents",
}


def row(candidate: Candidate, selected: bool) -> Row:
    marks: dict[Tag, object] = {
        ("✗ invalid", "bad"): not candidate.patch,
        ("pick a place", "warn"): candidate.places,
        ("loose match", "warn"): candidate.loose,
        ("⚠ warning", "warn"): candidate.warnings,
        ("edited", "note"): candidate.edited,
        ("rejected", ""): candidate.rejected,
    }
    if candidate.patch:
        files = list_first_few([file.path.rpartition("/")[2] for file in read_diff(candidate.patch)])
        detail = f"{size_in_words(candidate.patch)} in {files}"
    else:
        detail = candidate.reason.partition(" The nearest")[0]
    title, tags = (
        f"#{candidate.number} {ORIGINS[candidate.origin]}",
        [tag for tag, applies in marks.items() if applies],
    )
    return Row(title, detail, tags, click=("select", candidate.number), selected=selected, struck=candidate.rejected)


def show_editor(shown: Shown[Patches], candidate: Candidate | None, looking: dict[str, Any]) -> None:
    run, key = shown.run, f"edits:{shown.run.head}:{candidate and candidate.number}"

    def save() -> None:
        upload = st.session_state.get("diff_file")
        given = upload.getvalue() if upload else st.session_state[key].encode()
        saved = act(edit_candidate, run, candidate.number, given) if candidate else act(add_candidate, run, given)
        if saved:
            looking.update(editing=None, number=(candidate or saved.patches.candidates[-1]).number)

    with st.form("editor", border=False):
        write(
            f"Edit candidate #{candidate.number}" if candidate else "Write SEARCH/REPLACE edits, or paste a diff",
            "label",
        )
        text = candidate.editable() if candidate else blank_edit(run.snapshot, run.locations.sets)
        code_area("Edits", text, key=key, height=440 if candidate else 340)
        if candidate is None:
            st.file_uploader("Or upload a diff", key="diff_file", max_upload_size=2)
        with st.container(horizontal=True):
            st.form_submit_button("Save the patch", on_click=save)
            st.form_submit_button("Discard", on_click=lambda: looking.update(editing=None))


def show_places(shown: Shown[Patches], candidate: Candidate) -> None:
    search, places = st.columns(2)
    with search:
        write("What it searched for", "label")
        show_text("search", candidate.search, height=380)
    with places:
        write(f"Where it could go in {candidate.places[0].span.path}", "label")
        source = shown.run.snapshot.source(candidate.places[0].span.path)
        lines = code_lines(
            source, line_numbers_with_headers(source, [widen_span(source, place.span, 2) for place in candidate.places])
        )
        for index, place in enumerate(candidate.places):
            for line in (line for line in lines if line.number in place.span.lines):
                line.style = "marked"
                if line.number == place.span.start:
                    line.tool = Tool("Put it here", ("pick", index), f"Put it at line {line.number}")
        handlers = shown.edits(pick=lambda index: act(pick_place, shown.run, candidate.number, candidate.places[index]))
        show_code("places", lines, handlers, height=380)


def show_candidate(shown: Shown[Patches], candidate: Candidate, looking: dict[str, Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"Candidate #{candidate.number}", "label")
        as_given = st.toggle("Its whole answer" if candidate.origin != "person" else "As you gave it")
        choose_layout()
        st.button("Edit", size="small", disabled=not shown.editable, on_click=lambda: looking.update(editing="this"))
        reject = doing(toggle_rejected, shown.run, candidate.number)
        st.button(
            "Restore" if candidate.rejected else "Reject",
            size="small",
            disabled=not (shown.editable and candidate.patch),
            on_click=reject,
        )
    if candidate.reason:
        notice("error", candidate.reason, "Invalid")
    if candidate.loose:
        notice("warning", " ".join(candidate.loose), "Loose match")
    if candidate.patch and not as_given:
        show_patch(shown.run, candidate, height=510)
    elif candidate.places and not as_given:
        show_places(shown, candidate)
    elif candidate.given:
        show_text("given", candidate.given.decode(errors="replace"), height=450)


def body(shown: Shown[Patches]) -> None:
    candidates, looking = shown.proposal.candidates, remembered(shown.run, "patches")
    selected = next((each for each in candidates if each.number == looking.get("number")), next(iter(candidates), None))
    listing, detail = st.columns([2, 5])
    with listing:
        with st.container(horizontal=True, vertical_alignment="center"):
            voting = f"{sum(each.counts for each in candidates)} of {count(len(candidates), 'candidate')} will vote"
            write(voting if candidates else "Candidates", "label")
            st.button(
                "Write one", size="small", disabled=not shown.editable, on_click=lambda: looking.update(editing="new")
            )
        handlers = {"select": lambda number: looking.update(number=number, editing=None)}
        show_rows(
            "candidates",
            [row(each, each is selected) for each in candidates],
            handlers,
            height=510,
            empty="None yet. Write one, or sample with a model.",
        )
    with detail:
        if shown.editable and (looking.get("editing") or selected is None):
            show_editor(shown, selected if looking.get("editing") == "this" else None, looking)
        elif selected:
            show_candidate(shown, selected, looking)


stage_page(Stage.PATCHES, body)
