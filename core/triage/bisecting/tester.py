"""A CommitTester runs commits for a bisection, and records a step for each."""

import time
from collections.abc import Callable
from functools import partial

from core.errors import InputError
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin, capture, git_of
from core.repo.lineage import Commit, lacks_files_of, read_commits
from core.triage.bisecting.environments import Environments
from core.triage.bisecting.records import Bisection, BisectRequest, BisectStep, StepResult
from core.triage.bisecting.trials import Trial, run_example_at, run_test_at, unless_another_failure
from core.triage.reproducing import OpenProject
from core.wording import count

OUTPUT_KEPT = 2000
MIN_RERUNS = 2
MAX_RERUNS = 5
RERUN_SECONDS = 4
"""A commit is run again `MIN_RERUNS` times, and up to `MAX_RERUNS` times for as long as that takes less than this."""
MIN_TEST_SECONDS = 300
SLOWDOWN_ALLOWED = 10
"""A test may hang at an old commit. It gets this many times as long as the first clear step took."""
_PARTIAL_CLONE = "This partial clone lacks the commit's files. Give the repository's URL, or a full clone."


class CommitTester:
    """`so_far` holds the steps. A commit that has one is not run again, which is how a bisection is resumed."""

    def __init__(
        self,
        home: Home,
        request: BisectRequest,
        environments: Environments,
        progress: Progress = UNWATCHED,
        earlier: Bisection | None = None,
        on_change: Callable[[Bisection], None] = lambda _: None,
    ) -> None:
        self.request = request
        self.so_far = earlier or Bisection()
        self.git = git_of(home, request.origin.repository)
        self._home = home
        self._environments = environments
        self._progress = progress
        self._on_change = on_change
        self._seconds_for_the_test: float | None = None
        self._origins: dict[str, Origin] = {}
        self._projects: dict[str, OpenProject | None] = {}

    def step(self, commit_id: str, purpose: str = "", left: int = 0) -> BisectStep:
        if known := self.so_far.step_at(commit_id):
            return known
        [commit] = read_commits(self.git, [commit_id])
        among = f", one of {count(left, 'commit')}" if left else ""
        self._progress.report(f"{purpose}: trying {commit.short} of {commit.day}{among}")
        started = time.monotonic()
        trial = self._run(commit, own_only=self.so_far.own_environments)
        if self._seconds_for_the_test is None and trial.result != "skipped":
            self._seconds_for_the_test = max(MIN_TEST_SECONDS, SLOWDOWN_ALLOWED * (time.monotonic() - started))
        step = BisectStep(
            commit=commit,
            result=trial.result,
            reason=trial.reason,
            output=trial.output[-OUTPUT_KEPT:],
            errors=trial.errors,
            is_doubtful=trial.is_doubtful,
            purpose=purpose,
            left=left,
        )
        self._change(steps=[*self.so_far.steps, step])
        return step

    def start_again_in_own_environments(self) -> None:
        self._projects.clear()
        self._change(steps=(), own_environments=True)

    def result_in_own_environment(self, commit: Commit) -> StepResult:
        return self._run(commit, own_only=True).result

    def result_of_the_snapshot(self) -> StepResult:
        """Runs the newer end as it was given, with any uncommitted changes. That is no step."""
        origin = self.request.origin
        trial, _ = self._environments.run(origin, None, partial(self._run_in, origin=origin), own_only=False)
        return trial.result

    def repeats_its_result(self, step: BisectStep) -> bool:
        """Runs a commit several more times, and tells whether its result stays the same."""
        self._progress.report(f"Confirming: running {step.commit.short} again")
        deadline = time.monotonic() + RERUN_SECONDS
        for attempt in range(1, MAX_RERUNS + 1):
            if self._run(step.commit, own_only=self.so_far.own_environments, attempt=attempt).result != step.result:
                return False
            if attempt >= MIN_RERUNS and time.monotonic() > deadline:
                break
        return True

    def depends_on_environment(self, first: BisectStep, second: BisectStep) -> bool:
        """Tells whether two confirmed results differ only between two environments, and not within either one."""
        if self._projects[first.commit.id] is self._projects[second.commit.id]:
            return False
        for step, other in ((first, second), (second, first)):
            project = self._projects[other.commit.id]
            if project and self._run_in(project, self._origins[step.commit.id]).result == step.result:
                return False
        return True

    def _change(self, **changes: object) -> None:
        self.so_far = self.so_far.but(**changes)
        self._on_change(self.so_far)

    def _run(self, commit: Commit, *, own_only: bool, attempt: int = 0) -> Trial:
        try:
            origin = self._snapshot_of(commit)
        except InputError as error:
            return Trial("skipped", str(error))
        run_in = partial(self._run_in, origin=origin, attempt=attempt)
        if attempt and (project := self._projects.get(commit.id)):
            return run_in(project)
        trial, self._projects[commit.id] = self._environments.run(origin, commit.day, run_in, own_only=own_only)
        return trial

    def _snapshot_of(self, commit: Commit) -> Origin:
        if commit.id not in self._origins:
            if lacks_files_of(self.git, commit.id):
                raise InputError(_PARTIAL_CLONE)
            repository = self.request.origin.repository.but(revision=commit.id)
            self._origins[commit.id] = capture(self._home, repository, self._progress)
        return self._origins[commit.id]

    def _run_in(self, project: OpenProject, origin: Origin, attempt: int = 0) -> Trial:
        request = self.request
        snapshot = origin.snapshot(self._home)
        if request.repro:
            trial = run_test_at(project, snapshot, request.repro, attempt, self._seconds_for_the_test)
        else:
            assert request.example
            trial = run_example_at(project, snapshot, request.example, attempt)
        if origin.commit == request.origin.commit:
            return trial
        return unless_another_failure(trial, self.so_far.steps, request.origin.commit)
