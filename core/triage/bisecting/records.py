"""These records say what a bisection is asked, which commits it has tried, and what it has found."""

from datetime import date
from typing import Literal

from core.environments.plan import Plan
from core.issue_examples.example import IssueExample
from core.records import Record
from core.repo.capture import Origin
from core.repo.lineage import Commit
from core.validate.settings import CheckSettings, Repro

StepResult = Literal["reproduces", "not_reproduced", "skipped"]
STEP_LABELS: dict[StepResult, str] = {
    "reproduces": "Reproduces",
    "not_reproduced": "Not reproduced",
    "skipped": "Skipped",
}
IN_A_BRANCH = "In the merged branch"
ChangeKind = Literal["introduced", "fixed"]


class BisectRequest(Record):
    """A BisectRequest names a history, and what shows the bug: a test, an example, or else the issue's own example."""

    origin: Origin
    """This is the newer end."""
    checks: CheckSettings
    example: IssueExample | None = None
    repro: Repro | None = None
    issue: str = ""
    """The versions, commits and dates in this text are tried first."""
    reported_on: date | None = None
    start: str = ""
    """This revision is the older end. Without one, the search goes back as far as it must."""
    plan: Plan | None = None
    """This is the plan of the newer end's environment."""


class BisectStep(Record):
    """A BisectStep holds what the example or the test did at one commit."""

    commit: Commit
    result: StepResult
    reason: str
    output: str = ""
    errors: tuple[str, ...] = ()
    """These are the kinds of error that it raised and that the issue does not report."""
    is_doubtful: bool = False
    """The example lacks the report, but in a way that would leave a single run unclear."""
    purpose: str = ""
    """This says why the commit was tried."""
    left: int = 0
    """The answer was one of this many commits before the step. It is 0 until there is a range."""

    @property
    def in_branch(self) -> bool:
        return self.purpose == IN_A_BRANCH


class Bisection(Record):
    """A Bisection holds the steps so far and, once it is finished, the commit or the reason why there is none."""

    steps: tuple[BisectStep, ...] = ()
    own_environments: bool = False
    """Each commit runs with its own dependencies, because the result has been seen to depend on them."""
    finished: bool = False
    kind: ChangeKind | None = None
    commit: Commit | None = None
    range: tuple[str, str] | None = None
    """These are the last commit before the change and the first one after it that gave clear results."""
    merge: Commit | None = None
    """This merge brought the commit's own branch. It is usually that of a pull request."""
    release: str = ""
    suspects: tuple[Commit, ...] = ()
    """Skipped commits hide which of these made the change. Of very many, these are the newest."""
    diff: bytes = b""
    summary: str = ""
    notes: tuple[str, ...] = ()

    def step_at(self, commit_id: str) -> BisectStep | None:
        return next((step for step in self.steps if step.commit.id == commit_id), None)

    @property
    def steps_before_and_after(self) -> tuple[BisectStep, BisectStep] | None:
        before, after = [self.step_at(commit_id) for commit_id in self.range or ("", "")]
        return (before, after) if before and after else None
