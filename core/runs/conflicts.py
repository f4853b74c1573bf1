"""When two people decide at once, the second is told, and their decision is kept aside until someone takes it."""

import time
from dataclasses import dataclass

from core.errors import InputError, PatchbayError
from core.records import Proposal
from core.runs.revisions import Kind, Revision, load_proposal
from core.runs.run import Run
from core.runs.stages import Stage


@dataclass(frozen=True)
class Decided:
    """A revision that is yet to be written."""

    parent: int
    stage: Stage
    kind: Kind
    proposal: Proposal
    note: str = ""


class Conflict(PatchbayError):
    """The decision was made on a view that is no longer current."""

    def __init__(self, message: str, decided: Decided | None = None) -> None:
        super().__init__(message)
        self.decided = decided


def conflict_with(first: Revision, decided: Decided | None) -> Conflict:
    way_on = "Your decision is kept, and can be used instead." if decided else "Look again, then repeat your choice."
    if decided and (first.parent, first.kind, decided.kind) == (decided.parent, "approval", "approval"):
        way_on = "History has your approval too."
    return Conflict(f"{first.stage.label} was {first.deed} since this page was drawn. {way_on}", decided)


def keep_aside(run: Run, decided: Decided) -> None:
    with run.store.transaction():
        run.store.insert(
            "kept_aside",
            run=run.id,
            parent=decided.parent,
            stage=decided.stage,
            kind=decided.kind,
            author="person",
            author_name=run.person,
            time=time.time(),
            note=decided.note,
            proposal=run.store.insert("proposals", run=run.id, data=decided.proposal.model_dump_json()),
        )


def kept_aside(run: Run) -> list[Revision]:
    """Their ids are not those of revisions."""
    rows = run.store.rows("SELECT * FROM kept_aside WHERE run = ? ORDER BY id", run.id)
    return [Revision(**{**row, "stage": Stage(row["stage"])}) for row in rows]


def decided_in(run: Run, kept: int) -> Decided:
    aside = next((each for each in kept_aside(run) if each.id == kept), None)
    if aside is None or aside.parent is None:
        raise InputError("No such decision is kept.")
    note = f"Took the decision of {aside.author_name or 'another tab'}. {aside.note}".strip()
    return Decided(aside.parent, aside.stage, aside.kind, load_proposal(run.store, aside.stage, aside.proposal), note)
