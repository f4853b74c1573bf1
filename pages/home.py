"""Home: the runs that wait for you first, the inbox, a new run, and the examples."""

import time
from dataclasses import replace
from datetime import timedelta

import streamlit as st

from core import Home
from core.agents.listing import waiting_conversations
from core.examples import EXAMPLES, example
from core.runs import Stage, inbox
from core.runs.actions import start_run
from core.runs.listing import Listed, list_runs
from core.wording import ago, count
from pages.widgets.agent_forms import conversation_row
from pages.widgets.frame import STATES
from pages.widgets.inbox import import_dialog, show_entry, show_inbox
from pages.widgets.navigation import go, go_to_conversation, page_file
from pages.widgets.rows import Row, Tag, show_rows
from pages.widgets.session import show_refusal
from pages.widgets.text import write

SHOWN = 100


def try_example(name: str) -> None:
    go(Stage.ISSUE, start_run(Home.default(), *example(name)).id)


def row(run: Listed) -> Row:
    tag: Tag = (
        f"{run.stage.label}: {STATES[run.state][1].lower()}",
        "bad" if run.state == "failed" else "warn" if run.waits else "note",
    )
    when = ago(timedelta(seconds=time.time() - run.time))
    return Row(
        run.title,
        f"{run.project} · {when}",
        [("✓ finished", "good") if run.state == "approved" else tag],
        click=("open", run.stage, run.id),
    )


def show_runs(wanted: str, polling: bool) -> None:
    runs = list_runs(Home.default())
    if polling and not any(run.state == "running" for run in runs):
        st.rerun()
    found = [run for run in runs if wanted.casefold() in f"{run.title} {run.project} {run.id}".casefold()]

    def open_run(stage: str, run: str) -> None:
        go(Stage(stage), run)

    talks = [
        each
        for each in waiting_conversations(Home.default())
        if wanted.casefold() in f"{each.title} {each.project}".casefold()
    ]
    rows, first = [row(run) for run in found[:SHOWN]], sum(run.waits for run in found)
    rows[first:first] = [
        replace(each, detail=f"Agents · {each.detail}") for each in map(conversation_row, talks[:SHOWN])
    ]
    empty = "No run matches." if runs else "No runs yet. Try the example, or start a new run on your own repository."
    show_rows("runs", rows, {"open": open_run, "converse": go_to_conversation}, height=640, empty=empty)
    if "go" in st.session_state:
        st.rerun()  # A click inside the fragment reruns only the fragment.
    if len(found) > SHOWN:
        write(f"{count(len(found) - SHOWN, 'older run')} not shown. Search to find them.", "small")


st.title("Patchbay")
write("From a bug report to a tested patch, with you at every step.", "question")
list_column, side = st.columns([3, 2], gap="large")
listed, entries = list_runs(Home.default()), {entry.id: entry for entry in inbox.entries(Home.default())}
with list_column:
    waiting = sum(run.waits for run in listed) + len(waiting_conversations(Home.default()))
    running = any(run.state == "running" for run in listed)
    with st.container(horizontal=True, vertical_alignment="center"):
        if entries:
            still_open = sum(entry.state == "open" for entry in entries.values())
            labels = {"Runs": f"Runs · {waiting} waiting for you", "Inbox": f"Inbox · {still_open:,} open"}
            st.session_state["list"] = st.session_state.setdefault("home_list", "Runs" if waiting else "Inbox")
            st.segmented_control(
                "List",
                labels,
                format_func=labels.__getitem__,
                required=True,
                key="list",
                on_change=lambda: st.session_state.update(home_list=st.session_state["list"]),
                label_visibility="collapsed",
                width="stretch",
            )
        else:
            st.subheader(f"Runs · {waiting} waiting for you" if waiting else "Runs")
        search = ""
        if listed or entries:
            search = st.text_input(
                "Search", placeholder="Search", type="search", live=True, label_visibility="collapsed", width=240
            )
    show_refusal()
    in_inbox = entries and st.session_state["home_list"] == "Inbox"
    if in_inbox:
        unranked = any(entry.files is None for entry in entries.values())
        st.fragment(show_inbox, run_every=1 if unranked else None)(search, unranked)
    else:
        st.fragment(show_runs, run_every=2 if running else None)(search, running)
if in_inbox and (reading := entries.get(st.session_state.get("reading", 0))):
    with side:
        show_entry(reading, entries)
    st.stop()
with side:
    with st.container(border=True):
        st.subheader("Your own issues")
        st.write("Name a folder or a git URL, and paste a bug report or import many. A key is optional.")
        with st.container(horizontal=True):
            if st.button("New run", type="primary" if listed else "secondary", icon=":material/add:"):
                st.switch_page(page_file("new"))
            if st.button("Import issues", icon=":material/inbox:"):
                import_dialog()
    for name, lesson in EXAMPLES.items():
        with st.container(border=True):
            st.subheader(f"Example: {name}")
            st.write(f"{lesson} It needs no key: the model's answers are model-written and replayed.")
            st.button(
                "Try an example",
                key=name,
                type="secondary" if listed else "primary",
                icon=":material/play_arrow:",
                on_click=try_example,
                args=[name],
            )
