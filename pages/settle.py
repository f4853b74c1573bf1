"""The Settle page shows the items on which the annotators disagree, with what each of them chose."""

from typing import Any

import streamlit as st

from core.bench.annotation.labels import Label, entries_table, history_of, save_label
from core.wording import count
from pages.widgets.bench.labelling import (
    FormButton,
    annotator_button,
    queue_header,
    require_annotator,
    show_evidence,
    show_form,
)
from pages.widgets.common.figures import show_table
from pages.widgets.common.text import notice

BUTTONS = {"done": FormButton("Settle and next", "Enter"), "skip": FormButton("Later", "S")}

queue, header = queue_header("Settle")
home = queue.dataset.home
scheme = queue.scheme
annotator = require_annotator(queue)
disputes = queue.disputes()
disputes_by_item = disputes.unsettled | disputes.settled


def save_form(action: str, item: str, fields: dict[str, Any]) -> None:
    if action == "done":
        save_label(home, scheme, item, annotator, Label(**fields), "settled")
    if action != "draft":
        st.session_state["dispute"] = disputes.next_unsettled(after=item)


def title_of(item: str) -> str:
    return f"{item} · settled" if item in disputes.settled else item


if st.session_state.get("dispute") not in disputes_by_item:
    st.session_state["dispute"] = disputes.next_unsettled()
with header:
    item = st.selectbox(
        "Disagreement",
        disputes_by_item,
        index=None,
        format_func=title_of,
        key="dispute",
        placeholder="Settled items",
        label_visibility="collapsed",
        width=300,
    )
    with st.popover("History", disabled=item is None, width="content"), st.container(width=900):
        show_table("history", entries_table(history_of(home, scheme, item or "")), height=500)
    annotator_button(annotator)
if item is None:
    explanation = f"To keep annotators blind, an item comes here only once it has {count(queue.per_item, 'label')}."
    notice("success", f"No disagreement is open. {explanation}")
    st.stop()

dispute = disputes_by_item[item]
form_column = show_evidence(queue, item)
with form_column:
    remarks = [f"{len(disputes.unsettled):,} to settle.", *dispute.notes()]
    show_form(
        queue, item, dispute.starting_label(), save_form, BUTTONS, votes=dispute.annotators_by_choice(), remarks=remarks
    )
