"""A repair run can have one bisection. These functions start it, show it, stop it, and drop it."""

from dataclasses import dataclass

from core.errors import InputError
from core.home import Home
from core.issues.issue import read_issue
from core.jobs import queue
from core.jobs.job import Job
from core.progress import UNWATCHED, Progress
from core.repo.capture import git_of
from core.runs.chosen_examples import current_example
from core.runs.deleting import delete_bisection
from core.runs.preparation import preparation_of
from core.runs.run import Run
from core.runs.settings import Setup
from core.store.bisection_table import subject_of_run
from core.store.database import transaction
from core.triage.bisecting.ends import capture_ends, line_to_search
from core.triage.bisecting.evidence import bug_commit_from
from core.triage.bisecting.job import BisectJob, bisect_here, stored_bisection
from core.triage.bisecting.records import Bisection, BisectRequest, ChangeKind
from core.validate.settings import CheckSettings

_KIND_BY_RESULT: dict[str, ChangeKind] = {"reproduces": "introduced", "not_reproduced": "fixed"}


@dataclass(frozen=True)
class RunBisection:
    """A RunBisection is a run's bisection as it stood at one moment."""

    job: Job
    request: BisectRequest
    bisection: Bisection


def bisection_of(run: Run) -> RunBisection | None:
    subject = subject_of_run(run.id)
    job = queue.latest_job(run.home, subject)
    if job is None:
        return None
    return RunBisection(job, job.payload(BisectJob).request, stored_bisection(run.home, subject))


def can_be_bisected(run: Run) -> bool:
    """A check's history may hold a stranger's commits, which must not be built with the network."""
    has_history = run.case.origin.commit is not None and not run.setup.imported
    return has_history and run.settings.checks.enabled and not run.setup.is_check


def kind_to_look_for(run: Run) -> ChangeKind | None:
    """Returns None until the run's example has given a clear result, in an environment that a person has approved."""
    try:
        preparation = preparation_of(run)
    except InputError:
        return None
    if not can_be_bisected(run) or not preparation.is_approved or preparation.outcome is None:
        return None
    return _KIND_BY_RESULT.get(preparation.outcome.result)


def is_of_another_example(run: Run, shown: RunBisection) -> bool:
    chosen = current_example(run)
    return chosen is None or chosen.example != shown.request.example


def start_bisection(run: Run, start: str = "") -> None:
    """Queues a bisection in the place of any earlier one. `start` is a revision at which the search starts."""
    run = run.reloaded()
    if kind_to_look_for(run) is None:
        raise InputError("Bisecting needs a git history, and a clear result of the example at this revision.")
    preparation = preparation_of(run)
    assert preparation.chosen
    request = BisectRequest(
        origin=run.case.origin,
        checks=run.settings.checks,
        example=preparation.chosen.example,
        issue=run.case.issue.text,
        start=start.strip(),
        plan=preparation.plan,
    )
    line_to_search(git_of(run.home, request.origin.repository), request)  # This refuses a wrong revision at once.
    with transaction(run.home):
        delete_bisection(run.home, run.id)
        queue.enqueue(run.home, subject_of_run(run.id), BisectJob(request=request))


def cancel_bisection(run: Run) -> None:
    queue.cancel(run.home, subject_of_run(run.id))


def resume_bisection(run: Run) -> None:
    """Goes on from the stored steps, with the run's present settings."""
    earlier = bisection_of(run)
    if earlier and not earlier.job.active:
        request = earlier.request.but(checks=run.settings.checks)
        queue.enqueue(run.home, earlier.job.subject, BisectJob(request=request))


def drop_bisection(run: Run) -> None:
    """Deletes the bisection, so that no further ranking takes its commit as evidence."""
    delete_bisection(run.home, run.id)


def bisect_for_setup(
    home: Home, setup: Setup, checks: CheckSettings, progress: Progress = UNWATCHED
) -> tuple[Setup, Bisection]:
    """Bisects in this process before a run starts. The returned setup has the commit that brought the bug, if any."""
    origin, _ = capture_ends(home, setup.repository, "", progress)
    request = BisectRequest(origin=origin, checks=checks, repro=setup.repro, issue=read_issue(setup.issue).text)
    _, bisection = bisect_here(home, request, progress)
    return setup.but(origin=origin, bug_commit=bug_commit_from(home, origin, bisection)), bisection
