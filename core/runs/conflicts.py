"""When two people decide at once, the second is told, and their decision is kept aside until someone takes it."""

import time
from dataclasses import dataclass

from core.errors import InputError, PatchbayError
from core.records import Proposal
from core.runs.revisions import Revision, load_proposal
from core.runs.run import Run
from core.runs.stages import Stage
from core.store import revision_table
from core.store.database import transaction
from core.store.revision_table import RevisionKind, RevisionRow


@dataclass(frozen=True)
class PendingRevision:
    """A PendingRevision is a decision that has not been stored yet."""

    parent: int
    stage: Stage
    kind: RevisionKind
    proposal: Proposal
    note: str = ""


class Conflict(PatchbayError):
    """The person acted on a page that was out of date."""

    def __init__(self, message: str, decision: PendingRevision | None = None) -> None:
        super().__init__(message)
        self.decision = decision
        """The decision that was refused, for `keep_aside`."""


def conflict_with(winner: Revision, decision: PendingRevision | None) -> Conflict:
    """Explains that `winner` was stored first, and what has become of the person's own decision."""
    if decision is None:
        advice = "Look again, then repeat your choice."
    elif winner.kind == "approval" and decision.kind == "approval" and winner.parent == decision.parent:
        advice = "History has your approval too."
    else:
        advice = "Your decision is kept, and can be used instead."
    return Conflict(f"{winner.stage.label} was {winner.deed} since this page was drawn. {advice}", decision)


def keep_aside(run: Run, decision: PendingRevision) -> None:
    with transaction(run.home):
        row = RevisionRow(
            run=run.id,
            parent=decision.parent,
            stage=decision.stage,
            kind=decision.kind,
            author="person",
            author_name=run.person,
            time=time.time(),
            note=decision.note,
            proposal=revision_table.add_proposal(run.home, run.id, decision.proposal),
        )
        revision_table.keep_aside(run.home, row)


def kept_aside(run: Run) -> list[Revision]:
    """Returns the decisions that are kept aside. Their ids are their own, and not those of the run's revisions."""
    return [Revision.from_row(kept_id, row) for kept_id, row in revision_table.kept_aside(run.home, run.id).items()]


def open_conflicts(run: Run, stage: Stage) -> list[Revision]:
    """Returns the decisions that were kept aside since the stage was last decided, and that would change something."""
    current = run.revision(stage)
    if current is None:
        return []
    newer = [kept for kept in kept_aside(run) if kept.stage == stage and kept.time > current.time]
    if current.kind == "approval":
        return [kept for kept in newer if kept.kind != "approval"]
    return newer


def kept_decision(run: Run, kept_id: int) -> PendingRevision:
    kept = next((kept for kept in kept_aside(run) if kept.id == kept_id), None)
    if kept is None or kept.parent is None:
        raise InputError("No such decision is kept.")
    note = f"Took the decision of {kept.author_name or 'another tab'}. {kept.note}".strip()
    return PendingRevision(kept.parent, kept.stage, kept.kind, load_proposal(run.home, kept.stage, kept.proposal), note)
