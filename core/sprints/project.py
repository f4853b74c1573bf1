"""A project as the store holds it: a conversation, read through the pool."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

from core.agents.conversation import Conversation, Standing, open_conversation
from core.agents.steps import Transcript
from core.errors import InputError
from core.home import Home
from core.repo.branch import Change
from core.sprints.pool import Pool
from core.sprints.process import standing
from core.sprints.records import Delivery, Terms, TestReport, Ticks
from core.sprints.requirements import single_requirements


@dataclass(frozen=True)
class Project:
    conversation: Conversation

    @cached_property
    def pool(self) -> Pool:
        terms = Terms.model_validate(self.conversation.brief.process)
        return Pool(self.conversation.home, terms, self.conversation.transcript)

    @property
    def standing(self) -> Standing:
        conversation = self.conversation
        if conversation.job:
            return conversation.standing
        return cast(Standing, standing(conversation.rules, self.pool) or "cancelled")

    @property
    def is_new(self) -> bool:
        """It has neither files nor commits to build on."""
        return not self.pool.start.entries and self.pool.transcript.opening.origin.commit is None

    @property
    def delivery(self) -> Delivery | None:
        return pending if isinstance(pending := self.pool.pending, Delivery) else None

    @property
    def changes(self) -> list[Change]:
        """One for each sprint, and one more for work that is not committed yet."""
        pool, commits = self.pool, self.pool.transcript.state.commits
        made = [(commit.tree, commit.message) for commit in commits]
        made += [(pool.snapshot.tree, f"Sprint {pool.sprint}, unfinished\n")] * (pool.snapshot != pool.sprint_start)
        return [
            Change(replace(pool.start, tree=before).diff(replace(pool.start, tree=after)), message)
            for (before, _), (after, message) in pairwise([(pool.start.tree, ""), *made])
        ]

    def pool_at(self, entry: int) -> Pool:
        """As it was just after that step."""
        steps = [each.step for each in self.conversation.path if each.id <= entry]
        return replace(self.pool, transcript=Transcript(steps))

    def as_zip(self) -> bytes:
        return self.pool.snapshot.git("archive", "--format=zip", self.pool.snapshot.tree)

    @property
    def requirements(self) -> list[str]:
        return single_requirements(self.conversation.brief.goal)

    @property
    def ticks(self) -> Ticks | None:
        """Since the delivery that stands."""
        since = [entry for entry in self.pool.places.values() if isinstance(entry, Delivery | Ticks)]
        return since[-1] if self.delivery and isinstance(since[-1], Ticks) else None

    @property
    def starts(self) -> bool:
        return bool((report := self.pool.latest(TestReport)) and report.starts)

    @property
    def executability(self) -> float | None:
        """The share of the requirements that the owner finds met, or 0 if the program does not start.

        None until the owner has ticked them off.
        """
        if not (self.starts and self.delivery):
            return 0
        return len(self.ticks.met) / len(self.requirements) if self.ticks else None

    def summary(self) -> dict[str, Any]:
        conversation, pool = self.conversation, self.pool
        job, ending = conversation.job, conversation.transcript.ending if conversation.path else None
        stopped = (job.message if job.state == "failed" else "Cancelled.") if job else ending.words if ending else ""
        return {
            "run": conversation.id,
            "ended": "error" if job else self.standing,
            "message": stopped,
            "sprints": len(pool.transcript.state.commits) if conversation.path else 0,
            "tasks": [mark.task.model_dump() | {"status": mark.status, "reason": mark.reason} for mark in pool.marks],
            "starts": self.starts,
            "instructions": self.delivery.instructions if self.delivery else None,
            "usage": conversation.ledger.spent().model_dump(),
        }


def open_project(home: Home, key: str, person: str = "") -> Project:
    if (conversation := open_conversation(home, key, person)).brief.process is None:
        raise InputError("This is a conversation, and not a project of sprints.")
    return Project(conversation)
