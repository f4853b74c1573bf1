"""What a bundle records, and how those records are cut loose from the machine that they were made on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import Field

from core.agents.conversation import Brief
from core.agents.steps import CommandResult, ConversationStep, Opening, ProcessStep, WorkCopyState
from core.environments.plan import Plan
from core.llm.model import Answer, Request
from core.records import Record
from core.repair.patches import Patches
from core.repo.capture import Origin, Repository
from core.runs.case import Case
from core.runs.settings import Sampling, Setup
from core.runs.stages import Stage
from core.store.revision_table import Author, RevisionKind

FORMAT = 1
MAX_RECORDS = 20_000
R = TypeVar("R", bound=Record)


class BundledNode(Record):
    id: int
    parent: int | None
    time: float = Field(ge=0, le=2**34)
    author_name: str = ""


class BundledRevision(BundledNode):
    stage: Stage
    kind: RevisionKind
    author: Author
    note: str
    proposal: int


class BundledStep(BundledNode):
    step: ConversationStep


class BundledRun(Record):
    setup: Setup
    sampling: Sampling
    revisions: tuple[BundledRevision, ...] = Field(min_length=1, max_length=MAX_RECORDS)
    proposals: dict[int, dict[str, Any]]


class BundledConversation(Record):
    brief: Brief
    rules: str
    steps: tuple[BundledStep, ...] = Field(min_length=1, max_length=MAX_RECORDS)


class Exchange(Record):
    key: str
    request: Request
    answers: tuple[Answer, ...]


class Contents(Record):
    """It holds no settings but the sampling: they could name programs, endpoints and a consent."""

    format: int = FORMAT
    title: str
    project: str
    work: BundledRun | BundledConversation
    trees: dict[str, bytes] = Field(max_length=5000)
    """For each tree that the records name, the patch that leads to it from the bundle's snapshot."""
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True)
class Relocation:
    """Used on the way out, so that no path leaves; and on the way in, so that none is believed."""

    location: str
    tree: Callable[[str], str]
    patched: Callable[[bytes], str | None] = lambda patch: None
    """A candidate's tree follows from its patch, so that what is tested is what is shown."""

    def __call__(self, record: R) -> R:
        changes: dict[str, object] = {}
        match record:
            case Repository():
                changes = {"location": self.location, "revision": ""}
            case Origin():
                changes = {"repository": self(record.repository), "tree": self.tree(record.tree)}
                changes |= {"commit": None, "uncommitted": False}
            case Setup() | Brief():
                changes = {
                    name: (each := getattr(record, name)) and self(each) for name in ("repository", "origin", "plan")
                }
                changes |= {"example": "", "handed_from": None}
            case Plan(kind="python"):
                changes = {"python": ""}
            case Case():
                changes = {"origin": self(record.origin)}
            case Patches():
                changes = {
                    "candidates": [
                        each.but(tree=self.patched(each.patch) if each.patch else None) for each in record.candidates
                    ]
                }
            case Opening():
                changes = {"origin": self(record.origin), "state": self(record.state)}
            case CommandResult(state=WorkCopyState() as state) | ProcessStep(state=WorkCopyState() as state):
                changes = {"state": self(state)}
            case WorkCopyState():
                commits = [each.but(tree=self.tree(each.tree), merged=None) for each in record.commits]
                changes = {"tree": self.tree(record.tree), "commits": commits}
        return record.but(**changes) if changes else record
