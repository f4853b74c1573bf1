"""Settle: the items on which the annotators disagree, with what each of them chose."""

from typing import Any

import streamlit as st

from core.bench.annotation.labels import Label, agreed, history_of, save
from core.bench.figures import Table
from core.wording import count
from pages.widgets.figures import show_table
from pages.widgets.labelling import annotator, annotator_button, queue_header, show_evidence, show_form
from pages.widgets.text import notice

BUTTONS = {"done": ("Settle and next", "Enter"), "skip": ("Later", "S")}

queue, header = queue_header("Settle")
home, scheme, name = queue.dataset.home, queue.scheme, annotator(queue)
unsettled, settled = queue.disputes()
disputes = unsettled | settled


def sent(asked: str, item: str, fields: dict[str, Any]) -> None:
    if asked == "done":
        save(home, scheme, item, name, Label(**fields), "settled")
    if asked != "draft":
        order = [*unsettled]
        following = order[order.index(item) + 1 :] + order[: order.index(item)] if item in order else order
        st.session_state["dispute"] = next(iter(following), None)


if st.session_state.get("dispute") not in disputes:
    st.session_state["dispute"] = next(iter(unsettled), None)
with header:
    item = st.selectbox(
        "Disagreement",
        disputes,
        None,
        lambda key: key + " · settled" * (key in settled),
        key="dispute",
        placeholder="Settled items",
        label_visibility="collapsed",
        width=300,
    )
    with st.popover("History", disabled=item is None, width="content"), st.container(width=900):
        rows = [entry.in_words() for entry in history_of(home, scheme, item or "")]
        show_table("history", Table(("When", "Who", "State", "Values", "Note", "Locations"), rows), height=500)
    annotator_button(name)
if item is None:
    waits = f"To keep annotators blind, an item comes here only once it has {count(queue.per_item, 'label')}."
    notice("success", f"No disagreement is open. {waits}")
    st.stop()
votes: dict[tuple[str, str], list[str]] = {}
for entry in (entry for entry in disputes[item] if entry.state == "done"):
    for choice in entry.label.values.items():
        votes.setdefault(choice, []).append(entry.annotator + " (unsure)" * entry.label.unsure)
with show_evidence(queue, item, (), None):
    last = disputes[item][-1]
    label = last.label if last.state == "settled" else Label(values=agreed(disputes[item]))
    notes = [f"{entry.annotator}: {entry.label.note}" for entry in disputes[item] if entry.label.note]
    show_form(queue, item, label, sent, BUTTONS, votes=votes, remarks=[f"{len(unsettled):,} to settle.", *notes])
