"""A benchmark's conversations. Each has an id that follows from what shapes it, so none is paid for twice."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from core.agents import actions
from core.agents.conversation import Brief, Conversation, open_conversation
from core.errors import PatchbayError
from core.home import Home
from core.llm.budget import TotalBudget
from core.runs import jobs
from core.runs.ledger import RunLedger
from core.runs.settings import Settings
from core.runs.store import open_store
from core.sprints.execute import converse_or_develop

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Unattended:
    home: Home
    settings: Settings
    _under_way: set[str] = field(default_factory=set)

    def ledger(self, *shape: object) -> RunLedger:
        model = self.settings.model
        shape += model.endpoint, model.name, model.tool_calls
        return RunLedger(open_store(self.home), hashlib.sha256(repr(shape).encode()).hexdigest()[:12])

    def each(self, work: Callable[[T], R], items: Sequence[T], workers: int) -> Iterator[R]:
        """In order. An error, or Ctrl-C, pauses the conversations that are under way."""
        with ThreadPoolExecutor(workers) as pool:
            try:
                yield from pool.map(work, items)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                for key in list(self._under_way):
                    jobs.cancel(open_store(self.home), key)

    def converse(self, key: str, brief: Brief, rules: str, total: TotalBudget | None, *, listed: bool) -> Conversation:
        """Starts it, or goes on with it. `total` holds instead of its own cap on cost."""
        store, settings = open_store(self.home), self.settings.but(model=self.settings.model.but(max_cost=10**9))
        with store.transaction():
            if not store.row("SELECT 1 FROM runs WHERE id = ?", key):
                actions.start_conversation(self.home, brief, settings, rules, attended=False, key=key, listed=listed)
            elif (before := open_conversation(self.home, key)).job:
                actions.go_on(actions.configure(before, settings))
            job = jobs.claim(store, key, supervised=True)
        self._under_way.add(key)
        converse_or_develop(store, job, total=total)
        self._under_way.discard(key)
        conversation = actions.configure(open_conversation(self.home, key), self.settings)
        if conversation.job:
            raise PatchbayError(f"{conversation.title}: {conversation.job.message} The same command goes on from here.")
        return conversation
