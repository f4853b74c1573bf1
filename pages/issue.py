"""Issue: the report and the snapshot that the run works on."""

import streamlit as st

from core.examples import REPLAY_NOTICE
from core.runs import Stage
from core.runs.case import Case
from core.runs.stages.issue import edit_issue
from core.wording import count, dollars
from pages.widgets.common.code import show_text
from pages.widgets.common.forms import MODEL_KINDS
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import submitting
from pages.widgets.common.text import notice
from pages.widgets.repair.frame import Shown, stage_page


def facts(shown: Shown[Case]) -> list[Row]:
    run, origin = shown.run, shown.proposal.origin
    repository, model = origin.repository, run.settings.model
    state = f"Commit {origin.commit[:10]}" if origin.commit else "The folder as it was"
    cap = f"Model, capped at {dollars(model.max_cost)} and {model.max_tokens:,} tokens"
    return [
        Row(
            run.project if run.setup.example else f"{repository.location}/{repository.subfolder}".rstrip("/"),
            "Repository, which stays untouched",
        ),
        Row(
            f"{state}{', with uncommitted changes' if origin.uncommitted else ''}",
            f"Snapshot of {count(len(run.snapshot.files), 'file')}",
        ),
        Row(f"{model.name} at {model.endpoint}", cap)
        if model.kind == "endpoint"
        else Row(MODEL_KINDS[model.kind], "Model"),
        *([Row(shown.proposal.issue.url, "Source of the issue")] if shown.proposal.issue.url else []),
    ]


def body(shown: Shown[Case]) -> None:
    run, issue = shown.run, shown.proposal.issue
    report, about = st.columns([3, 2])
    with about:
        show_rows("facts", facts(shown), {}, height=560)
        if run.setup.example:
            notice("info", REPLAY_NOTICE)
        editing = st.toggle("Edit the issue", key=f"editing:{run.head}", disabled=not shown.editable)
    with report:
        if editing:
            with st.form("issue", border=False):
                key = f"text:{run.head}"
                st.text_area("Issue", issue.text, key=key, height=520, label_visibility="collapsed")
                st.form_submit_button("Save the issue", on_click=submitting(edit_issue, run, key=key))
        else:
            show_text("issue", issue.text, height=600, prose=True)


stage_page(Stage.ISSUE, body)
