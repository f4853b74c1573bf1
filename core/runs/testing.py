"""The pipeline's last four stages, which run code, and keep what a person decided about it when the patches change."""

from core.environments.plan import Plan, propose_plan
from core.llm.model import ModelError
from core.progress import UNWATCHED
from core.records import Proposal
from core.runs.questions import questions_of
from core.runs.revisions import Revision
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.work import Work
from core.validate.decision import propose_decision
from core.validate.feedback import suggest_outdated
from core.validate.reproduction import Reproductions, propose_reproductions, repro_in
from core.validate.runner import Runner
from core.validate.settings import Repro
from core.validate.trials import Examination
from core.validate.verdicts import Depth, Trials
from sandbox.protocol import limits_in_force


def environment_stage(run: Run, work: Work) -> Proposal:
    checks = run.settings.checks
    if not checks.enabled:
        return Plan(kind="off")
    if own := [each for each in run.revisions if each.stage == Stage.ENVIRONMENT and each.kind == "override"]:
        return run.at(own[-1].id).plan  # A person's plan does not depend on the patches.
    return propose_plan(run.snapshot, python=checks.python, image=checks.image, command=checks.command)


def reproduction_stage(run: Run, work: Work) -> Proposal:
    if run.plan.kind == "off":
        return Reproductions()
    before = run.revision(Stage.REPRODUCTION) or run.newest(Stage.REPRODUCTION)
    again = run.revision(Stage.REPRODUCTION) is not None
    with work.runner() as runner:
        if before and not again and (run.at(before.id).plan, run.at(before.id).case) == (run.plan, run.case):
            return run.at(before.id).reproductions
        earlier = run.reproductions if again else Reproductions()
        given = work.task.test or (None if again else _own_test(run, before))
        try:
            tests = [given] if given else _sampled_tests(run, work)
        except ModelError as error:  # The patches are paid for, and can be tested without.
            return earlier.but(notes=[f"No reproduction test could be sampled. {error}"])
        work.progress.report("Running the reproduction tests on the unpatched code")
        return propose_reproductions(run.snapshot, run.case.issue, runner, earlier, tests, sampled=not given)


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
    with work.runner() as runner:
        return _examination(run, work, runner, run.trials if work.task.about_tests == "go on" else None).complete()


def decision_stage(run: Run, work: Work) -> Proposal:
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
