"""Models by pass rate against the quality of their passes; and the best runs as training data."""

from collections.abc import Sequence

import streamlit as st

from core import Home
from core.trajectories.library import Listed, load
from core.trajectories.models import best_runs, standings
from core.trajectories.training import as_training_data
from core.wording import count
from pages.widgets.figures import download
from pages.widgets.text import notice, write
from pages.widgets.view import view


def show_models(home: Home, runs: Sequence[Listed]) -> None:
    if not (ranked := standings(runs)):
        return notice("info", "Models are ranked once their runs have outcomes.")
    write("Does the model that passes most often also work best?", "question")
    view("standings", "standings", height=560, standings=ranked)
    write(
        "Quality is the mean score of a model's passes. Models that ran different tasks are not strictly comparable.",
        "small",
    )
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        least = st.number_input("Passes that score at least", 0, 100, 70, width=200)
        per_task = st.number_input("For each task, at most", 1, value=None, placeholder="All", width=200)
        best = best_runs(runs, least, per_task)
        download(
            f"{count(len(best), 'run')} as training data",
            "training.jsonl",
            lambda: as_training_data(load(home, run.id).trajectory for run in best),
        )
    return None
