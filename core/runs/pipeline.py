"""The whole pipeline: how each stage's proposal follows from the decisions before it."""

from collections.abc import Callable

from core.environments.plan import Plan, propose_plan
from core.issues import read_issue
from core.llm.model import Usage
from core.llm.sampler import Question
from core.localize.elements import elements_questions, propose_elements
from core.localize.files import files_questions, propose_files
from core.localize.lines import lines_questions, propose_lines
from core.progress import UNWATCHED
from core.records import Proposal
from core.repair.candidates import Candidate, build
from core.repair.patches import (
    Draw,
    Patches,
    distinct_windows,
    patches_questions,
    plan_draws,
    propose_patches,
    windows_text,
)
from core.repair.votes import propose_votes
from core.repo.capture import capture
from core.repo.outline import merge
from core.runs.jobs import Task
from core.runs.revisions import Revision
from core.runs.run import Run
from core.runs.stages import Case, Stage
from core.runs.work import Work
from core.validate.decision import propose_decision
from core.validate.feedback import suggest_outdated
from core.validate.reproduction import Reproductions, propose_reproductions, repro_in, reproduction_questions
from core.validate.runner import Runner
from core.validate.settings import Repro
from core.validate.trials import Examination
from core.validate.verdicts import Depth, Trials
from sandbox.protocol import limits_in_force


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
        samples=_samples(work, "lines", run.settings.sampling.location_samples),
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


def _environment(run: Run, work: Work) -> Proposal:
    checks = run.settings.checks
    if not checks.enabled:
        return Plan(kind="off")
    if (before := run.newest(Stage.ENVIRONMENT)) and run.at(before.id).plan.kind != "off":
        return run.at(before.id).plan  # It does not depend on the patches.
    return propose_plan(run.snapshot, python=checks.python, image=checks.image, command=checks.command)


def _reproduction(run: Run, work: Work) -> Proposal:
    if run.plan.kind == "off":
        return Reproductions()
    before = run.revision(Stage.REPRODUCTION) or run.newest(Stage.REPRODUCTION)
    again = run.revision(Stage.REPRODUCTION) is not None
    with work.runner() as runner:
        if before and not again and (run.at(before.id).plan, run.at(before.id).case) == (run.plan, run.case):
            return run.at(before.id).reproductions
        earlier = run.reproductions if again else Reproductions()
        given = work.task.test or (None if again else _own_test(run, before))
        questions = _questions(run, work) if work.sampler and not given else []
        replies = sorted(work.sampler.ask(questions)) if work.sampler and questions else []
        tests = [given] if given else [repro_in(reply.answer) for reply in replies]
        work.progress.report("Running the reproduction tests on the unpatched code")
        return propose_reproductions(run.snapshot, run.case.issue, runner, earlier, tests, sampled=not given)


def _own_test(run: Run, before: Revision | None) -> Repro | None:
    chosen = run.at(before.id).reproductions.attempt if before else None
    return chosen.test if chosen and not chosen.sampled else run.setup.repro


def _tests(run: Run, work: Work) -> Proposal:
    if run.plan.kind == "off":
        return Trials()
    if work.task.about_tests == "suggest" and work.sampler:
        return suggest_outdated(run.case.issue, run.trials, work.sampler)
    with work.runner() as runner:
        return _examination(run, work, runner, run.trials if work.task.about_tests == "go on" else None).complete()


def _decision(run: Run, work: Work) -> Proposal:
    if work.task.chosen is None:
        return propose_decision(run.patches, run.votes, run.trials)
    with work.runner() as runner:
        examination = _examination(run, work, runner, run.trials)
        checked = [
            rank.group for rank in run.decision.ranking if rank.whole_suite or rank.candidate == work.task.chosen
        ]
        examination.deepen(Depth.WHOLE, checked)
    return propose_decision(run.patches, run.votes, examination.trials).but(chosen=work.task.chosen)


def _examination(run: Run, work: Work, runner: Runner, known: Trials | None) -> Examination:
    repro, sandbox, before = run.reproductions.attempt, runner.environment.sandbox, run.newest(Stage.TESTS)
    trials = known or Trials(
        command=run.plan.command,
        limits=(sandbox.name, *limits_in_force(sandbox, runner.limits)),
        repro_sampled=bool(repro and repro.sampled),
        # What the user excluded stays excluded.
        excluded=run.at(before.id).trials.excluded if before else run.settings.checks.excluded,
    )
    groups = {group.label: run.representative(group.label).patched(run.snapshot) for group in run.votes.kept}
    # The decision's page has no use for the trials' progress, and no type for it.
    progress = work.progress if work.task.stage == Stage.TESTS else UNWATCHED
    return Examination(
        run.snapshot, groups, runner, trials, run.ranking, repro.test if repro else None, run.files.chosen, progress
    )


PIPELINE: dict[Stage, tuple[str, Callable[[Run, Work], Proposal]]] = {
    Stage.ISSUE: ("Taking a snapshot of the repository", _issue),
    Stage.FILES: ("Ranking the files", _files),
    Stage.ELEMENTS: ("Reading the skeletons", _elements),
    Stage.LINES: ("Finding the lines to edit", _lines),
    Stage.PATCHES: ("Sampling patches", _patches),
    Stage.VOTES: ("Grouping equal patches", _votes),
    Stage.ENVIRONMENT: ("Reading how the project is installed", _environment),
    Stage.REPRODUCTION: ("Preparing the environment", _reproduction),
    Stage.TESTS: ("Preparing the tests", _tests),
    Stage.DECISION: ("Ranking the groups", _decision),
}
ASK_THE_MODEL = (Stage.FILES, Stage.ELEMENTS, Stage.LINES, Stage.PATCHES, Stage.REPRODUCTION)


def propose(work: Work) -> Proposal:
    doing, function = PIPELINE[work.task.stage]
    work.progress.report(doing)
    proposal = function(work.run, work)
    if (work.task.stage in ASK_THE_MODEL or work.task.about_tests == "suggest") and (sampler := work.sampler):
        return proposal.but(notes=(*proposal.notes, *sampler.notes), answers=(*proposal.answers, *sampler.used))
    return proposal


def estimate(run: Run, task: Task) -> Usage | None:
    """What a task would likely take of a paid model; None if it asks none."""
    if task.stage not in ASK_THE_MODEL or run.settings.model.kind != "endpoint":
        return None
    work = Work(run, task)
    questions = _questions(run, work)
    return work.sampler.estimate(questions) if work.sampler and questions else None


def _questions(run: Run, work: Work) -> list[Question]:
    snapshot, issue, sampling, hint = run.snapshot, run.case.issue, run.settings.sampling, work.task.hint
    match work.task.stage:
        case Stage.FILES:
            return files_questions(snapshot, issue, sampling.top_files, hint)
        case Stage.ELEMENTS:
            return elements_questions(snapshot, issue, run.files.chosen, hint)
        case Stage.LINES:
            return lines_questions(
                snapshot,
                issue,
                run.elements.chosen,
                _samples(work, "lines", run.settings.sampling.location_samples),
                hint,
            )
        case Stage.REPRODUCTION:
            samples = _samples(work, "reproduction", sampling.reproductions)
            code = windows_text(
                snapshot, merge(span for spans in run.locations.sets for span in spans), sampling.context_lines
            )
            asks = samples and run.plan.kind != "off" and (run.revision(Stage.REPRODUCTION) or not run.setup.repro)
            return reproduction_questions(issue, code, samples, hint) if asks else []
        case _:
            return patches_questions(snapshot, issue, _draws(run, work), sampling.context_lines, hint)


def _samples(work: Work, stage: str, setting: int) -> int:
    supply = work.sampler.model.supply(stage) if work.sampler else None
    return setting if supply is None or not setting else supply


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
