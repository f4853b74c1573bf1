"""A stage whose job is unfinished: its progress, its failure, or the answer that it waits for."""

from collections.abc import Callable

import streamlit as st

from core.jobs.job import AwaitedAnswer, Job
from core.jobs.queue import build_log, latest_job
from core.runs import Stage, actions
from core.runs.run import Run
from core.runs.stage_job import StageJob
from core.server import permissions
from core.worker.process import ensure_worker
from pages.widgets.common.code import show_output
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.navigation import follow, page_file, settings_link
from pages.widgets.common.session import doing
from pages.widgets.common.text import notice, plain, write
from pages.widgets.common.visitor import visitor

POLL_SECONDS = 0.4


def show_job(run: Run, job: Job) -> None:
    if job.active:
        with st.container(horizontal=True, vertical_alignment="center"):
            show_fragment(lambda: _progress(run, job), poll_seconds=POLL_SECONDS)
            st.button("Cancel", icon=":material/stop:", on_click=doing(actions.cancel, run))
    elif job.state == "waiting" and job.awaited:
        show_paste(job, job.awaited, lambda text: doing(actions.paste_answer, run, text)())
        _ways_on(run, job)
    else:
        if job.state == "failed":
            notice("error", job.message)
            if job.failure == "environment":
                show_output(build_log(run.home, job)[-20_000:], height=440, key="log")
        else:
            notice("info", "The job was cancelled. Resuming it pays for nothing twice.")
        _ways_on(run, job)


def _progress(run: Run, drawn: Job) -> None:
    """Reads one row, and redraws the page only when there is more to show."""
    ensure_worker(run.home)
    job = latest_job(run.home, run.id) or drawn
    if (job.id, job.active, job.done) != (drawn.id, True, drawn.done):
        stage = job.payload(StageJob).stage
        if stage != run.stage:  # The stage approved itself.
            follow(stage, run.id)
        st.rerun()
    message = plain(f"{job.message or 'Waiting for the worker'}…")
    if job.total:
        st.progress(job.done / job.total, text=message)
    else:
        st.markdown(f":shimmer[{message}]")


def _ways_on(run: Run, job: Job) -> None:
    stage, link = run.stage, {"run": run.id}
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.state != "waiting":
            st.button(
                "Try again" if job.state == "failed" else "Resume", type="primary", on_click=doing(actions.resume, run)
            )
        if actions.proposal_without_the_job(run) and job.failure != "environment":
            st.button(
                "Go on without waiting" if job.state == "waiting" else "Go on with what is here",
                on_click=doing(actions.go_on_without_the_job, run),
            )
        if stage == Stage.ISSUE and permissions.may_bring_own_input(visitor()):
            st.page_link(
                page_file("new"), label="Change the input", icon=":material/edit:", query_params={"like": run.id}
            )
        elif job.failure == "environment":
            st.page_link(
                page_file(Stage.ENVIRONMENT), label="Change the plan", icon=":material/edit:", query_params=link
            )
        else:
            settings_link("Change this run's settings", run=run.id)
    ask_consent(job, doing(actions.consent_to_no_isolation, run))


def ask_consent(job: Job, consent: Callable[[], None]) -> None:
    if job.failure == "no_isolation":
        agreed = st.checkbox("I accept that the repository's and the model's code will run with my own rights")
        st.button("Run without isolation", disabled=not agreed, on_click=consent)


def show_paste(job: Job, awaited: AwaitedAnswer, use: Callable[[str], None], *, height: int = 470) -> None:
    if job.message:
        notice("info", job.message)
    prompt, answer = st.columns(2)
    with prompt:
        write("1. Copy this prompt into any chat window", "label")
        st.code(awaited.request.prompt, language=None, wrap_lines=True, height=height)
    with answer, st.form(f"paste:{job.id}", border=False):
        write("2. Paste its whole answer here", "label")
        key = f"answer:{job.id}"
        st.text_area("Answer", key=key, height=height - 55, label_visibility="collapsed")
        st.form_submit_button("Use this answer", type="primary", on_click=lambda: use(st.session_state[key]))
