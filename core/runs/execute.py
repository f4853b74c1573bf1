"""Carrying out a run's jobs, in the worker or in a command's own process."""

from core.errors import InputError
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import Proposal
from core.runs import jobs
from core.runs.actions import approve, blocker, start_run
from core.runs.attempts import attempting
from core.runs.jobs import Job, JobProgress, Task
from core.runs.pipeline import propose
from core.runs.revisions import append
from core.runs.run import Run, open_run
from core.runs.settings import Settings, Setup
from core.runs.stages import Case, Stage
from core.runs.store import Store, open_store
from core.runs.supervisor import Supervisor
from core.runs.work import Work
from core.validate.settings import CheckSettings
from sandbox import SandboxError, choose_sandbox
from sandbox.interpreter import Interpreter


def run_unattended(home: Home, setup: Setup, settings: Settings, progress: Progress = UNWATCHED) -> Run:
    """Start a run and carry it, in this process, through every stage that approves itself."""
    refuse_a_hopeless_run(setup, settings)
    store = open_store(home)
    with store.transaction():  # So that no worker takes the first job.
        run = start_run(home, setup, settings)
        job = jobs.claim(store, run.id)
    try:
        execute(store, job, progress)
    except KeyboardInterrupt:
        jobs.cancel(store, run.id)
        raise
    return run.reloaded()


def refuse_a_hopeless_run(setup: Setup, settings: Settings) -> None:
    """Before anything is paid for, since nobody will be there to mend it."""
    if Stage.PATCHES in settings.auto and settings.model.kind == "none" and not setup.candidates:
        raise InputError("There is no model. Set OPENAI_API_KEY, or give --model, --answers or --candidate.")
    if Stage.ENVIRONMENT in settings.auto and settings.checks.enabled and not setup.example:
        refuse_hopeless_checks(settings.checks, "Give --sandbox local to run without isolation, or --no-tests.")


def refuse_hopeless_checks(checks: CheckSettings, way_out: str) -> None:
    if checks.image:
        return
    try:
        choose_sandbox(checks.sandbox)
    except SandboxError as error:
        raise InputError(f"{error} {way_out}") from error
    if checks.python:
        Interpreter.find(checks.python)


def execute(store: Store, job: Job | None, echo: Progress = UNWATCHED, supervisor: Supervisor | None = None) -> None:
    """One job, and then each that follows from a stage approving itself."""
    while job:
        job = _attempt(store, job, echo, supervisor)


def _attempt(store: Store, job: Job, echo: Progress, supervisor: Supervisor | None) -> Job | None:
    with attempting(store, job, supervisor.notice if supervisor else None):
        run = open_run(store.home, job.run).at(job.task.parent)
        proposal = propose(Work(run, job.task, JobProgress(store, job, echo), supervisor))
        return _deliver(store, job, proposal, supervised=supervisor is not None)
    return None


def _deliver(store: Store, job: Job, proposal: Proposal, *, supervised: bool) -> Job | None:
    """Store the proposal and, if the stage approves itself, take the next job, all in one step."""
    stage = job.task.stage
    with store.transaction():
        if not jobs.update(store, job, state="done", so_far=None):
            return None
        run = open_run(store.home, job.run)
        asked = run.ledger.exchanges(proposal.answers[-1:])
        append(
            *(store, job.run),
            parent=job.task.parent,
            stage=stage,
            kind="proposal",
            author="model" if asked else "tool",
            author_name=asked[0][0].model if asked else "",
            proposal=proposal,
            note=f"With the hint: {job.task.hint.splitlines()[0]}" if job.task.hint else "",
        )
        if isinstance(proposal, Case):
            store.rows("UPDATE runs SET title = ? WHERE id = ?", proposal.issue.title, job.run)
        run = run.reloaded()
        if not blocker(run, stage) and (supervised or _approves_itself(run, job.task)):
            approve(run, stage, "tool")
        return jobs.claim(store, job.run, supervised=supervised)


def _approves_itself(run: Run, task: Task) -> bool:
    """Also when there is nothing to decide: tests are off, or the person has approved just this before."""
    if run.path[-2:][0].stage == task.stage != Stage.ISSUE:
        return False  # What a person asked for again, that person wants to see.
    if task.stage in (Stage.ENVIRONMENT, Stage.REPRODUCTION):
        approvals = [each for each in run.revisions if each.stage == task.stage and each.kind == "approval"]
        if run.plan.kind == "off" or run.proposal(task.stage) in [
            run.at(each.id).proposal(task.stage) for each in approvals
        ]:
            return True
    return task.stage in run.settings.auto
