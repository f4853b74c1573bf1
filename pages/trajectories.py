"""Trajectories: how an agent went about its task, step by step and against the runs that passed."""

import streamlit as st

from core import Home
from core.trajectories.library import Listed, assessment_of, load
from pages.widgets.refusals import show_refusal
from pages.widgets.rows import Row, show_rows
from pages.widgets.run_library import TIER_TAGS, edit_dialog, import_form, scored_runs
from pages.widgets.session import in_place
from pages.widgets.text import notice, write
from pages.widgets.timeline import show_reference, show_step, show_summary, show_timeline
from pages.widgets.trajectory_models import show_models

SHOWN = 200
home = Home.default()


def row(run: Listed, selected: bool) -> Row:
    outcome = {True: "passed", False: "failed", None: "no outcome"}[run.passed]
    tags = [(f"{run.tier} {run.score:.0f}", TIER_TAGS[run.tier]) if run.tier else (outcome, "")]
    return Row(run.model, f"{run.task} · {len(run.stages)} steps", tags, click=("open", run.id), selected=selected)


def show_one(run: Listed, others: list[Listed]) -> None:
    labelled, found = load(home, run.id), assessment_of(home, run.id)
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"{run.model} on {run.task}", "title")
        part = st.segmented_control(
            "View", ["Steps", "Reference", "Side by side"], default="Steps", required=True, label_visibility="collapsed"
        )
        if st.button("Outcome", icon=":material/edit:"):
            edit_dialog(home, run)
    if part == "Side by side":
        return show_pair(run, others)
    show_summary("summary", labelled, found)
    if part == "Reference":
        return show_reference(labelled, found)
    steps, detail = st.columns(2)
    with steps:
        place = show_timeline(run.id, labelled, found, height=590)
    with detail:
        return show_step(home, run.id, labelled, found, place) if labelled.acts else None


def show_pair(run: Listed, others: list[Listed]) -> None:
    labels = {
        each.id: f"{each.model} · {each.tier or 'not scored'} {each.score or ''} · {len(each.stages)} steps"
        for each in others
    }
    if not labels:
        return notice("info", "There is no other run of this task.")
    left, right = st.columns(2)
    left.selectbox("This run", [run.model], disabled=True, label_visibility="collapsed")
    other = right.selectbox("Compare with", labels, format_func=labels.__getitem__, label_visibility="collapsed")
    for column, key in ((left, run.id), (right, other)):
        with column:
            labelled, found = load(home, key), assessment_of(home, key)
            show_summary(f"summary:{key}", labelled, found)
            show_timeline(key, labelled, found, height=470)
    return None


@st.dialog("Import runs", width="medium")
def import_dialog() -> None:
    import_form(home)


header = st.container(horizontal=True, vertical_alignment="center")
header.title("Trajectories")
with st.container():
    for said in st.session_state.pop("imported", ()):
        notice(*said)
    show_refusal()
    runs = scored_runs(home)
if not runs:
    write(
        "Tell a sound pass from a lucky one: import agents' runs, and a task's passes become its reference.", "question"
    )
    with st.container(border=True, width=720):
        import_form(home)
    st.stop()
showing = header.segmented_control(
    "Show", ["Runs", "Models"], default="Runs", required=True, label_visibility="collapsed"
)
if header.button("Import", icon=":material/upload:"):
    import_dialog()
if showing == "Models":
    show_models(home, runs)
    st.stop()
side, main = st.columns([1, 4])
with side:
    search = st.text_input(
        "Search", placeholder="Task, model or tier", type="search", live=True, label_visibility="collapsed"
    )
    matching = [run for run in runs if run.matches(search)]
    wanted = st.query_params.get("trajectory")
    chosen = next((run for run in runs if run.id == wanted), (matching or runs)[0])
    rows: list[Row | str] = [row(run, run == chosen) for run in matching[:SHOWN]]
    rows += [f"And {len(matching) - SHOWN:,} more. Search to find them."] * (len(matching) > SHOWN)
    show_rows(
        "trajectories",
        rows,
        {"open": lambda key: st.query_params.update(trajectory=key)},
        height=690,
        empty="No run matches.",
    )
with main:
    same_task = [run for run in runs if run.task == chosen.task and run != chosen]
    in_place(lambda: show_one(chosen, sorted(same_task, key=lambda run: -(run.score or 0))))
