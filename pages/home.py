"""Home: the runs that wait for you first, the inbox, a new run, and the examples."""

import time
from dataclasses import replace
from datetime import timedelta

import streamlit as st

from core import Home
from core.agents.listing import ListedConversation, waiting_conversations
from core.examples import EXAMPLES, example
from core.runs import Stage
from core.runs.actions import start_run
from core.runs.listing import ListedRun, list_runs
from core.server import permissions
from core.sharing import replays
from core.triage import inbox, ranking
from core.wording import ago, count
from pages.widgets.agents.agent_forms import conversation_row
from pages.widgets.common.dialogs import in_dialog
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.navigation import go, go_to_conversation, switch_page
from pages.widgets.common.refusals import guarded, show_refusal
from pages.widgets.common.rows import Row, Tag, Tool, show_rows
from pages.widgets.common.sharing import bundle_dialog
from pages.widgets.common.text import write
from pages.widgets.common.visitor import visitor
from pages.widgets.repair.frame import STATES
from pages.widgets.repair.inbox import import_dialog, show_entry, show_inbox

SHOWN = 100


def try_example(name: str) -> None:
    setup, settings = example(name)
    go(
        Stage.ISSUE,
        start_run(
            Home.default(), setup, settings.but(teach=permissions.starts_with_teaching(visitor())), owner=visitor().name
        ).id,
    )


def start_copy(key: str) -> None:
    go(Stage.ISSUE, replays.copy_for(Home.default(), key, visitor().name).id)


def visible() -> tuple[list[ListedRun], list[ListedConversation]]:
    """A student sees their own runs, and nothing else."""
    home = Home.default()
    conversations = waiting_conversations(home) if permissions.may_use_agents(visitor()) else []
    return list_runs(home, permissions.visible_owner(visitor())), conversations


def row(run: ListedRun) -> Row:
    tag: Tag = (
        f"{run.stage.label}: {STATES[run.state][1].lower()}",
        "bad" if run.state == "failed" else "warn" if run.waits else "note",
    )
    when = ago(timedelta(seconds=time.time() - run.time))
    return Row(
        run.title,
        " · ".join(filter(None, [run.project, run.owner, when])),
        [("✓ finished", "good") if run.state == "approved" else tag],
        click=("open", run.stage, run.id),
    )


def show_runs(wanted: str, polling: bool) -> None:
    runs, talks = visible()
    if polling and not any(run.state == "running" for run in runs) and not in_dialog():
        st.rerun()
    found = [run for run in runs if wanted.casefold() in f"{run.title} {run.project} {run.owner} {run.id}".casefold()]

    talks = [each for each in talks if wanted.casefold() in f"{each.title} {each.project}".casefold()]
    rows, first = [row(run) for run in found[:SHOWN]], sum(run.waits for run in found)
    rows[first:first] = [
        replace(each, detail=f"Agents · {each.detail}") for each in map(conversation_row, talks[:SHOWN])
    ]
    empty = "No run matches." if runs else "No runs yet. An example is a good start."
    show_rows(
        "runs",
        rows,
        {"open": lambda stage, run: go(Stage(stage), run), "converse": go_to_conversation},
        height=640,
        empty=empty,
    )
    if "go" in st.session_state or "refusal" in st.session_state:
        st.rerun()  # A click inside the fragment reruns only the fragment.
    if len(found) > SHOWN:
        write(f"{count(len(found) - SHOWN, 'older run')} not shown. Search to find them.", "small")


def show_own_issues(*, first: bool) -> None:
    with st.container(border=True):
        st.subheader("Your own issues")
        st.write("Name a folder or a git URL, and paste a bug report or import many. A key is optional.")
        with st.container(horizontal=True):
            if st.button("New run", type="primary" if first else "secondary", icon=":material/add:"):
                switch_page("new")
            if st.button("Import issues", icon=":material/inbox:"):
                import_dialog()
            if st.button("Import a bundle", icon=":material/unarchive:"):
                bundle_dialog()


def show_examples(*, first: bool) -> None:
    with st.container(border=True):
        st.subheader("Examples")
        write("They need no key: the model's answers are model-written and replayed.", "small")
        for place, (name, lesson) in enumerate(EXAMPLES.items()):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(f":primary[{name}] · {lesson}", width="stretch")
                st.button(
                    f"Try {name}" if place else "Try an example",
                    type="primary" if first and not place else "secondary",
                    icon=":material/play_arrow:",
                    width=160,
                    on_click=guarded(try_example),
                    args=[name],
                )
    if permissions.has_class() and (offered := replays.published(Home.default())):
        write("From your teacher", "label")
        rows = [Row(each.title, each.project, tools=[Tool("Start my copy", ("copy", each.id))]) for each in offered]
        show_rows("published", rows, {"copy": start_copy}, height=280)


st.title("Patchbay")
write("From a bug report to a tested patch, with you at every step.", "question")
list_column, side = st.columns([3, 2], gap="large")
listed, conversations = visible()
entries = {entry.id: entry for entry in inbox.entries(Home.default())} if permissions.may_see_inbox(visitor()) else {}
with list_column:
    waiting = sum(run.waits for run in listed) + len(conversations)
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
        is_ranking = ranking.is_ranking(Home.default())
        show_fragment(lambda: show_inbox(search, is_ranking), poll_seconds=1 if is_ranking else None)
    else:
        show_fragment(lambda: show_runs(search, running), poll_seconds=2 if running else None)
if in_inbox and (reading := entries.get(st.session_state.get("reading", 0))):
    with side:
        show_entry(reading, entries)
    st.stop()
with side:
    if permissions.may_bring_own_input(visitor()):
        show_fragment(lambda: show_own_issues(first=bool(listed)))
    show_examples(first=not listed)
    if visitor().name:
        with st.container(horizontal=True, vertical_alignment="center"):
            write(f"You are signed in as {visitor().name}.", "small")
            if st.user.get("is_logged_in"):
                st.button("Sign out", type="tertiary", on_click=st.logout)
