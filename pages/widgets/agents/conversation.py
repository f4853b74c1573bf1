"""A conversation as it goes on: what was said and done, and what it needs from the person."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec

import streamlit as st

from core.agents import actions, handover
from core.agents.conversation import Conversation
from core.agents.steps import CommandCall
from core.agents.text_form import call_as_text
from core.jobs.job import Job
from core.jobs.queue import build_log, latest_job
from core.runs import Stage
from core.worker.process import ensure_worker
from pages.widgets.common.code import show_output
from pages.widgets.common.job import POLL_SECONDS, ask_consent, show_paste
from pages.widgets.common.navigation import go, settings_link
from pages.widgets.common.refusals import with_typed
from pages.widgets.common.session import deciding
from pages.widgets.common.text import code_area, notice, plain, write
from pages.widgets.common.view import view

P = ParamSpec("P")
HEIGHTS = {"approval": 470, "answer": 510, "waiting": 340, "failed": 330}
"""Of the steps, where more than a line stands below them."""


def doing(
    action: Callable[Concatenate[Conversation, P], object],
    conversation: Conversation,
    *args: P.args,
    **kwargs: P.kwargs,
) -> Callable[[], None]:
    return deciding(lambda: action(conversation, *args, **kwargs))


def submitting(
    action: Callable[[Conversation, str], object], conversation: Conversation, key: str
) -> Callable[[], None]:
    return with_typed(key, lambda text: action(conversation, text))


def show_steps(conversation: Conversation, *, height: int) -> None:
    view(
        "conversation",
        "conversation",
        {"rewind": lambda entry: actions.rewind(conversation, entry)},
        height=height,
        scroll_to=conversation.head,
        entries=conversation.path,
        agents=[agent.name for agent in conversation.rules.agents],
        as_text=call_as_text,
        head=conversation.head,
        stops="Stops",
    )


def show_standing(conversation: Conversation) -> None:
    job = conversation.job
    if job and job.active:
        with st.container(horizontal=True, vertical_alignment="center"):
            _progress(conversation, job)
            st.button("Pause", icon=":material/pause:", on_click=doing(actions.pause, conversation))
    elif job and job.state == "waiting" and job.awaited:
        show_paste(job, job.awaited, lambda text: doing(actions.paste_answer, conversation, text)(), height=230)
    elif job and job.state == "failed":
        _failure(conversation, job)
    elif conversation.standing in ("approval", "answer") and (call := conversation.transcript.next_call):
        (_approval if conversation.standing == "approval" else _question)(conversation, call)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            _at_rest(conversation)


@st.fragment(run_every=POLL_SECONDS)
def _progress(conversation: Conversation, drawn: Job) -> None:
    ensure_worker(conversation.home)
    job = latest_job(conversation.home, conversation.id) or drawn
    if job.id != drawn.id or not job.active or conversation.has_moved_on():
        st.rerun()
    st.markdown(f":shimmer[{plain(job.message or 'Waiting for the worker')}…]")


def _failure(conversation: Conversation, job: Job) -> None:
    notice("error", job.message)
    if job.failure == "environment":
        show_output(build_log(conversation.home, job)[-20_000:], height=220, key="log")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again", type="primary", on_click=doing(actions.go_on, conversation))
        settings_link("Change its settings", conversation=conversation.id)
    ask_consent(job, doing(actions.consent_to_no_isolation, conversation))


def _approval(conversation: Conversation, call: CommandCall) -> None:
    key, given = f"call:{conversation.head}", call_as_text(call)

    def approve() -> None:
        text = st.session_state[key]
        doing(actions.approve, conversation, None if text == given else text)()

    with st.form(f"approval:{conversation.head}", enter_to_submit=False):
        write(f"{conversation.transcript.turns[-1].reply.agent} wants to do this. You can edit it first.", "label")
        code_area("Command", given, key=key, height=68 if "\n" not in given else 150)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Approve", type="primary", icon=":material/check:", on_click=approve)
            st.form_submit_button(
                "Deny", icon=":material/block:", on_click=submitting(actions.deny, conversation, f"why:{key}")
            )
            st.text_input("Why not", key=f"why:{key}", placeholder="Why not? (optional)", label_visibility="collapsed")


def _question(conversation: Conversation, call: CommandCall) -> None:
    key = f"reply:{conversation.head}"
    with st.form(f"question:{conversation.head}"):
        write(f"{conversation.transcript.turns[-1].reply.agent} asks: {next(iter(call.arguments.values()))}", "label")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text_input("Your answer", key=key, label_visibility="collapsed")
            st.form_submit_button("Answer", type="primary", on_click=submitting(actions.answer, conversation, key))


def _at_rest(conversation: Conversation) -> None:
    ending = None if conversation.job else conversation.transcript.ending
    if ending and ending.ended == "stop":
        notice("success", "The agents have stopped. A remark sets them to work again.", "Finished")
    else:
        notice(
            *(("warning", ending.words, "Ended") if ending else ("info", "Go on, or say something first.", "Paused"))
        )
        st.button("Go on", type="primary", icon=":material/play_arrow:", on_click=doing(actions.go_on, conversation))
    if (handed := conversation.brief.handed_from) and conversation.patch:
        if candidate := handover.returned_as(conversation):
            st.button(
                f"See it as candidate #{candidate.number}", type="primary", on_click=go, args=(Stage.PATCHES, handed[0])
            )
        else:
            st.button("Add the diff to the run", on_click=doing(handover.give_back, conversation))
