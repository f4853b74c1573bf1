"""A run's branches, how two of them differ, and whether a person has left the path of a recording."""

from dataclasses import dataclass

from core.runs.revisions import Revision, load_proposal
from core.runs.run import Run
from core.runs.stages import Stage


@dataclass(frozen=True)
class StageComparison:
    stage: Stage
    left: list[str] | None
    right: list[str] | None
    """None where that branch has not reached the stage."""


def branches(run: Run) -> list[Revision]:
    """The last revision of each branch, in the order in which they ended."""
    parents = {revision.parent for revision in run.revisions}
    return [revision for revision in run.revisions if revision.id not in parents]


def compare(left: Run, right: Run) -> list[StageComparison]:
    def summary(run: Run, stage: Stage) -> list[str] | None:
        return run.proposal(stage).summary() if run.revision(stage) else None

    return [StageComparison(stage, summary(left, stage), summary(right, stage)) for stage in Stage]


def left_recording_at(run: Run, stage: Stage) -> Stage | None:
    """The first earlier stage whose outcome is not the one that the replayed answers of `stage` were given."""
    if run.settings.model.kind != "recorded":
        return None
    for request, _ in run.ledger.exchanges(run.proposal(stage).answers[:1]):
        foreseen = (
            text for each in run.setup.recording if each.stage == request.stage for text in each.if_prompt_holds
        )
        if any(text in request.prompt for text in foreseen):
            return None
    for earlier in stage.earlier:
        if proposed := next((revision for revision in run.path if revision.stage == earlier), None):
            original = load_proposal(run.store, earlier, proposed.proposal)
            if set(original.summary()) != set(run.proposal(earlier).summary()):
                return earlier
    return None
