"""The tables `revisions`, `kept_aside` and `proposals` hold what was proposed and decided in repair runs.

A revision names its proposal by id, so that an approval can share the proposal that it approves.
"""

from typing import Literal, NamedTuple

from core.home import Home
from core.records import Proposal
from core.store import tree_table
from core.store.database import open_store, transaction

RevisionKind = Literal["proposal", "override", "approval"]
Author = Literal["model", "tool", "person"]


class RevisionRow(NamedTuple):
    run: str
    parent: int | None
    stage: str
    kind: RevisionKind
    author: Author
    author_name: str
    time: float
    note: str
    proposal: int


_COLUMNS = ", ".join(RevisionRow._fields)


def add_proposal(home: Home, run_id: str, proposal: Proposal) -> int:
    serialized = proposal.serialized()
    with transaction(home):
        tree_table.hold_for_run(home, run_id, serialized.trees)
        return open_store(home).insert("proposals", run=run_id, data=serialized.json)


def proposal_json(home: Home, proposal_id: int) -> str:
    return str(open_store(home).value("SELECT data FROM proposals WHERE id = ?", proposal_id))


def add(home: Home, revision: RevisionRow) -> int:
    return open_store(home).insert("revisions", **revision._asdict())


def of_run(home: Home, run_id: str) -> dict[int, RevisionRow]:
    """Returns the revisions of all branches by their ids, oldest first."""
    rows = open_store(home).rows(f"SELECT id, {_COLUMNS} FROM revisions WHERE run = ? ORDER BY id", run_id)
    return {revision_id: RevisionRow(*columns) for revision_id, *columns in rows}


def keep_aside(home: Home, decision: RevisionRow) -> None:
    open_store(home).insert("kept_aside", **decision._asdict())


def kept_aside(home: Home, run_id: str) -> dict[int, RevisionRow]:
    """Returns the decisions that lost a conflict, oldest first. Their ids are not those of revisions."""
    rows = open_store(home).rows(f"SELECT id, {_COLUMNS} FROM kept_aside WHERE run = ? ORDER BY id", run_id)
    return {kept_id: RevisionRow(*columns) for kept_id, *columns in rows}


def delete_kept_aside(home: Home, kept_id: int) -> None:
    open_store(home).rows("DELETE FROM kept_aside WHERE id = ?", kept_id)
