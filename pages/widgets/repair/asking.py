"""The model's part in a stage: asking it again, the limits of a recording, and what exactly was said."""

from functools import partial

import streamlit as st

from core.examples import REPLAY_NOTICE
from core.llm.model import Usage
from core.llm.settings import ModelKind
from core.records import Proposal
from core.runs import Stage, actions
from core.runs.history import left_recording_at
from core.runs.run import Run
from core.wording import count
from pages.widgets.common.navigation import settings_link
from pages.widgets.common.session import doing, submitting
from pages.widgets.common.text import notice, plain, write

MORE_PATCHES = 5


def ask_again_button(run: Run, stage: Stage) -> None:
    label = stage.definition.ask_again_label(run)
    if label is None:
        return
    if not stage.definition.asks_model:
        st.button(label, icon=":material/refresh:", on_click=doing(actions.ask_again, run, stage))
        return
    kind = run.settings.model.kind
    with st.popover(label, icon=":material/refresh:", key=f"again:{run.head}", on_change="rerun") as popover:
        if not popover.open:
            return
        if kind in ("none", "recorded"):
            write("This run has no model." if kind == "none" else "The recording holds no further answers.", "label")
            _offer_models(run, stage, "popover")
            return
        key, more = f"hint:{run.head}", None
        hint = st.text_area("Hint for the model (optional)", key=key, placeholder="What did it miss?", width=420)
        if items := stage.definition.counted_items:
            more = st.number_input(items, 1, 100, MORE_PATCHES) if kind == "endpoint" else 1
        if cost := actions.cost_of_asking_again(run, stage, hint, more):
            write(f"This takes {cost}.", "small")
        ask = submitting(partial(actions.ask_again, count=more), run, stage, key=key)
        st.button("Ask", type="primary", on_click=ask)


def show_recording_notices(run: Run, stage: Stage) -> None:
    if run.proposal(stage).answers and (changed := left_recording_at(run, stage)):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(
                "warning",
                f"The recording does not cover your change at {changed.label}. These answers were given without it.",
            )
            _offer_models(run, stage, "notice")
    elif run.settings.model.kind == "recorded" and run.proposal(stage).answers:
        write(REPLAY_NOTICE if run.setup.example else "The model's answers are replayed from a recording.", "small")


def _offer_models(run: Run, stage: Stage, place: str) -> None:
    paste: ModelKind = "paste"
    st.button(
        "Ask by copy and paste", key=f"paste:{place}", on_click=doing(actions.ask_another_model, run, stage, paste)
    )
    settings_link("Set up an endpoint", run=run.id)


def show_exchanges(run: Run, proposal: Proposal) -> None:
    if not proposal.answers:
        return
    exchanges = run.ledger.exchanges(proposal.answers)
    total = sum((answer.usage for _, answers in exchanges for answer in answers), Usage())
    label = f"Prompt and {count(len(proposal.answers), 'answer')}" + (f" · {total}" if total.tokens else "")
    with st.expander(plain(label), key=f"exchanges:{type(proposal).__name__}", on_change="rerun") as expander:
        if not expander.open:
            return
        pairs = [(request, answer) for request, answers in exchanges for answer in answers]
        chosen = (
            st.selectbox("Answer", range(len(pairs)), format_func=lambda index: f"Answer {index + 1}")
            if len(pairs) > 1
            else 0
        )
        request, answer = pairs[chosen]
        left, right = st.columns(2)
        with left:
            replayed = run.settings.model.kind == "recorded" and not answer.usage.tokens
            write(
                "The prompt that a live model would get"
                if replayed
                else f"To {request.model}, at temperature {request.temperature:g}",
                "small",
            )
            st.code(request.prompt, language=None, wrap_lines=True, height=420)
        with right:
            write(f"Sample {answer.sample}" + (f" · {answer.usage}" if answer.usage.tokens else ""), "small")
            st.code(answer.text or answer.error, language=None, wrap_lines=True, height=420)
