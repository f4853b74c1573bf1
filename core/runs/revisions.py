"""Nothing is overwritten: each proposal, override and approval is a revision that names its parent.

A run's revisions form a tree. The newest is its head, and the path to the head is its present state.
"""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, Protocol, TypeVar

from core.records import Proposal
from core.runs.stages import Stage
from core.runs.store import Store

Kind = Literal["proposal", "override", "approval"]
Author = Literal["model", "tool", "person"]


class _Node(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def parent(self) -> int | None: ...


N = TypeVar("N", bound=_Node)


@dataclass(frozen=True)
class Revision:
    id: int
    run: str
    parent: int | None
    stage: Stage
    kind: Kind
    author: Author
    author_name: str
    time: float
    note: str
    proposal: int
    """An approval shares its parent's."""

    @property
    def verb(self) -> str:
        return {"proposal": "proposed", "override": "changed", "approval": "approved"}[self.kind]

    @property
    def who(self) -> str:
        return self.author_name or {"model": "the model", "tool": "Patchbay", "person": "a person"}[self.author]

    @property
    def deed(self) -> str:
        return f"{self.verb} by {self.who}"


def revisions_of(store: Store, run: str) -> tuple[Revision, ...]:
    rows = store.rows("SELECT * FROM revisions WHERE run = ? ORDER BY id", run)
    return tuple(Revision(**{**row, "stage": Stage(row["stage"])}) for row in rows)


def append(
    store: Store,
    run: str,
    *,
    parent: int | None,
    stage: Stage,
    kind: Kind,
    author: Author,
    proposal: Proposal | int,
    note: str = "",
    author_name: str = "",
) -> int:
    with store.transaction():
        if isinstance(proposal, Proposal):
            proposal = store.insert("proposals", run=run, data=proposal.model_dump_json())
        return store.insert(
            "revisions",
            run=run,
            parent=parent,
            stage=stage,
            kind=kind,
            author=author,
            author_name=author_name,
            time=time.time(),
            note=note,
            proposal=proposal,
        )


def load_proposal(store: Store, stage: Stage, proposal: int) -> Proposal:
    """The id of one whose transaction is rolled back is given out again, so that must not be remembered."""
    return (_read if store.in_transaction else _remembered)(store, stage, proposal)


def _read(store: Store, stage: Stage, proposal: int) -> Proposal:
    data = store.rows("SELECT data FROM proposals WHERE id = ?", proposal)[0]["data"]
    return stage.proposal_type.model_validate_json(data)


_remembered = lru_cache(maxsize=256)(_read)


def path_to(head: int | None, nodes: Iterable[N]) -> list[N]:
    """From the root of a tree of revisions, or of a conversation's steps."""
    by_id, path = {node.id: node for node in nodes}, []
    while head is not None:
        path.append(by_id[head])
        head = by_id[head].parent
    return path[::-1]
