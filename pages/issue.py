"""The Issue page shows the report and the snapshot that the run works on."""

import streamlit as st

from core.examples import REPLAY_NOTICE
from core.llm.settings import ModelSettings
from core.runs import Stage
from core.runs.case import Case
from core.runs.run import Run
from core.runs.stages.issue import edit_issue
from core.wording import count, dollars
from pages.widgets.common.code import show_text
from pages.widgets.common.forms import MODEL_KINDS
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import action_callback_with_text
from pages.widgets.common.text import notice
from pages.widgets.repair.frame import StageView, stage_page


def repository_row(run: Run, case: Case) -> Row:
    repository = case.origin.repository
    path = f"{repository.location}/{repository.subfolder}".rstrip("/")
    return Row(run.project if run.setup.example else path, "Repository, which stays untouched")


def snapshot_row(run: Run, case: Case) -> Row:
    origin = case.origin
    title = f"Commit {origin.commit[:10]}" if origin.commit else "The folder as it was"
    if origin.uncommitted:
        title += ", with uncommitted changes"
    return Row(title, f"Snapshot of {count(len(run.snapshot.files), 'file')}")


def model_row(model: ModelSettings) -> Row:
    if model.kind != "endpoint":
        return Row(MODEL_KINDS[model.kind], "Model")
    budget = f"Model, capped at {dollars(model.max_cost)} and {model.max_tokens:,} tokens"
    return Row(f"{model.name} at {model.endpoint}", budget)


def show_facts(run: Run, case: Case) -> None:
    rows = [repository_row(run, case), snapshot_row(run, case), model_row(run.settings.model)]
    if case.issue.url:
        rows.append(Row(case.issue.url, "Source of the issue"))
    show_rows("facts", rows, {}, height=560)
    if run.setup.example:
        notice("info", REPLAY_NOTICE)


def show_editor(run: Run, text: str) -> None:
    with st.form("issue", border=False):
        key = f"text:{run.head}"
        st.text_area("Issue", text, key=key, height=520, label_visibility="collapsed")
        st.form_submit_button("Save the issue", on_click=action_callback_with_text(edit_issue, run, key=key))


def show_body(shown: StageView[Case]) -> None:
    run = shown.run
    case = shown.proposal
    issue_column, facts_column = st.columns([3, 2])
    with facts_column:
        show_facts(run, case)
        is_editing = st.toggle("Edit the issue", key=f"editing:{run.head}", disabled=not shown.editable)
    with issue_column:
        if is_editing:
            show_editor(run, case.issue.text)
        else:
            show_text("issue", case.issue.text, height=600, prose=True)


stage_page(Stage.ISSUE, show_body)
