"""The repo tree stage, which runs code only if there is a failing test and the user has agreed to a plan."""

from core.environments.plan import Plan
from core.errors import Cancelled, PatchbayError
from core.localize.files import ask_for_files, propose_files
from core.records import Proposal
from core.runs.questions import questions_of
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.work import Work
from core.validate.settings import Repro
from core.validate.spectrum import measure_coverage
from sandbox import SandboxError


def files_stage(run: Run, work: Work) -> Proposal:
    earlier, sampling = run.files if run.revision(Stage.FILES) else None, run.settings.sampling
    coverage, notes = earlier.coverage if earlier else None, list[str]()
    unattended = Stage.ENVIRONMENT in run.settings.auto and run.settings.model.kind == "endpoint" and not earlier
    if (work.task.test or unattended) and (repro := work.task.test or failing_test(run)):
        try:
            work.progress.report("Running the failing test, to see which code it reaches")
            with work.runner(plan := plan_for(run)) as runner:
                coverage = measure_coverage(
                    run.snapshot, run.case.issue, run.plain_ranking, repro, runner, plan.command
                )
        except (PatchbayError, SandboxError) as error:
            if isinstance(error, Cancelled) or work.task.test:
                raise
            notes.append(f"The ranking does without the failing test. {error}")
    # What the model has said holds with the coverage too, and is not paid for again.
    kept = earlier if work.task.test else None
    by_model = kept.by_model if kept else ask_for_files(run.snapshot, questions_of(run, work), work.sampler)
    ranking = work.ranking(sampling.embeddings, coverage)
    files = propose_files(by_model, ranking, sampling.top_files, work.sampler, fuse=sampling.fuse)
    return files.but(coverage=coverage, notes=[*files.notes, *notes], answers=kept.answers if kept else ())


def failing_test(run: Run) -> Repro | None:
    """The one that was last chosen, on any branch; or else the one that the run was given."""
    newest = run.newest(Stage.REPRODUCTION)
    attempt = run.at(newest.id).reproductions.attempt if newest else None
    repro = attempt.test if attempt else run.setup.repro
    return repro if repro and not repro.runs_with and run.settings.checks.enabled else None


def plan_for(run: Run) -> Plan:
    newest = run.newest(Stage.ENVIRONMENT)
    if newest and (plan := run.at(newest.id).plan).kind != "off":
        return plan
    return run.first_plan()
