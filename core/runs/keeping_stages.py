"""An override usually makes every later stage stale. This one keeps the stages that do not depend on the change."""

from core.jobs import queue
from core.runs.actions import override
from core.runs.case import Case
from core.runs.revisions import add_revision
from core.runs.run import Run
from core.runs.stage_job import StageJob
from core.runs.stages import Stage
from core.store.database import transaction


def override_issue_keeping_stages(run: Run, case: Case, note: str) -> Run:
    """Overrides the Issue stage with a case that only the tests can tell from the old one.

    The revisions before the Tests stage are repeated on the new branch, with their proposals and authors. An unfinished
    job goes on there, and tests that have run are judged again.
    """
    with transaction(run.home):
        overridden = override(run, Stage.ISSUE, case, note)
        if run.state(Stage.ISSUE) != "approved":
            return overridden
        new_ids = _repeat_revisions(run, overridden)
        head = max(new_ids.values())
        job = run.stage_job
        if job and job.parent in new_ids:
            queue.enqueue(run.home, run.id, job.but(parent=new_ids[job.parent], head=head))
            if run.job and run.job.state in ("failed", "cancelled"):
                queue.cancel(run.home, run.id)  # Only a person resumes it, since that may cost money.
        elif run.revision(Stage.TESTS):
            queue.enqueue(run.home, run.id, StageJob(stage=Stage.TESTS, parent=head, head=head))
        return run.reloaded()


def _repeat_revisions(run: Run, overridden: Run) -> dict[int | None, int]:
    """Approves the new case, repeats the later revisions, and returns the new ids by the old."""
    new_case = overridden.path[-1]
    head = add_revision(
        run.home,
        run.id,
        parent=new_case.id,
        stage=Stage.ISSUE,
        kind="approval",
        author="person",
        author_name=run.person,
        proposal=new_case.proposal,
    )
    new_ids = {new_case.parent: head}
    for revision in run.path:
        if revision.stage != Stage.ISSUE and revision.stage in Stage.TESTS.earlier:
            head = add_revision(
                run.home,
                run.id,
                parent=head,
                stage=revision.stage,
                kind=revision.kind,
                author=revision.author,
                author_name=revision.author_name,
                proposal=revision.proposal,
                note=revision.note,
            )
            new_ids[revision.id] = head
    return new_ids
