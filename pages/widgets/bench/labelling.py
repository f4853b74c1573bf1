"""These widgets make the screen on which an item is labelled or settled: its issue and patches, beside a form."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import PatchbayError
from core.bench.annotation.items import instance_id_of
from core.bench.annotation.labels import Label, register_annotator
from core.bench.annotation.queue import Queue
from core.bench.annotation.schemes import all_schemes
from core.bench.annotation.suggestions import Suggestion
from core.bench.datasets import Dataset
from core.bench.places import edited_places
from core.bench.results import status_of_patch
from core.repo.outline import Span, merge_spans
from pages.widgets.bench.datasets import dataset_header, url_selectbox
from pages.widgets.bench.gold_differences import show_gold_differences
from pages.widgets.bench.instances import STATUS_TAGS
from pages.widgets.common.code import choose_file, code_lines, show_code, show_text
from pages.widgets.common.diff import show_foreign_diff
from pages.widgets.common.refusals import catch_refusals
from pages.widgets.common.rows import RowButton
from pages.widgets.common.text import escape_markdown, notice, write
from pages.widgets.common.view import Handlers, show_view
from pages.widgets.common.visitor import visitor

CONTEXT_LINES = 15
SaveLocations = Callable[[Sequence[Span]], None]


class FormButton(NamedTuple):
    """A FormButton holds the text of a button under the form, and the key that presses it."""

    text: str
    key: str


def queue_header(title: str) -> tuple[Queue, DeltaGenerator]:
    """Shows the title with the choices of a data set and a scheme. It returns their queue, and the header's row."""
    dataset, header = dataset_header(title)
    schemes = all_schemes(dataset.home)
    with header:
        scheme_name = url_selectbox("scheme", list(schemes), "Scheme", width=190)
    return Queue(dataset, schemes[scheme_name]), header


def require_annotator(queue: Queue) -> str:
    """Returns the name of the person at this browser tab. Until they have given it, it asks, and the page ends here."""
    home = queue.dataset.home
    if signed_in_name := visitor().name:
        return register_annotator(home, signed_in_name)
    typed_name = st.query_params.get("annotator") or st.session_state.get("annotator")
    if not typed_name:
        with st.form("form:annotator", width=520):
            typed_name = st.text_input("Your name", help="Your labels are kept under it, apart from everyone else's.")
            if st.form_submit_button("Start", type="primary"):
                with catch_refusals():
                    st.session_state["annotator"] = register_annotator(home, typed_name)
                    st.rerun()
        st.stop()
    name = register_annotator(home, typed_name)
    st.session_state["annotator"] = name
    if st.query_params.get("annotator") != name:
        st.query_params["annotator"] = name
    return name


def annotator_button(name: str) -> None:
    """Shows the annotator's name on a button that changes it. A name from the sign-in cannot be changed."""

    def forget_name() -> None:
        st.session_state.pop("annotator", None)
        st.query_params.pop("annotator", None)

    is_signed_in = bool(visitor().name)
    st.button(
        escape_markdown(name),
        icon=":material/person:",
        help="Change the annotator",
        on_click=forget_name,
        disabled=is_signed_in,
    )


def show_evidence(
    queue: Queue, item: str, marked: Sequence[Span] = (), save_locations: SaveLocations | None = None
) -> DeltaGenerator:
    """Shows the item's issue and patches in two columns, and returns the third column, which is for the form.

    With `save_locations`, the person can switch from the patches to the source, and mark lines in it.
    """
    dataset = queue.dataset
    instance_id = instance_id_of(item)
    solution = dataset.solution(instance_id)
    candidate = queue.patch(item)
    issue_column, patch_column, form_column = st.columns([10, 10, 9] if candidate is None else [9, 10, 10])

    with issue_column:
        with st.container(height=32, border=False, vertical_alignment="center"):
            write(instance_id, "label")
        statement = dataset.problem(instance_id).statement
        if candidate is None:
            show_text("statement", statement, height=690, prose=True)
        else:
            show_text("statement", statement, height=400, prose=True)
            write("Test patch", "label")
            show_foreign_diff("tests", solution.test_patch, height=245, growth=0)

    with patch_column:
        title = _first_patch_title(dataset, instance_id, candidate)
        shows_source = _show_patch_heading(title, marked, can_mark=save_locations is not None)
        if save_locations and shows_source:
            _show_source(dataset, instance_id, solution.patch, marked, save_locations)
        elif candidate is None:
            _show_two_patches(solution.patch, "Test patch", solution.test_patch)
        else:
            _show_two_patches(candidate, "Gold patch", solution.patch)
    return form_column


def show_form(
    queue: Queue,
    item: str,
    label: Label,
    on_send: Callable[[str, str, dict[str, Any]], None],
    buttons: Mapping[str, FormButton],
    suggestions: Mapping[str, Suggestion] | None = None,
    votes: Mapping[tuple[str, str], Sequence[str]] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """Shows the form for the item, filled in with `label`. Under it, a patch has its differences from the gold patch.

    `on_send` is called with an action, the item, and the form's fields. The action is the key in `buttons` of the
    button that was pressed, or "draft" when a field changed. `votes` has the names to show beside each pair of a
    dimension and an option.
    """

    def send(action: str, sent_item: str, fields: dict[str, Any]) -> None:
        # If this raises a refusal, the count below stays the same, and so the form keeps what was filled in.
        on_send(action, sent_item, fields)
        if action != "draft":
            st.session_state["sent"] = st.session_state.get("sent", 0) + 1

    # The browser draws the form afresh only when one of these changes.
    form_identity = (queue.scheme.name, item, st.session_state.get("annotator"), st.session_state.get("sent", 0))
    show_view(
        "form",
        "form",
        {"send": send},
        script="form.js",
        scroll_to=form_identity,
        scheme=queue.scheme,
        item=item,
        label=label,
        buttons=buttons,
        suggestions=suggestions or {},
        votes=votes or {},
        remarks=remarks,
    )
    show_gold_differences(queue.dataset, item)


def _first_patch_title(dataset: Dataset, instance_id: str, candidate: bytes | None) -> str:
    if candidate is None:
        return "Gold patch"
    status_text, _ = STATUS_TAGS[status_of_patch(dataset, instance_id, candidate)]
    return f"Candidate · {status_text}"


def _show_patch_heading(title: str, marked: Sequence[Span], *, can_mark: bool) -> bool:
    """Shows the heading of the middle column, and tells whether its toggle is switched to the source."""
    with st.container(horizontal=True, height=32, border=False, vertical_alignment="center"):
        if not can_mark:
            write(title, "label")
            return False
        write("Source" if st.session_state.get("on_source") else title, "label")
        toggle_label = f"Mark edit locations ({len(marked)})" if marked else "Mark edit locations"
        return st.toggle(toggle_label, key="on_source")


def _show_two_patches(first: bytes, second_title: str, second: bytes) -> None:
    show_foreign_diff("first", first, height=330, growth=0.5)
    write(second_title, "label")
    show_foreign_diff("second", second, height=315, growth=0.5)


def _show_source(
    dataset: Dataset, instance_id: str, gold: bytes, marked: Sequence[Span], save_locations: SaveLocations
) -> None:
    """Shows a file of the instance's repository, in which the person marks where the fix belongs."""
    try:
        state = _source_state(dataset, instance_id)
    except PatchbayError as error:
        notice("error", f"{error} The folder of clones is set on the Batches page.")
        return
    snapshot = state["snapshot"]
    gold_places = edited_places(gold)
    first_edited_file = next((place.path for place in gold_places if place.path in snapshot.files), None)
    path = choose_file(list(snapshot.files), state, first_edited_file)
    source = snapshot.source(path)

    marks_by_start = {span.start: span for span in marked if span.path == path}
    marked_lines = {line for span in marks_by_start.values() for line in span.lines}
    gold_lines = {int(place.line) for place in gold_places if place.path == path}
    revealed_lines = state["revealed"].setdefault(path, set())
    lines = code_lines(source, revealed_lines | _lines_around(gold_lines | marked_lines, len(source.lines)))
    for line in lines:
        line.style = "marked" if line.number in marked_lines else ""
        if line.number in marks_by_start:
            line.tool = RowButton("Remove", ("remove", line.number), "Remove the mark")

    handlers: Handlers = {
        "range": lambda start, end: save_locations(merge_spans([*marked, Span(path=path, start=start, end=end)])),
        "remove": lambda start: save_locations([span for span in marked if span != marks_by_start.get(start)]),
        "reveal": lambda start, end: revealed_lines.update(range(start, end + 1)),
    }
    show_code("source_lines", lines, handlers, height=605, scroll_to=(instance_id, path))
    if marked:
        write(f"Marked: {', '.join(str(span) for span in marked)}", "small")
    else:
        write("Drag over line numbers to mark where the fix belongs.", "small")


def _source_state(dataset: Dataset, instance_id: str) -> dict[str, Any]:
    """Returns the session's state for the instance's source: its snapshot, the open file and the revealed lines."""
    state: dict[str, Any] = st.session_state.setdefault("source", {})
    if state.get("instance") != (dataset.name, instance_id):
        with st.spinner("Reading the repository"):
            origin = dataset.workplace.origin(dataset.home, dataset.problem(instance_id))
        state.clear()
        state.update(instance=(dataset.name, instance_id), snapshot=origin.snapshot(dataset.home), revealed={})
    return state


def _lines_around(numbers: Collection[int], line_count: int) -> set[int]:
    """Returns the numbers of these lines and their context. Given no lines, it returns those of the whole file."""
    if not numbers:
        return set(range(line_count + 1))
    return {number + offset for number in numbers for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
