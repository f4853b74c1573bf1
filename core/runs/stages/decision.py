"""The stage Decision ranks the groups by their verdicts and votes, and chooses one patch."""

from collections.abc import Callable

from core.errors import InputError
from core.progress import UNWATCHED
from core.records import Record
from core.runs.actions import approve, override, repeat_stage
from core.runs.context import StageContext
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.stages.definition import StageDefinition
from core.runs.stages.tests import scheduler_factory
from core.store.database import transaction
from core.validate.decision import Decision, propose_decision
from core.validate.trial import Depth


class DecisionOptions(Record):
    chosen: int | None = None
    """The candidate that a person chose, which has yet to go through the whole suite."""


class DecisionStage(StageDefinition):
    label = "Decision"
    page = "decision"
    question = "Which patch do you take?"
    explanation = (
        "Patches are ranked by their verdict, and then by votes. Read the one that you take: the issue says what was "
        "wanted, and the tests check only a part of that."
    )
    activity = "Ranking the groups"
    proposal_type = Decision
    needs = (Stage.TESTS,)
    shows_verdicts = True
    offers_agents = True

    def propose(self, context: StageContext) -> Decision:
        run = context.run
        chosen = context.job.options_as(DecisionOptions).chosen
        if chosen is None:
            return propose_decision(run.patches, run.votes, run.trials)
        return _decide_after_whole_suite(context, chosen)


DEFINITION = DecisionStage()


def _decide_after_whole_suite(context: StageContext, chosen: int) -> Decision:
    run = context.run
    groups = [rank.group for rank in run.decision.ranking if rank.whole_suite or rank.candidate == chosen]
    with context.runner() as runner:
        # The scheduler reports partial trials, which this stage's page could not show.
        scheduler = scheduler_factory(run, run.trials, UNWATCHED)(runner)
        scheduler.run_step_for(Depth.WHOLE, groups)
    decision = propose_decision(run.patches, run.votes, scheduler.trials)
    late_failures = [
        f"Group {rank.group} fails the whole suite, which the Tests stage had not run with it. {rank.verdict}"
        for rank in decision.ranking
        if rank.status == "failed" and rank.finding != run.trials.verdict(rank.group).finding
    ]
    return decision.but(chosen=chosen, notes=[*late_failures, *decision.notes])


def choose_patch(run: Run, number: int) -> Run:
    """Chooses a candidate. If it has passed only the tests that it can affect, a job runs the whole suite on it."""
    if all(rank.candidate != number for rank in run.decision.ranking):
        raise InputError(f"Candidate #{number} stands for no group.")
    return _store_decision(run, run.decision.but(chosen=number), f"Chose candidate #{number}")


def change_tests_and_decide(run: Run, change: Callable[[Run], Run], chosen: int | None) -> Run:
    """Applies a change of the Tests stage, such as a review, and then decides again.

    If the change has started a job, the run is returned with that job, and `decide_again` is left to the caller.
    """
    with transaction(run.home):
        run = change(run)
        return run if run.job else decide_again(run, chosen)


def decide_again(run: Run, chosen: int | None) -> Run:
    """Approves the tests as they stand, and ranks the groups. The candidate `chosen` stays chosen, or else the best."""
    decision = propose_decision(run.patches, run.votes, run.trials)
    if any(rank.candidate == chosen for rank in decision.ranking):
        decision = decision.but(chosen=chosen)
    with transaction(run.home):
        return _store_decision(approve(run, Stage.TESTS), decision, "Ranked the patches again")


def _store_decision(run: Run, decision: Decision, note: str) -> Run:
    with transaction(run.home):
        run = override(run, Stage.DECISION, decision, note)
        rank = decision.chosen_rank
        if rank is None or rank.whole_suite or run.plan.kind == "off":
            return run
        if rank.status == "passed" or rank.finding == "fixes_with_changed_tests":
            return repeat_stage(run, Stage.DECISION, DecisionOptions(chosen=rank.candidate))
        return run
