"""The runtime holds the environment, the test runner and the shell in which the agents' commands run."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from core.agents.shell import Shell
from core.environments.build import prepare_environment, sandbox_for_plan
from core.environments.environment import Environment
from core.environments.plan import Plan
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin
from core.repo.paths import is_secret, is_test
from core.repo.snapshot import Snapshot
from core.validate.runner import Runner, open_runner
from core.validate.settings import CheckSettings
from core.validate.work_copies import work_folder
from sandbox import Sandbox


@dataclass
class AgentRuntime:
    """The runtime of one conversation builds and starts each of its parts only when a command first needs it."""

    home: Home
    origin: Origin
    checks: CheckSettings
    sandbox: Callable[[], Sandbox]
    given_plan: Plan | None = None
    protected: Collection[str] = ()
    """No rule can make these paths writable."""
    progress: Progress = UNWATCHED
    _exit_stack: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self._exit_stack.close()

    @cached_property
    def plan(self) -> Plan:
        return self.given_plan or self.checks.plan_for(self.origin.snapshot(self.home))

    @cached_property
    def _environment(self) -> Environment:
        """Builds the environment from the user's files and never the agents', because a build has the network."""
        sandbox = sandbox_for_plan(self.plan, self.sandbox)
        return prepare_environment(self.plan, self.origin, self.origin.snapshot(self.home), sandbox, self.progress)

    @cached_property
    def runner(self) -> Runner:
        """Returns the test runner. It has its own work copy, so that no leftover of a shell command affects a test."""
        runner = open_runner(self.home, self._environment, self.checks.limits, 1, progress=self.progress)
        return self._exit_stack.enter_context(runner)

    @cached_property
    def shell(self) -> Shell:
        folder = self._exit_stack.enter_context(work_folder(self.home))
        shell = Shell(folder, self._environment, self.checks.limits, self.progress)
        self._exit_stack.callback(shell.close)
        return shell


def without_secrets(snapshot: Snapshot) -> Snapshot:
    """Returns the snapshot without files that may hold secrets, because what a program prints reaches the model.

    Such files among the tests stay. They are fixtures, which the tests need.
    """
    secret_paths = [path for path in snapshot.entries if is_secret(path) and not is_test(path)]
    if not secret_paths:
        return snapshot
    return snapshot.with_files(dict.fromkeys(secret_paths, None))
