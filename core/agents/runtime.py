"""The runtime holds the environment, the test runner and the shell in which the agents' commands run."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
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
from core.validate.work_folders import work_folder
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
    _packaging_tree: str | None = None
    _exit_stack: ExitStack = field(default_factory=ExitStack)

    def close(self) -> None:
        self._exit_stack.close()

    def use_packaging(self, tree: str | None) -> None:
        """Switches to the environment for packaging that a person has approved, or with None to the first one."""
        if tree == self._packaging_tree:
            return
        self.close()
        self._packaging_tree = tree
        for part in ("plan", "environment", "runner", "shell"):
            vars(self).pop(part, None)  # This is where `cached_property` keeps its value.

    @cached_property
    def plan(self) -> Plan:
        snapshot = self.origin.snapshot(self.home)
        plan = self.given_plan or self.checks.plan_for(snapshot, self.origin.repository)
        if self._packaging_tree is None:
            return plan
        return self.checks.plan_for_packaging(plan, replace(snapshot, tree=self._packaging_tree))

    @cached_property
    def environment(self) -> Environment:
        """Builds the environment. A build has the network, so it gets no file of the agents' that is not approved."""
        to_build = replace(self.origin.snapshot(self.home), tree=self._packaging_tree or self.origin.tree)
        sandbox = sandbox_for_plan(self.plan, self.sandbox)
        return prepare_environment(self.plan, self.origin, to_build, sandbox, self.progress)

    @cached_property
    def runner(self) -> Runner:
        """Returns the test runner. It has its own work copy, so that no leftover of a shell command affects a test."""
        runner = open_runner(self.home, self.environment, self.checks.limits, 1, progress=self.progress)
        return self._exit_stack.enter_context(runner)

    @cached_property
    def shell(self) -> Shell:
        folder = self._exit_stack.enter_context(work_folder(self.home))
        shell = Shell(folder, self.environment, self.checks.limits, self.progress)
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
