"""Where the agents' commands run. Nothing is built or started until one of them needs it."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from core.agents.shell import Shell
from core.environments.build import prepare, sandbox_of
from core.environments.environment import Environment
from core.environments.plan import Plan
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin
from core.validate.runner import Runner, open_runner
from core.validate.settings import CheckSettings
from core.validate.work_copies import work_folder
from sandbox import Sandbox


@dataclass
class Workshop:
    home: Home
    origin: Origin
    checks: CheckSettings
    sandbox: Callable[[], Sandbox]
    given_plan: Plan | None = None
    protected: Collection[str] = ()
    """Paths that no rule makes writable."""
    progress: Progress = UNWATCHED
    _opened: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self._opened.close()

    @cached_property
    def plan(self) -> Plan:
        return self.given_plan or self.checks.plan_for(self.origin.snapshot(self.home))

    @cached_property
    def _environment(self) -> Environment:
        """From the user's files, never the agents': a build has the network."""
        sandbox = sandbox_of(self.plan, self.sandbox)
        return prepare(self.plan, self.origin, self.origin.snapshot(self.home), sandbox, self.progress)

    @cached_property
    def runner(self) -> Runner:
        """Tests have a copy of their own, so that nothing which a shell command left behind can sway them."""
        runner = open_runner(self.home, self._environment, self.checks.limits, 1, progress=self.progress)
        return self._opened.enter_context(runner)

    @cached_property
    def shell(self) -> Shell:
        folder = self._opened.enter_context(work_folder(self.home))
        shell = Shell(folder, self._environment, self.checks.limits, self.progress)
        self._opened.callback(shell.close)
        return shell
