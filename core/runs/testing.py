"""The pipeline's last four stages, which run code, and keep what a person decided about it when the patches change."""

from collections.abc import Callable
from functools import partial

from core.environments.plan import Plan
from core.llm.model import ModelError
from core.progress import UNWATCHED
from core.records import Proposal
from core.runs.questions import questions_of
from core.runs.revisions import Revision
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.work import Work
from core.validate.commands import narrowed
from core.validate.decision import propose_decision, ranked_groups
from core.validate.feedback import suggest_outdated
from core.validate.reproduction import Reproductions, propose_reproductions, repro_in
from core.validate.runner import Runner
from core.validate.selection import nearest_files
from core.validate.settings import Repro
from core.validate.trials import Examination
from core.validate.verdicts import Depth, Trials


def environment_stage(run: Run, work: Work) -> Proposal:
    if not run.settings.checks.enabled:
        return Plan(kind="off")
    if own := [each for each in run.revisions if each.stage == Stage.ENVIRONMENT and each.kind == "override"]:
        return run.at(own[-1].id).plan  # A person's plan does not depend on the patches.
    return run.first_plan()


def reproduction_stage(run: Run, work: Work) -> Proposal:
    if run.plan.kind == "off":
        return Reproductions()
    before = run.revision(Stage.REPRODUCTION) or run.newest(Stage.REPRODUCTION)
    again = run.revision(Stage.REPRODUCTION) is not None
    work.in_sandbox(_nothing)  # Before tests are paid for that could not run.
    if before and not again and (run.at(before.id).plan, run.at(before.id).case) == (run.plan, run.case):
        return run.at(before.id).reproductions
    earlier = run.reproductions if again else Reproductions()
    given = work.task.test or (None if again else _own_test(run, before))
    try:
        tests = [given] if given else _sampled_tests(run, work)
    except ModelError as error:  # The patches are paid for, and can be tested without.
        return earlier.but(notes=[f"No reproduction test could be sampled. {error}"])
    if not tests:
        return earlier.but(notes=())
    work.progress.report("Running the reproduction tests on the unpatched code")
    return work.in_sandbox(
        partial(propose_reproductions, run.snapshot, run.case.issue, earlier=earlier, tests=tests, sampled=not given)
    )


def _nothing(runner: Runner) -> None:
    """To get this far, the environment has been built."""


def _sampled_tests(run: Run, work: Work) -> list[Repro]:
    replies = sorted(work.sampler.ask(questions_of(run, work))) if work.sampler else []
    return [repro_in(reply.answer) for reply in replies]


def _own_test(run: Run, before: Revision | None) -> Repro | None:
    chosen = run.at(before.id).reproductions.attempt if before else None
    return chosen.test if chosen and not chosen.sampled else run.setup.repro


def tests_stage(run: Run, work: Work) -> Proposal:
    if run.plan.kind == "off":
        return Trials()
    if work.task.about_tests == "suggest" and work.sampler:
        return suggest_outdated(run.case.issue, run.trials, work.sampler)
    return work.in_sandbox(
        partial(_complete, _examination(run, work, run.trials if work.task.about_tests == "go on" else None))
    )


def decision_stage(run: Run, work: Work) -> Proposal:
    if work.task.chosen is None:
        return propose_decision(run.patches, run.votes, run.trials)
    with work.runner() as runner:
        examination = _examination(run, work, run.trials)(runner)
        checked = [
            rank.group for rank in run.decision.ranking if rank.whole_suite or rank.candidate == work.task.chosen
        ]
        examination.deepen(Depth.WHOLE, checked)
    decision = propose_decision(run.patches, run.votes, examination.trials)
    late = [
        f"Group {rank.group} fails the whole suite, which the Tests stage had not run with it. {rank.verdict}"
        for rank in decision.ranking
        if rank.status == "failed" != run.trials.verdict(rank.group).status
    ]
    return decision.but(chosen=work.task.chosen, notes=[*late, *decision.notes])


def _examination(run: Run, work: Work, known: Trials | None) -> Callable[[Runner], Examination]:
    repro, before, command = run.reproductions.attempt, run.newest(Stage.TESTS), run.plan.command
    groups = {group.label: run.representative(group.label).patched(run.snapshot) for group in run.votes.kept}
    if run.settings.checks.nearest_only:
        files = {file for patched in groups.values() for file in nearest_files(run.snapshot, patched)}
        command = narrowed(run.snapshot, command, sorted(files))
    trials = known or Trials(
        command=command,
        repro_sampled=bool(repro and repro.sampled),
        # What the user excluded stays excluded.
        excluded=run.at(before.id).trials.excluded if before else run.settings.checks.excluded,
    )
    return partial(
        Examination,
        run.snapshot,
        groups,
        trials=trials,
        ranking=partial(ranked_groups, run.patches, run.votes),
        repro=repro.test if repro else None,
        likely_files=run.files.chosen,
        # The decision's page has no use for the trials' progress, and no type for it.
        progress=work.progress if work.task.stage == Stage.TESTS else UNWATCHED,
    )


def _complete(examination: Callable[[Runner], Examination], runner: Runner) -> Trials:
    return examination(runner).complete()
