"""Annotate: one item after another, blind to the other annotators."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.bench.annotation.labels import Label, State, amend, own_entry
from core.bench.annotation.suggestions import suggest
from core.repo.outline import Span
from pages.widgets.labelling import annotator, annotator_button, queue_header, show_evidence, show_form
from pages.widgets.navigation import page_file
from pages.widgets.text import notice, write

BUTTONS = {"done": ("Save and next", "Enter"), "skip": ("Skip", "S"), "back": ("Back", "B")}
STATES: dict[str, State] = {"done": "done", "skip": "skipped"}

queue, header = queue_header("Annotate")
dataset, scheme, name = queue.dataset, queue.scheme, annotator(queue)
if not queue.items:
    notice("info", "This scheme is about patches, and the data set has no predictions yet.")
    st.stop()


def sent(asked: str, item: str, fields: dict[str, Any]) -> None:
    amend(dataset.home, scheme, item, name, STATES.get(asked), **fields)
    if asked != "draft":
        st.session_state["revisit"] = queue.before(item, name) if asked == "back" else None


def mark(spans: Sequence[Span]) -> None:
    amend(dataset.home, scheme, item or "", name, locations=spans)


own = {key: state for key, state in queue.states_of(name).items() if state != "open"}
st.session_state["revisit"] = revisit = (
    st.session_state.get("revisit") if st.session_state.get("revisit") in own else None
)
item = revisit or queue.next_for(name)
with header:
    mine, (given, wanted) = Counter(own.values()), queue.progress()
    with st.container(width="content"):
        write(f"You: {mine['done']:,} done, {mine['skipped']:,} skipped · Team: {given:,} of {wanted:,}", "small")
    labels = {key: key + " · skipped" * (state == "skipped") for key, state in reversed(own.items())}
    st.selectbox(
        "Your earlier items",
        labels,
        None,
        labels.__getitem__,
        key="revisit",
        placeholder="Your earlier items",
        label_visibility="collapsed",
        width=280,
    )
    annotator_button(name)
if item is None:
    notice("success", "No item needs you now. Your earlier ones, and those that you skipped, are in the list above.")
    st.page_link(page_file("labels"), label="See the team's progress", icon=":material/arrow_forward:")
    st.stop()
label = entry.label if (entry := own_entry(dataset.home, scheme, item, name)) else Label()
with show_evidence(queue, item, label.locations, mark):
    suggestions = (
        suggest(dataset.problem(item).statement, dataset.solution(item).patch) if scheme.name == "issues" else {}
    )
    show_form(queue, item, label, sent, BUTTONS, suggestions)
