"""What stands around the steps of any conversation: its header, its prompts, its sandbox and its branches."""

from collections.abc import Callable

import streamlit as st

from core import PatchbayError
from core.agents import actions
from core.agents.conversation import Conversation, ConversationState
from core.agents.steps import Reply
from core.environments.build import sandbox_for_plan
from core.examples import REPLAY_NOTICE
from core.repo.diffs import size_in_words
from core.wording import count
from pages.widgets.agents.agent_forms import STANDINGS
from pages.widgets.agents.conversation import doing, submitting
from pages.widgets.common.code import show_text
from pages.widgets.common.navigation import settings_link
from pages.widgets.common.rows import Row, Tool, show_rows
from pages.widgets.common.sharing import more_menu
from pages.widgets.common.text import notice, write
from sandbox import SandboxError, choose_sandbox
from sandbox.protocol import limits_in_force


def show_header(conversation: Conversation, standing: ConversationState, tools: Callable[[], object]) -> None:
    spent = conversation.ledger.spent()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        write(conversation.title, "title")
        with st.container(horizontal=True, vertical_alignment="center", width="content", wrap=False):
            st.text(" · ".join([conversation.project, STANDINGS[standing][0], *[str(spent)] * bool(spent.tokens)]))
            tools()
            settings_link("Settings", conversation=conversation.id)
            more_menu(conversation)
            st.button("Others", icon=":material/list:", type="tertiary", on_click=st.query_params.clear)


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
        sandbox = sandbox_for_plan(plan, lambda: choose_sandbox(checks.sandbox))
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
        title = count(len(turns), "answer") + (f", {size_in_words(patch)}" if patch else ", no change")
        rows.append(
            Row(title, turns[-1].reply.text[:200] if turns else "", tools=[Tool("Return here", ("rewind", tip.id))])
        )
    handlers = {"rewind": lambda entry: doing(actions.rewind, conversation, entry)()}
    show_rows(
        "branches", rows, handlers, height=630, empty="A rewind loses nothing: what it leaves behind is listed here."
    )


def show_remark_field(conversation: Conversation, *, disabled: bool = False) -> None:
    st.chat_input(
        "Say something to the agents",
        key="remark",
        disabled=disabled,
        on_submit=submitting(actions.remark, conversation, "remark"),
    )


def show_replay_notice(conversation: Conversation) -> None:
    if conversation.settings.model.kind == "recorded":
        write(REPLAY_NOTICE if conversation.brief.example else "The answers are replayed from a recording.", "small")
