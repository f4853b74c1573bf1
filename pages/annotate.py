"""The Annotate page shows one item after another for labelling, and nothing of the other annotators' labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from core.bench.annotation.labels import LabelState, amend_label, own_entry
from core.bench.annotation.suggestions import suggestions_for
from core.repo.outline import Span
from pages.widgets.bench.labelling import (
    FormButton,
    annotator_button,
    queue_header,
    require_annotator,
    show_evidence,
    show_form,
)
from pages.widgets.common.navigation import page_file
from pages.widgets.common.text import notice, write

BUTTONS = {
    "done": FormButton("Save and next", "Enter"),
    "skip": FormButton("Skip", "S"),
    "back": FormButton("Back", "B"),
}
STATE_BY_ACTION: dict[str, LabelState] = {"done": "done", "skip": "skipped"}

queue, header = queue_header("Annotate")
dataset = queue.dataset
scheme = queue.scheme
annotator = require_annotator(queue)
if not queue.items:
    notice("info", "This scheme is about patches, and the data set has no predictions yet.")
    st.stop()


def save_form(action: str, item: str, fields: dict[str, Any]) -> None:
    amend_label(dataset.home, scheme, item, annotator, STATE_BY_ACTION.get(action), **fields)
    if action == "back":
        st.session_state["revisit"] = queue.previous_item(item, annotator)
    elif action != "draft":
        st.session_state["revisit"] = None


def save_locations(spans: Sequence[Span]) -> None:
    amend_label(dataset.home, scheme, item or "", annotator, locations=spans)


def show_progress(finished: Mapping[str, LabelState]) -> None:
    own = Counter(finished.values())
    team = queue.progress()
    with st.container(width="content"):
        write(
            f"You: {own['done']:,} done, {own['skipped']:,} skipped · Team: {team.given:,} of {team.wanted:,}", "small"
        )


def show_earlier_items(finished: dict[str, LabelState]) -> None:
    """Shows the list from which the annotator can choose a finished item to revisit, newest first."""
    titles = {item: f"{item} · skipped" if state == "skipped" else item for item, state in reversed(finished.items())}
    st.selectbox(
        "Your earlier items",
        titles,
        index=None,
        format_func=titles.__getitem__,
        key="revisit",
        placeholder="Your earlier items",
        label_visibility="collapsed",
        width=280,
    )


finished = queue.finished_by(annotator)
revisited_item = st.session_state.get("revisit")
if revisited_item not in finished:
    revisited_item = None
st.session_state["revisit"] = revisited_item
item = revisited_item or queue.next_for(annotator)
with header:
    show_progress(finished)
    show_earlier_items(finished)
    annotator_button(annotator)
if item is None:
    notice("success", "No item needs you now. Your earlier ones, and those that you skipped, are in the list above.")
    st.page_link(page_file("labels"), label="See the team's progress", icon=":material/arrow_forward:")
    st.stop()

label = own_entry(dataset.home, scheme, item, annotator).label
form_column = show_evidence(queue, item, label.locations, save_locations)
with form_column:
    show_form(queue, item, label, save_form, BUTTONS, suggestions=suggestions_for(dataset, scheme, item))
