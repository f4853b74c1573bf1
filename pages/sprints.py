"""Sprints: a team of agents builds what the requirements ask for, with the person as product owner."""

from collections.abc import Callable

import streamlit as st

from core import Home
from core.agents.actions import rewind
from core.agents.listing import list_conversations
from core.agents.text_form import call_as_text
from core.examples import example_project
from core.sprints import actions, open_project
from core.sprints.phases import phases_of
from core.sprints.project import Project
from core.sprints.records import Meeting
from pages.widgets.agents import conversation_parts as around
from pages.widgets.agents import sprint_parts
from pages.widgets.agents.agent_forms import show_beginning
from pages.widgets.agents.conversation import HEIGHTS, show_standing
from pages.widgets.agents.sprint_forms import show_decision, show_downloads, start_form
from pages.widgets.common.navigation import go_to_project
from pages.widgets.common.refusals import show_refusal
from pages.widgets.common.session import in_place
from pages.widgets.common.view import Handlers, view
from pages.widgets.common.visitor import visitor

home = Home.default()


def show_phases(project: Project, beside: str) -> None:
    """The newest meeting is open, until the person opens another."""
    conversation, phases = project.conversation, phases_of(project) if project.conversation.path else []
    newest = next((phase.entry for phase in reversed(phases) if isinstance(phase.subject, Meeting)), None)
    opened = st.session_state.get(key := f"opened:{conversation.id}", {}).get(newest, newest)

    def open_report(entry: int) -> None:
        st.session_state[beside] = "Tests"
        sprint_parts.choose_report(project, entry)

    handlers: Handlers = {
        "open": lambda entry: st.session_state.update({key: {newest: None if entry == opened else entry}}),
        "report": open_report,
        "rewind": lambda entry: rewind(conversation, entry),
    }
    view(
        *("phases", "phases", handlers),
        height=HEIGHTS.get(project.standing, 590),
        scroll_to=(opened, conversation.head if opened == newest else None),
        phases=phases,
        opened=opened,
        head=conversation.head,
        agents=[agent.name for agent in conversation.rules.agents],
        as_text=call_as_text,
        stops="Agrees",
    )


def show_beside(project: Project, beside: str) -> None:
    conversation = project.conversation
    parts: dict[str, Callable[[Project], None]] = {"Delivery": sprint_parts.show_delivery} if project.delivery else {}
    parts |= {
        "Board": sprint_parts.show_board,
        "Graph": sprint_parts.show_sprint_graph,
        "Diff": sprint_parts.show_sprint_diff,
        "Tests": sprint_parts.show_sprint_tests,
        "Prompts": lambda _: around.show_prompt(conversation),
        "Sandbox": lambda _: around.show_sandbox(conversation),
        "Branches": lambda _: around.show_branches(conversation),
    }
    st.session_state.setdefault(beside, next(iter(parts)))
    part = st.segmented_control("Beside it", parts, required=True, label_visibility="collapsed", key=beside)
    if conversation.path:
        parts[part or "Board"](project)


def show_project(project: Project) -> None:
    conversation = project.conversation
    around.show_header(conversation, project.standing, lambda: show_downloads(project))
    show_refusal()
    pending = project.pool.pending if project.standing != "running" else None
    beside = f"beside:{bool(project.delivery)}"
    talk, side = st.columns([5, 6], gap="medium")
    with talk:
        show_phases(project, beside)
        with st.container():
            show_decision(project, pending) if pending else show_standing(conversation)
        if conversation.settings.model.kind != "recorded":
            around.show_remark_field(conversation, disabled=bool(pending))
        around.show_replay_notice(conversation)
    with side:
        in_place(lambda: show_beside(project, beside))


if key := st.query_params.get("project"):
    show_project(open_project(home, key, visitor().name))
elif show_beginning(
    "Sprints",
    "Say what you need. A team of agents plans, writes, reviews and tests it, and you are the product owner.",
    [each for each in list_conversations(home) if each.is_project],
    "A team builds a flashcard program in two sprints.",
    lambda: go_to_project(actions.start_project(home, *example_project(home)).id),
):
    start_form(home)
