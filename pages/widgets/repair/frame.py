"""The frame around every stage: the steps, the state, Approve, Ask again, and the exact prompts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar, cast

import streamlit as st

from core.agents.handover import can_hand_over
from core.records import Proposal
from core.runs import Stage, actions
from core.runs.conflicts import open_conflicts
from core.runs.listing import other_waiting_runs
from core.runs.run import Run, StageState
from core.server import permissions
from core.teaching.guesses import awaits_guess
from pages.widgets.agents.agent_forms import hand_over_button
from pages.widgets.common.job import show_job
from pages.widgets.common.navigation import follow, go, page_file, settings_link
from pages.widgets.common.refusals import show_refusal
from pages.widgets.common.session import act, current_run, doing, in_place
from pages.widgets.common.sharing import more_menu
from pages.widgets.common.text import notice, write
from pages.widgets.common.view import Handlers
from pages.widgets.common.visitor import visitor
from pages.widgets.repair import teaching
from pages.widgets.repair.asking import ask_again_button, show_exchanges, show_recording_notices

P = TypeVar("P", bound=Proposal)
STATES: dict[StageState, tuple[str, str]] = {
    "empty": ("radio_button_unchecked", "Not reached"),
    "running": ("progress_activity", "Running"),
    "waiting": ("content_paste", "Waits for a pasted answer"),
    "failed": ("error", "Failed"),
    "cancelled": ("stop_circle", "Cancelled"),
    "proposed": ("pending", "Waits for you"),
    "approved": ("check_circle", "Approved"),
    "stale": ("history", "Stale"),
}


@dataclass(frozen=True)
class Shown(Generic[P]):
    run: Run
    """For a stale stage, the run as it was on that branch."""
    proposal: P
    editable: bool

    def edits(self, **handlers: Callable[..., object]) -> Handlers:
        return handlers if self.editable else {}


def stage_page(stage: Stage, body: Callable[[Shown[P]], None], save: Callable[[Run], Run] = lambda run: run) -> None:
    """`save` stores what the page's fields hold, before the stage is approved."""
    run = current_run()
    state = run.state(stage)
    if st.session_state.pop("following", False) and run.stage != stage:
        follow(run.stage, run.id)
        st.rerun()
    show_header(run)
    editable, guessing = state in ("proposed", "approved"), awaits_guess(run, stage)
    if guessing:
        teaching.show_lesson(run, stage, guessing=True)
        return (
            in_place(partial(teaching.show_guessing, run, stage))
            if editable
            else _explain_state(run, stage, state, run)
        )
    seen = run.at(stale.id) if state == "stale" and (stale := run.newest(stage)) else run
    so_far = actions.partial_proposal(run) if run.job_of(stage) else None
    proposal = so_far or (seen.proposal(stage) if seen.revision(stage) else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        write(stage.definition.question, "question")
        if can_hand_over(run, stage) and permissions.may_use_agents(visitor()):
            hand_over_button(run)
        if editable:
            _decide(run, stage, save)
    show_refusal()
    with st.container():
        if run.settings.teach:
            teaching.show_lesson(run, stage, guessing=False)
            teaching.show_comparison(run, stage)
        _show_kept_decisions(run, stage)
        _explain_state(run, stage, state, seen)
        for note in proposal.notes if proposal else ():
            notice("warning" if stage.definition.shows_verdicts else "info", note)
        if editable and stage.definition.asks_model:
            show_recording_notices(run, stage)
    if proposal:
        in_place(partial(body, Shown(seen, cast(P, proposal), editable)))
        in_place(partial(show_exchanges, run, proposal))
    return None


def show_header(run: Run) -> None:
    link = {"run": run.id}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        write(run.title, "title")
        with st.container(horizontal=True, vertical_alignment="center", width="content", wrap=False):
            st.text(_about(run))
            if run.settings.teach:
                teaching.switch(run, "Guess first", "guess_first")
            teaching.switch(run, "Teach", "teach")
            st.page_link(page_file("graph"), label="Graph", icon=":material/hub:", query_params=link)
            st.page_link(page_file("history"), label="History", icon=":material/account_tree:", query_params=link)
            settings_link("Settings", run=run.id)
            more_menu(run)
            if waiting := other_waiting_runs(run.home, run.id, permissions.visible_owner(visitor())):
                st.page_link(
                    page_file(waiting[0].stage),
                    label=f"Next ({len(waiting)})",
                    icon=":material/skip_next:",
                    help="Go to the next run that waits for you.",
                    query_params={"run": waiting[0].id},
                )
    with st.container(horizontal=True, key="steps", gap="xsmall"):
        for stage in run.stages:
            icon, words = STATES[run.state(stage)]
            label = stage.label + ("" if run.state(stage) in ("empty", "approved") else f" :small[· {words.lower()}]")
            st.page_link(page_file(stage), label=label, icon=f":material/{icon}:", query_params=link)


def _about(run: Run) -> str:
    spent = run.ledger.spent()
    return " · ".join([run.project, *([str(spent)] if spent.tokens else [])])


def _decide(run: Run, stage: Stage, save: Callable[[Run], Run]) -> None:
    ask_again_button(run, stage)
    # Without Ctrl or Alt, a shortcut is off while a field is typed in, so it cannot pass over unsaved text.
    following, onward = run.stage_after(stage), partial(st.button, type="primary", shortcut="Shift+A")
    if run.state(stage) == "approved":
        if following:
            onward("Continue", icon=":material/arrow_forward:", on_click=go, args=(following, run.id))
        return

    def approve() -> None:
        if act(lambda seen: actions.approve(save(seen), stage), run) and following:
            follow(following, run.id)

    blocker = stage.definition.blocker(run)
    cost = None if blocker else actions.cost_of_approving(run, stage)
    if blocker or cost:
        st.caption(blocker or f"Next stage: {cost}".replace("$", r"\$"), width="content")
    onward("Approve", icon=":material/check:", disabled=bool(blocker), on_click=approve)


def _show_kept_decisions(run: Run, stage: Stage) -> None:
    """Until the stage is decided anew, or for good in History."""
    for kept in open_conflicts(run, stage):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("warning", f"At the same time, it was {kept.deed}. {kept.note}", "Kept aside")
            take = doing(actions.take_kept_decision, run, kept.id)
            st.button("Use that instead", key=f"kept:{kept.id}", on_click=take)
    if run.setup.imported and stage.definition.shows_verdicts and run.revision(stage):
        write("This run was imported. Until you run its tests again, their verdicts are the exporter's word.", "small")


def _explain_state(run: Run, stage: Stage, state: StageState, seen: Run) -> None:
    if job := run.job_of(stage):
        show_job(run, job)
    elif state in ("empty", "stale"):
        if state == "stale":
            notice(
                "warning",
                f"This is from before an earlier stage changed. The run now stands at {run.stage.label}.",
                "Stale",
            )
        elif stage not in run.stages:
            notice("info", f"This run does not use the stage {stage.label}. It stands at {run.stage.label}.")
        else:
            notice("info", f"The run has not come this far. It stands at {run.stage.label}.")
        with st.container(horizontal=True):
            st.button(f"Go to {run.stage.label}", type="primary", on_click=go, args=(run.stage, run.id))
            if state == "stale" and seen.head:
                st.button("Return to this branch", on_click=doing(actions.return_to, run, seen.head))
