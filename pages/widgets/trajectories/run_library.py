"""These widgets import agents' runs into the library, and edit a run's outcome, task and model."""

from pathlib import Path
from typing import Literal

import streamlit as st

from core import Home, InputError
from core.progress import Progress
from core.trajectories.files import TrajectoryFiles, find_trajectories
from core.trajectories.library import ScoredRun, describe_run, import_found, list_scored_runs, remove_runs
from core.trajectories.own_choices import own_run_titles, own_trajectories
from core.wording import count, list_first_few
from pages.widgets.bench.datasets import unquoted_path
from pages.widgets.common.refusals import catch_refusals
from pages.widgets.common.text import notice, write

TIER_TONES: dict[str, Literal["", "good", "bad", "warn", "note"]] = {
    "Ideal": "good",
    "Solid": "note",
    "Lucky": "warn",
    "Partial-fail": "bad",
    "Off-track": "bad",
}
OUTCOME_CHOICES = {"Passed": True, "Failed": False, "Unknown": None}
RUNS_PER_REDRAW = 50


class _ScoringProgressBar(Progress):
    """This bar is redrawn only after many runs, so it does not appear at all when there are few to score."""

    def __init__(self) -> None:
        self.placeholder = st.empty()

    def report(self, text: str, done: int = 0, total: int = 0, so_far: object = None) -> None:
        if (done + 1) % RUNS_PER_REDRAW == 0:
            self.placeholder.progress(done / total, text)


def list_with_progress(home: Home) -> list[ScoredRun]:
    """Returns the library's runs, and shows a progress bar while outdated scores are worked out."""
    bar = _ScoringProgressBar()
    runs = list_scored_runs(home, bar)
    bar.placeholder.empty()
    return runs


def import_form(home: Home) -> None:
    own_titles = own_run_titles(home)
    with st.form("form:trajectories", border=False):
        uploads = st.file_uploader(
            "ATIF, OpenHands, SWE-agent, mini-swe-agent or AgentLens-Bench files", accept_multiple_files=True
        )
        path = unquoted_path(st.text_input("Or a file or folder on this machine"))
        own_ids = []
        if own_titles:
            own_ids = st.multiselect("Or runs of Patchbay's own", own_titles, format_func=own_titles.__getitem__)
        write(
            "Outcomes come the same way: the SWE-bench harness's report, or a CSV with the columns file and resolved.",
            "small",
        )
        submitted = st.form_submit_button("Import the runs", type="primary")
    if not submitted:
        return
    with catch_refusals(), st.spinner("Reading"):
        if not uploads and not path and not own_ids:
            raise InputError("Upload the runs, or name their file or folder.")
        found = TrajectoryFiles(own_trajectories(home, own_ids))
        for upload in uploads:
            found.add(upload.name, upload.getvalue())
        if path:
            found = find_trajectories([Path(path)], found)
        st.session_state["import_message"] = import_found(home, found)
        st.session_state["import_problems"] = found.problems
        st.rerun()


def show_import_notices() -> None:
    """Shows, once, what the last import did and which files it left out."""
    if message := st.session_state.pop("import_message", None):
        notice("success", message)
    if problems := st.session_state.pop("import_problems", None):
        notice("warning", list_first_few(problems), f"{count(len(problems), 'file')} left out.")


@st.dialog("What is known of this run")
def edit_dialog(home: Home, run: ScoredRun) -> None:
    write(run.name, "small")
    with st.form("form:outcome", border=False):
        current_choice = next(choice for choice, passed in OUTCOME_CHOICES.items() if passed is run.passed)
        outcome = st.segmented_control("Outcome", OUTCOME_CHOICES, default=current_choice, required=True)
        task = st.text_input("Task", run.task, help="The passes of one task are each other's reference.")
        model = st.text_input("Model", run.model)
        with st.container(horizontal=True):
            save_clicked = st.form_submit_button("Save", type="primary")
            remove_clicked = st.form_submit_button("Remove the run from Patchbay")
    if not save_clicked and not remove_clicked:
        return
    with catch_refusals():
        if remove_clicked:
            remove_runs(home, [run.id])
        else:
            describe_run(home, run.id, passed=OUTCOME_CHOICES[outcome], task=task.strip(), model=model.strip())
        st.query_params["trajectory"] = run.id
        st.rerun()
