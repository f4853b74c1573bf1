"""The whole pipeline: how each stage's proposal follows from the decisions before it."""

from collections.abc import Callable

from core.issues import read_issue
from core.llm.model import Usage
from core.llm.sampler import Question
from core.localize.elements import elements_questions, propose_elements
from core.localize.files import files_questions, propose_files
from core.localize.lines import lines_questions, propose_lines
from core.records import Proposal
from core.repair.candidates import Candidate, build
from core.repair.patches import Draw, Patches, distinct_windows, patches_questions, plan_draws, propose_patches
from core.repair.votes import propose_votes
from core.repo.capture import capture
from core.repo.outline import merge
from core.runs.jobs import Task
from core.runs.run import Run
from core.runs.stages import Case, Stage
from core.runs.work import Work
from core.validate.decision import propose_decision
from core.validate.trials import propose_trials
from core.validate.verdicts import Trials


def _issue(run: Run, work: Work) -> Proposal:
    return Case(issue=read_issue(run.setup.issue), origin=capture(run.home, run.setup.repository, work.progress))


def _files(run: Run, work: Work) -> Proposal:
    return propose_files(run.snapshot, run.case.issue, work.sampler, run.settings.sampling.top_files, work.task.hint)


def _elements(run: Run, work: Work) -> Proposal:
    return propose_elements(run.snapshot, run.case.issue, run.files.chosen, work.sampler, work.task.hint)


def _lines(run: Run, work: Work) -> Proposal:
    return propose_lines(
        *(run.snapshot, run.case.issue, run.elements.chosen, work.sampler),
        paths=run.files.chosen,
        samples=_location_samples(run, work),
        sets=run.settings.sampling.location_sets,
        hint=work.task.hint,
    )


def _patches(run: Run, work: Work) -> Proposal:
    context, first_time = run.settings.sampling.context_lines, run.revision(Stage.PATCHES) is None
    patches = Patches() if first_time else run.patches.but(notes=())
    if work.sampler:
        patches = propose_patches(
            *(run.snapshot, run.case.issue, _draws(run, work), work.sampler),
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


def _tests(run: Run, work: Work) -> Proposal:
    checks = run.settings.checks
    if not checks.enabled:
        return Trials()
    if before := run.newest(Stage.TESTS):  # What the user excluded stays excluded.
        checks = checks.but(excluded=run.at(before.id).trials.excluded)
    groups = {group.label: run.representative(group.label).patched(run.snapshot) for group in run.votes.kept}
    sandbox = work.runner.sandbox.name
    return propose_trials(run.snapshot, groups, checks, run.setup.repro, work.run_tests, sandbox, work.progress)


def _decision(run: Run, work: Work) -> Proposal:
    return propose_decision(run.patches, run.votes, run.trials)


PIPELINE: dict[Stage, tuple[str, Callable[[Run, Work], Proposal]]] = {
    Stage.ISSUE: ("Taking a snapshot of the repository", _issue),
    Stage.FILES: ("Ranking the files", _files),
    Stage.ELEMENTS: ("Reading the skeletons", _elements),
    Stage.LINES: ("Finding the lines to edit", _lines),
    Stage.PATCHES: ("Sampling patches", _patches),
    Stage.VOTES: ("Grouping equal patches", _votes),
    Stage.TESTS: ("Preparing the tests", _tests),
    Stage.DECISION: ("Ranking the groups", _decision),
}
ASK_THE_MODEL = (Stage.FILES, Stage.ELEMENTS, Stage.LINES, Stage.PATCHES)


def propose(work: Work) -> Proposal:
    doing, function = PIPELINE[work.task.stage]
    work.progress.report(doing)
    proposal = function(work.run, work)
    if work.task.stage in ASK_THE_MODEL and (sampler := work.sampler):
        return proposal.but(notes=(*proposal.notes, *sampler.notes), answers=(*proposal.answers, *sampler.used))
    return proposal


def estimate(run: Run, task: Task) -> Usage | None:
    """What a task would likely take of a paid model; None if it asks none."""
    if task.stage not in ASK_THE_MODEL or run.settings.model.kind != "endpoint":
        return None
    work = Work(run, task)
    return work.sampler.estimate(_questions(run, work)) if work.sampler else None


def _questions(run: Run, work: Work) -> list[Question]:
    snapshot, issue, sampling, hint = run.snapshot, run.case.issue, run.settings.sampling, work.task.hint
    match work.task.stage:
        case Stage.FILES:
            return files_questions(snapshot, issue, sampling.top_files, hint)
        case Stage.ELEMENTS:
            return elements_questions(snapshot, issue, run.files.chosen, hint)
        case Stage.LINES:
            return lines_questions(snapshot, issue, run.elements.chosen, _location_samples(run, work), hint)
        case _:
            return patches_questions(snapshot, issue, _draws(run, work), sampling.context_lines, hint)


def _location_samples(run: Run, work: Work) -> int:
    supply = work.sampler.model.supply("lines") if work.sampler else None
    return run.settings.sampling.location_samples if supply is None else supply


def _draws(run: Run, work: Work) -> list[Draw]:
    sampling, more = run.settings.sampling, work.task.more
    sets = distinct_windows(run.snapshot, run.locations.sets, sampling.context_lines)
    supply = work.sampler.model.supply("repair") if work.sampler else 0
    if supply is not None:
        # Such answers do not say which set they are for, so each gets all the locations.
        samples = supply if sampling.total is None or more else min(supply, sampling.total)
        everywhere = merge(span for spans in sets for span in spans)
        return [Draw(everywhere, samples, 0, "recorded" if run.settings.model.kind == "recorded" else "chat")]
    if more:
        return plan_draws(sets, more, 0, sampling.temperature)
    total = len(sets) * (sampling.greedy + sampling.samples) if sampling.total is None else sampling.total
    return plan_draws(sets, total, sampling.greedy, sampling.temperature)
