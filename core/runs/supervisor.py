"""The seam between a run and a batch, which carries many runs out in a person's place."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from core.environments.build import prepare, sandbox_of
from core.environments.plan import Plan
from core.llm.budget import TotalBudget
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from core.validate.runner import Runner, open_runner
from core.validate.settings import CheckSettings
from core.validate.work_copies import clear_abandoned_work
from sandbox import choose_sandbox

T = TypeVar("T")


class Supervisor(Protocol):
    """Under one, every stage approves itself."""

    @property
    def budget(self) -> TotalBudget | None: ...

    def call(self, task: Callable[[], T]) -> T:
        """In another process, perhaps on another machine, which gets the snapshots that the task holds."""

    def notice(self, error: Exception) -> None:
        """Learn why a job has failed."""


def with_runner(snapshot: Snapshot, origin: Origin, plan: Plan, checks: CheckSettings, use: Callable[[Runner], T]) -> T:
    """A task for `Supervisor.call`. It needs no store."""
    clear_abandoned_work(snapshot.home)
    sandbox = sandbox_of(plan, lambda: choose_sandbox(checks.sandbox))
    environment = prepare(plan, origin, snapshot, sandbox)
    with open_runner(snapshot.home, environment, checks.limits, checks.parallel) as runner:
        return use(runner)
