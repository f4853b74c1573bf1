"""The example may end after a person has left the Issue page. This widget says so before the patches are paid for."""

from core.runs import Stage
from core.runs.preparation import known_outcome
from core.runs.preparation_jobs import example_job
from core.runs.run import Run
from core.validate.example_outcome import RESULT_LABELS
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.text import notice, write

_POLL_SECONDS = 1.0


def show_example_status(run: Run, stage: Stage) -> None:
    if stage == Stage.ISSUE or run.revision(Stage.PATCHES):
        return
    job = example_job(run)
    if job and job.active:
        # Only this line is redrawn when the job ends, so that no open dialog closes.
        show_fragment(lambda: _show_status(run, was_running=True), poll_seconds=_POLL_SECONDS)
    elif job:
        _show_status(run, was_running=False)


def _show_status(run: Run, *, was_running: bool) -> None:
    job = example_job(run)
    outcome = known_outcome(run)
    if job and job.active:
        write(f"In the background: {job.message or 'Waiting for the worker'}…", "small")
    elif job and job.state == "failed":
        notice("warning", "The work in the background has failed. The Issue page says why.", "Not prepared")
    elif outcome and outcome.result == "not_reproduced":
        text = "The issue's example does not show the bug at this revision. Look at Issue before you pay for patches."
        notice("warning", text, RESULT_LABELS[outcome.result])
    elif was_running:
        write(f"The issue's example: {RESULT_LABELS[outcome.result]}." if outcome else "The build has ended.", "small")
