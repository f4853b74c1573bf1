"""The screen on which an item is labelled or settled: the evidence, beside a form that the keyboard can fill."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from core import PatchbayError
from core.bench.annotation.labels import Label, annotator_named
from core.bench.annotation.queue import Queue
from core.bench.annotation.schemes import schemes
from core.bench.annotation.suggestions import Suggestion
from core.bench.places import edits_of
from core.bench.results import status_of
from core.repo.outline import Span, merge
from pages.widgets.code import choose_file, code_lines, show_code, show_text
from pages.widgets.datasets import dataset_header, in_url
from pages.widgets.diff import show_foreign_diff
from pages.widgets.instances import STATUS_TAGS
from pages.widgets.refusals import refusals
from pages.widgets.rows import Tool
from pages.widgets.text import notice, plain, write
from pages.widgets.view import Handlers, view
from pages.widgets.visitor import visitor

AROUND_EDITS = 15


def queue_header(title: str) -> tuple[Queue, st.delta_generator.DeltaGenerator]:
    dataset, row = dataset_header(title)
    known = schemes(dataset.home)
    with row:
        return Queue(dataset, known[in_url("scheme", [*known], "Scheme", 190)]), row


def annotator(queue: Queue) -> str:
    """The person at this browser tab. Until they have given their name, the page ends here."""
    if signed := visitor().name:
        return annotator_named(queue.dataset.home, signed)
    typed = st.query_params.get("annotator") or st.session_state.get("annotator")
    if not typed:
        with st.form("form:annotator", width=520):
            typed = st.text_input("Your name", help="Your labels are kept under it, apart from everyone else's.")
            if st.form_submit_button("Start", type="primary"):
                with refusals():
                    st.session_state["annotator"] = annotator_named(queue.dataset.home, typed)
                    st.rerun()
        st.stop()
    st.session_state["annotator"] = name = annotator_named(queue.dataset.home, typed)
    if st.query_params.get("annotator") != name:
        st.query_params["annotator"] = name
    return name


def annotator_button(name: str) -> None:
    def change() -> None:
        st.session_state.pop("annotator", None)
        st.query_params.pop("annotator", None)

    signed = bool(visitor().name)
    st.button(plain(name), icon=":material/person:", help="Change the annotator", on_click=change, disabled=signed)


def show_evidence(
    queue: Queue, item: str, marked: Sequence[Span], mark: Callable[[Sequence[Span]], None] | None
) -> st.delta_generator.DeltaGenerator:
    """Returns the place for the form."""
    dataset, key = queue.dataset, item.partition("#")[0]
    solution, candidate = dataset.solution(key), queue.patch(item)
    issue, patches, form = st.columns([10, 10, 9])
    with issue:
        with st.container(height=32, border=False, vertical_alignment="center"):
            write(key, "label")
        show_text("statement", dataset.problem(key).statement, height=690 if candidate is None else 400, prose=True)
        if candidate is not None:
            write("Test patch", "label")
            show_foreign_diff("tests", solution.test_patch, height=245, growth=0)
    with patches:
        with st.container(horizontal=True, height=32, border=False, vertical_alignment="center"):
            title = (
                "Gold patch"
                if candidate is None
                else f"Candidate · {STATUS_TAGS[status_of(dataset, key, candidate)][0]}"
            )
            write("Source" if mark and st.session_state.get("on_source") else title, "label")
            label = f"Mark edit locations ({len(marked)})" if marked else "Mark edit locations"
            on_source = mark is not None and st.toggle(label, key="on_source")
        if mark and on_source:
            _show_source(queue, key, solution.patch, marked, mark)
        else:
            show_foreign_diff("first", candidate or solution.patch, height=330, growth=0.5)
            write("Test patch" if candidate is None else "Gold patch", "label")
            show_foreign_diff(
                "second", solution.test_patch if candidate is None else solution.patch, height=315, growth=0.5
            )
    return form


def show_form(
    queue: Queue,
    item: str,
    label: Label,
    on_sent: Callable[[str, str, dict[str, Any]], None],
    buttons: Mapping[str, tuple[str, str]],
    suggestions: Mapping[str, Suggestion] | None = None,
    votes: Mapping[tuple[str, str], Sequence[str]] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """`buttons` gives each request its words and key. `on_sent` gets the request, the item, and the form's fields."""

    def send(asked: str, sent_for: str, fields: dict[str, Any]) -> None:
        on_sent(asked, sent_for, fields)  # If it refuses, the form stays as it was filled.
        st.session_state["sent"] = st.session_state.get("sent", 0) + (asked != "draft")

    view(
        "form",
        "form",
        {"send": send},
        script="form.js",
        scroll_to=(queue.scheme.name, item, st.session_state.get("annotator"), st.session_state.get("sent", 0)),
        scheme=queue.scheme,
        item=item,
        label=label,
        buttons=buttons,
        suggestions=suggestions or {},
        votes=votes or {},
        remarks=remarks,
    )


def _show_source(
    queue: Queue, key: str, gold: bytes, marked: Sequence[Span], mark: Callable[[Sequence[Span]], None]
) -> None:
    looking = st.session_state.setdefault("source", {})
    if looking.get("of") != (queue.dataset.name, key):
        try:
            with st.spinner("Reading the repository"):
                origin = queue.dataset.workplace.origin(queue.dataset.home, queue.dataset.problem(key))
        except PatchbayError as error:
            return notice("error", f"{error} The folder of clones is set on the Batches page.")
        looking.clear()
        looking.update(of=(queue.dataset.name, key), snapshot=origin.snapshot(queue.dataset.home), revealed={})
    snapshot, edits = looking["snapshot"], edits_of(gold)
    path = choose_file(
        [*snapshot.files], looking, next((edit.path for edit in edits if edit.path in snapshot.files), None)
    )
    source, revealed = snapshot.source(path), looking["revealed"].setdefault(path, set())
    starts = {span.start: span for span in marked if span.path == path}
    here = [int(edit.line) for edit in edits if edit.path == path] + [
        line for span in starts.values() for line in span.lines
    ]
    shown = {line + step for line in here for step in range(-AROUND_EDITS, AROUND_EDITS + 1)} or range(
        len(source.lines) + 1
    )
    lines = code_lines(source, revealed | {*shown})
    for line in lines:
        line.style = "marked" * any(line.number in span.lines for span in starts.values())
        line.tool = Tool("Remove", ("remove", line.number), "Remove the mark") if line.number in starts else None
    handlers: Handlers = {
        "range": lambda start, end: mark(merge([*marked, Span(path=path, start=start, end=end)])),
        "remove": lambda start: mark([span for span in marked if span != starts.get(start)]),
        "reveal": lambda start, end: revealed.update(range(start, end + 1)),
    }
    show_code("source_lines", lines, handlers, height=605, scroll_to=(key, path))
    return write(
        f"Marked: {', '.join(map(str, marked))}" if marked else "Drag over line numbers to mark where the fix belongs.",
        "small",
    )
