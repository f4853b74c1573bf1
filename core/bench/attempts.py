"""A batch's run on one instance. Nothing here reads a `Solution`."""

from core.bench.batches import Batch, Item
from core.bench.predictions import keep_prediction, predictions_for
from core.bench.run_results import prediction_from
from core.errors import Cancelled, PatchbayError
from core.issues import is_issue_url
from core.repo.capture import Origin
from core.runs import actions, jobs
from core.runs.execute import execute
from core.runs.listing import TOUCHED
from core.runs.run import Run, open_run
from core.runs.settings import Setup
from core.runs.stages import Stage
from core.runs.supervisor import Supervisor

TAKEN_OVER = "A person has taken over."


def attempt(batch: Batch, item: Item, origin: Origin, supervisor: Supervisor) -> str:
    """Start the instance's run, or go on with it. Returns what there is to say of it."""
    dataset, store = batch.dataset, batch.dataset.store
    setup = _setup(batch, item.instance, origin)
    with store.transaction():  # So that no worker takes the job.
        if item.run and _is_touched(open_run(dataset.home, item.run)):
            return TAKEN_OVER
        run = (
            _resumed(batch, item.run, setup)
            if item.run
            else actions.start_run(dataset.home, setup, batch.settings.each, "batch")
        )
        batch.update_item(item.instance, run=run.id)
        job = jobs.claim(store, run.id, supervised=True)
    execute(store, job, supervisor=supervisor)
    if _is_touched(run := run.reloaded()):
        return TAKEN_OVER
    if run.job and run.job.state != "failed":
        raise Cancelled("Cancelled.")
    # Where only the environment fails, the votes stand in until it is mended.
    by_votes = run.job and jobs.log_of(store, run.job)
    if not run.job or by_votes:
        prediction = prediction_from(run)
        usage = batch.recording(item.instance).usage if run.settings.model.kind == "recorded" else prediction.usage
        keep_prediction(dataset, batch.name, "unattended", item.instance, prediction.but(usage=usage))
    if run.job:
        raise PatchbayError(run.job.message + " Its patch is chosen by votes alone." * bool(by_votes))
    return "" if run.patch else f"No patch: the run ended at {run.stage.label}."


def _setup(batch: Batch, instance: str, origin: Origin) -> Setup:
    dataset, checks = batch.dataset, batch.settings.each.checks
    problem, others = dataset.problem(instance), predictions_for(dataset, instance)
    return Setup(
        repository=origin.repository,
        # A bare address would be fetched, with the comments that tell the fix.
        issue=f"See {problem.statement}" if is_issue_url(problem.statement) else problem.statement,
        recording=batch.recording(instance).answers,
        candidates=[others[name].patch for name in batch.settings.candidates if name in others and others[name].patch],
        plan=dataset.workplace.plan(dataset.home, problem, origin, checks) if checks.enabled else None,
    )


def _resumed(batch: Batch, run_id: str, setup: Setup) -> Run:
    """With the caps and the environment as they are now."""
    run = actions.configure(open_run(batch.dataset.home, run_id), batch.settings.each)
    if run.job and setup.plan and run.revision(Stage.ENVIRONMENT) and run.plan != setup.plan:
        run = actions.override(run, Stage.ENVIRONMENT, setup.plan, "The batch's environment changed", "tool")
        return actions.approve(run, Stage.ENVIRONMENT, "tool")
    return actions.resume(run)


def _is_touched(run: Run) -> bool:
    return bool(run.store.rows(f"SELECT 1 FROM runs WHERE id = ? AND {TOUCHED}", run.id))
