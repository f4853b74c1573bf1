"""Conversation: agents at work on a goal, the diff that grows from it, and the person's say in it."""

import streamlit as st

from core import Home, PatchbayError
from core.agents import actions, open_conversation
from core.agents.conversation import Conversation
from core.agents.listing import list_conversations
from core.agents.steps import Reply
from core.examples import REPLAY_NOTICE, example_conversation
from core.repo.diffs import read_diff, size
from core.trajectories.assessment import assess
from core.trajectories.own_conversations import conversation_as_atif, trajectory_of_conversation
from core.trajectories.reference import Labelled
from core.wording import count
from pages.widgets.agent_forms import STANDINGS, conversation_row, rules_dialog, start_form
from pages.widgets.branch import apply_dialog
from pages.widgets.code import show_text
from pages.widgets.conversation import doing, show_standing, show_steps, submitting
from pages.widgets.diff import show_diff
from pages.widgets.figures import download
from pages.widgets.navigation import go_to_conversation, page_file
from pages.widgets.rows import Row, Tool, show_rows
from pages.widgets.session import show_refusal
from pages.widgets.text import notice, write
from pages.widgets.timeline import show_summary, show_timeline
from sandbox import SandboxError, choose_sandbox
from sandbox.docker import Docker
from sandbox.protocol import limits_in_force

SHOWN = 100
HEIGHTS = {"approval": 470, "answer": 510, "waiting": 340, "failed": 330}
"""Of the steps, where more than a line stands below them."""
home = Home.default()


def show_start() -> None:
    listed = list_conversations(home)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Conversation")
        views = ["New", f"Earlier · {len(listed)}"]
        earlier = (
            listed
            and st.segmented_control("Show", views, default="New", required=True, label_visibility="collapsed") != "New"
        )
        st.button(
            "Try an example",
            icon=":material/play_arrow:",
            help="A developer and a reviewer add a feature. It needs no key: their answers are replayed.",
            on_click=lambda: go_to_conversation(actions.start_conversation(home, *example_conversation()).id),
        )
    write("Give agents a goal. They work on a copy, in the sandbox, under your rules.", "question")
    if earlier:
        show_rows(
            "conversations", [*map(conversation_row, listed[:SHOWN])], {"converse": go_to_conversation}, height=660
        )
    else:
        start_form(home)


def show_header(conversation: Conversation) -> None:
    spent, link = conversation.ledger.spent(), {"conversation": conversation.id}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        write(conversation.title, "title")
        with st.container(horizontal=True, vertical_alignment="center", width="content", wrap=False):
            st.text(
                " · ".join(
                    [conversation.project, STANDINGS[conversation.standing][0], *[str(spent)] * bool(spent.tokens)]
                )
            )
            # A dialog would close whenever a step arrives.
            running = conversation.standing == "running"
            if st.button(
                "Rules",
                icon=":material/gavel:",
                type="tertiary",
                disabled=running,
                help="Pause first." if running else None,
            ):
                rules_dialog(conversation)
            st.page_link(page_file("settings"), label="Settings", icon=":material/tune:", query_params=link)
            st.button("Others", icon=":material/list:", type="tertiary", on_click=st.query_params.clear)


def show_changes(conversation: Conversation) -> None:
    if (patch := conversation.patch) is None:
        return notice("info", "No file has changed.")
    with st.container(horizontal=True, vertical_alignment="center"):
        commits = conversation.transcript.state.commits
        changed = "+{} −{} in {}".format(*size(patch), count(len(read_diff(patch)), "file"))
        write(changed + f" · {count(len(commits), 'commit')}" * bool(commits), "label")
        download("Download the diff", f"patchbay-{conversation.id}.diff", lambda: patch)
        if not conversation.brief.example and st.button(
            "Apply to a new branch",
            icon=":material/fork_right:",
            size="small",
            disabled=conversation.standing == "running",
        ):
            message = "\n\n".join(commit.message for commit in commits) or conversation.title
            apply_dialog(conversation.transcript.opening.origin, patch, conversation.id, message)
    return show_diff("diff", conversation.start, patch, height=630)


def show_stages(conversation: Conversation) -> None:
    run = Labelled(trajectory_of_conversation(conversation))
    found = assess(run)
    show_summary("summary", run, found)
    place = show_timeline(conversation.id, run, found, height=540)
    for act in run.acts[place : place + 1]:
        write(f"Step {place + 1}. {act.why}", "small")
    download("Export as ATIF", f"{conversation.id}.json", lambda: conversation_as_atif(conversation))


def show_prompt(conversation: Conversation) -> None:
    replies = [step for step in conversation.transcript.steps if isinstance(step, Reply)]
    if not replies:
        return notice("info", "No model has answered yet.")
    names = [
        f"Answer {number}, of {reply.agent}" + f" · {reply.usage}" * bool(reply.usage.tokens)
        for number, reply in enumerate(replies, 1)
    ]
    place = st.selectbox(
        "Prompt of", range(len(names)), len(names) - 1, format_func=names.__getitem__, label_visibility="collapsed"
    )
    [(request, [answer])] = conversation.ledger.exchanges([replies[place].answer])
    calls = [f"{call.name} {call.arguments}" for call in answer.calls]
    st.code("\n".join([request.prompt, answer.text, *calls]), language=None, wrap_lines=True, height=620)
    return None


def show_sandbox(conversation: Conversation) -> None:
    checks = conversation.settings.checks
    try:
        plan = conversation.plan
        sandbox = Docker(plan.image) if plan.kind == "image" else choose_sandbox(checks.sandbox)
    except (PatchbayError, SandboxError) as error:
        return notice("warning", str(error))
    write(f"The sandbox: {sandbox.name}", "label")
    seconds = f"For run, build and lint, the rules allow {conversation.rules.limits.seconds:g} s."
    write(f"In force: {', '.join(limits_in_force(sandbox, checks.limits))}. {seconds}", "small")
    write("The environment and the test command", "label")
    show_text("plan", "\n".join(plan.summary()), height=300)
    return write(" ".join(plan.why), "small")


def show_branches(conversation: Conversation) -> None:
    rows = []
    for tip in reversed(conversation.left_branches):
        branch = conversation.at(tip.id)
        turns, patch = branch.transcript.turns, branch.patch
        title = count(len(turns), "answer") + (", +{} −{}".format(*size(patch)) if patch else ", no change")
        rows.append(
            Row(title, turns[-1].reply.text[:200] if turns else "", tools=[Tool("Return here", ("rewind", tip.id))])
        )
    handlers = {"rewind": lambda entry: doing(actions.rewind, conversation, entry)()}
    show_rows(
        "branches", rows, handlers, height=630, empty="A rewind loses nothing: what it leaves behind is listed here."
    )


def show_conversation(conversation: Conversation) -> None:
    show_header(conversation)
    show_refusal()
    talk, side = st.columns([6, 5], gap="medium")
    with talk:
        show_steps(conversation, height=HEIGHTS.get(conversation.standing, 590))
        with st.container():
            show_standing(conversation)
        st.chat_input(
            "Say something to the agents", key="remark", on_submit=submitting(actions.remark, conversation, "remark")
        )
        if conversation.settings.model.kind == "recorded":
            write(
                REPLAY_NOTICE if conversation.brief.example else "The answers are replayed from a recording.", "small"
            )
    with side:
        parts = {
            "Diff": show_changes,
            "Timeline": show_stages,
            "Prompts": show_prompt,
            "Sandbox": show_sandbox,
            "Branches": show_branches,
        }
        part = st.segmented_control(
            "Beside it", parts, default="Diff", required=True, label_visibility="collapsed", key="beside"
        )
        if conversation.path:
            parts[part](conversation)


if key := st.query_params.get("conversation"):
    show_conversation(open_conversation(home, key))
else:
    show_start()
