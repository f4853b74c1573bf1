"""Bringing agents' runs into the app, and saying what is known of them."""

from pathlib import Path
from typing import Literal

import streamlit as st

from core import Home, InputError
from core.agents import open_conversation
from core.agents.listing import list_conversations
from core.progress import Progress
from core.runs import open_run
from core.runs.listing import list_runs
from core.trajectories.files import Found, find_trajectories
from core.trajectories.library import Listed, describe, import_found, listed, remove
from core.trajectories.own_conversations import trajectory_of_conversation
from core.trajectories.own_runs import trajectory_of
from core.wording import count, some
from pages.widgets.refusals import refusals
from pages.widgets.text import write

TIER_TAGS: dict[str, Literal["", "good", "bad", "warn", "note"]] = {
    "Ideal": "good",
    "Solid": "note",
    "Lucky": "warn",
    "Partial-fail": "bad",
    "Off-track": "bad",
}
OUTCOMES = {"Passed": True, "Failed": False, "Unknown": None}


class _Bar(Progress):
    def __init__(self) -> None:
        self.place = st.empty()

    def report(self, text: str, done: int = 0, total: int = 0, so_far: object = None) -> None:
        if done % 50 == 49:
            self.place.progress(done / total, text)


def scored_runs(home: Home) -> list[Listed]:
    runs = listed(home, bar := _Bar())
    bar.place.empty()
    return runs


def import_form(home: Home) -> None:
    talks = {each.id: f"Agents: {each.title} ({each.project})" for each in list_conversations(home)}
    own = {run.id: f"{run.title} ({run.project})" for run in list_runs(home)} | talks
    with st.form("form:trajectories", border=False):
        uploads = st.file_uploader(
            "ATIF, OpenHands, SWE-agent, mini-swe-agent or AgentLens-Bench files", accept_multiple_files=True
        )
        path = st.text_input("Or a file or folder on this machine").strip().strip("\"'")
        chosen = st.multiselect("Or runs of Patchbay's own", own, format_func=own.__getitem__) if own else []
        write(
            "Outcomes come the same way: the SWE-bench harness's report, or a CSV with the columns file and resolved.",
            "small",
        )
        submitted = st.form_submit_button("Import the runs", type="primary")
    if submitted:
        with refusals(), st.spinner("Reading"):
            if not uploads and not path and not chosen:
                raise InputError("Upload the runs, or name their file or folder.")
            found = Found(
                [
                    trajectory_of_conversation(open_conversation(home, key))
                    if key in talks
                    else trajectory_of(open_run(home, key))
                    for key in chosen
                ]
            )
            if not all(each.steps for each in found.trajectories):
                raise InputError("One of these conversations has run no command yet.")
            for upload in uploads:
                found.add(upload.name, upload.getvalue())
            said = import_found(home, find_trajectories([Path(path)] * bool(path), found))
            left_out = [("warning", some(found.problems), f"{count(len(found.problems), 'file')} left out.")] * bool(
                found.problems
            )
            st.session_state["imported"] = [("success", said), *left_out]
            st.rerun()


@st.dialog("What is known of this run")
def edit_dialog(home: Home, run: Listed) -> None:
    write(run.name, "small")
    with st.form("form:outcome", border=False):
        current = next(words for words, passed in OUTCOMES.items() if passed is run.passed)
        outcome = st.segmented_control("Outcome", OUTCOMES, default=current, required=True)
        task = st.text_input("Task", run.task, help="The passes of one task are each other's reference.")
        model = st.text_input("Model", run.model)
        with st.container(horizontal=True):
            save, gone = (
                st.form_submit_button("Save", type="primary"),
                st.form_submit_button("Remove the run from Patchbay"),
            )
    if save or gone:
        with refusals():
            remove(home, [run.id]) if gone else describe(
                home, run.id, passed=OUTCOMES[outcome], task=task.strip(), model=model.strip()
            )
            st.query_params["trajectory"] = run.id
            st.rerun()
