"""The whole pipeline: how each stage's proposal follows from the decisions before it."""

from collections.abc import Callable

from core.issues import read_issue
from core.localize.elements import propose_elements
from core.localize.lines import propose_lines
from core.localize.ranking import rank_files
from core.records import Proposal
from core.repair.candidates import Candidate, build
from core.repair.patches import Patches, propose_patches
from core.repair.votes import propose_votes
from core.repo.capture import capture
from core.runs.locating import files_stage
from core.runs.questions import ASK_THE_MODEL, draws_for, samples_for
from core.runs.run import Run
from core.runs.stages import Case, Stage
from core.runs.testing import decision_stage, environment_stage, reproduction_stage, tests_stage
from core.runs.work import Work


def _issue(run: Run, work: Work) -> Proposal:
    issue = read_issue(run.setup.issue)
    case = Case(issue=issue, origin=run.setup.origin or capture(run.home, run.setup.repository, work.progress))
    if work.supervisor is None:  # Or the page would wait for it, to estimate the cost.
        work.progress.report("Indexing the repository")
        rank_files(run.home, case.origin, case.issue, False, None)
    return case


def _elements(run: Run, work: Work) -> Proposal:
    return propose_elements(run.snapshot, run.case.issue, run.files, work.sampler, work.task.hint)


def _lines(run: Run, work: Work) -> Proposal:
    return propose_lines(
        *(run.snapshot, run.case.issue, run.elements.chosen, work.sampler),
        paths=run.files.chosen,
        samples=samples_for(work, "lines", run.settings.sampling.location_samples),
        sets=run.settings.sampling.location_sets,
        hint=work.task.hint,
    )


def _patches(run: Run, work: Work) -> Proposal:
    context, first_time = run.settings.sampling.context_lines, run.revision(Stage.PATCHES) is None
    patches = Patches() if first_time else run.patches.but(notes=())
    if work.sampler:
        patches = propose_patches(
            *(run.snapshot, run.case.issue, draws_for(run, work), work.sampler),
            context=context,
            earlier=patches,
            hint=work.task.hint,
            progress=work.progress,
        )
    for diff in run.setup.candidates if first_time else ():
        patches = patches.including(
            build(run.snapshot, Candidate(number=patches.next_number, origin="person", given=diff))
        )
    return patches


def _votes(run: Run, work: Work) -> Proposal:
    return propose_votes(run.snapshot, run.patches.candidates)


PIPELINE: dict[Stage, tuple[str, Callable[[Run, Work], Proposal]]] = {
    Stage.ISSUE: ("Taking a snapshot of the repository", _issue),
    Stage.FILES: ("Ranking the files", files_stage),
    Stage.ELEMENTS: ("Reading the skeletons", _elements),
    Stage.LINES: ("Finding the lines to edit", _lines),
    Stage.PATCHES: ("Sampling patches", _patches),
    Stage.VOTES: ("Grouping equal patches", _votes),
    Stage.ENVIRONMENT: ("Reading how the project is installed", environment_stage),
    Stage.REPRODUCTION: ("Preparing the environment", reproduction_stage),
    Stage.TESTS: ("Preparing the tests", tests_stage),
    Stage.DECISION: ("Ranking the groups", decision_stage),
}


def propose(work: Work) -> Proposal:
    doing, function = PIPELINE[work.task.stage]
    work.progress.report(doing)
    proposal = function(work.run, work)
    if (work.task.stage in ASK_THE_MODEL or work.task.about_tests == "suggest") and (sampler := work.sampler):
        return proposal.but(notes=(*proposal.notes, *sampler.notes), answers=(*proposal.answers, *sampler.used))
    return proposal
