"""What a sweep has found for each issue. A result is kept with the commit at which it was seen."""

import time
from typing import Literal

from core.home import Home
from core.records import Record
from core.store import inbox_result_table, inbox_table
from core.store.database import transaction
from core.store.inbox_table import IssueRow
from core.triage.bisecting.records import Bisection
from core.triage.sweeps.job import SweepJob
from core.validate.example_outcome import RESULT_LABELS, ExampleOutcome, ExampleResult

SHORT_COMMIT_LENGTH = 10
ResultGroup = Literal["reproduces", "fixed", "not_reproduced", "unclear", "no_example", "not_run"]
"""The inbox counts, filters and sorts by these. `fixed` is `not_reproduced` with a commit that fixed the bug."""
GROUP_LABELS: dict[ResultGroup, str] = {
    "reproduces": RESULT_LABELS["reproduces"],
    "fixed": "Fixed",
    "not_reproduced": RESULT_LABELS["not_reproduced"],
    "unclear": RESULT_LABELS["unclear"],
    "no_example": RESULT_LABELS["no_example"],
    "not_run": "Not run",
}


class FixSearch(Record):
    """A FixSearch says how the search for the commit that fixed a bug has ended."""

    summary: str
    commit: str = ""
    """This is empty if no single commit was found."""
    subject: str = ""
    release: str = ""
    notes: tuple[str, ...] = ()


class SweepResult(Record):
    """A SweepResult has all that the inbox's list shows. The script and its output are stored apart."""

    result: ExampleResult
    reason: str
    failing_place: str
    commit: str | None
    uncommitted: bool
    tree: str
    """This only tells whether the code is still the same, so the store need not keep the tree."""
    sweep: str
    time: float
    fix_search: FixSearch | None = None

    @property
    def group(self) -> ResultGroup:
        return "fixed" if self.fix_search and self.fix_search.commit else self.result

    @property
    def awaits_fix_search(self) -> bool:
        return self.result == "not_reproduced" and self.commit is not None and self.fix_search is None

    @property
    def seen_at(self) -> str:
        return code_name(self.commit, uncommitted=self.uncommitted)


def code_name(commit: str | None, *, uncommitted: bool) -> str:
    """Names a version of the code, for use after "at"."""
    if commit is None:
        return "a version that is not in git"
    short_id = commit[:SHORT_COMMIT_LENGTH]
    return f"{short_id} with uncommitted changes" if uncommitted else short_id


def all_results(home: Home) -> dict[int, SweepResult]:
    summaries = inbox_result_table.all_summaries(home)
    return {entry_id: SweepResult.model_validate_json(data) for entry_id, data in summaries.items()}


def result_of(home: Home, entry_id: int) -> SweepResult | None:
    data = inbox_result_table.summary_json(home, entry_id)
    return SweepResult.model_validate_json(data) if data else None


def stored_outcome(home: Home, entry_id: int) -> ExampleOutcome | None:
    data = inbox_result_table.outcome_json(home, entry_id)
    return ExampleOutcome.model_validate_json(data) if data else None


def stored_bisection(home: Home, entry_id: int) -> Bisection | None:
    data = inbox_result_table.bisection_json(home, entry_id)
    return Bisection.model_validate_json(data) if data else None


def keep_outcome(home: Home, job: SweepJob, row: IssueRow, outcome: ExampleOutcome) -> None:
    """Stores nothing if the issue was changed or deleted while its example ran."""
    result = SweepResult(
        result=outcome.result,
        reason=outcome.reason,
        failing_place=outcome.failing_place,
        commit=job.origin.commit,
        uncommitted=job.origin.uncommitted,
        tree=job.origin.tree,
        sweep=job.id,
        time=time.time(),
    )
    with transaction(home):
        if not inbox_table.has_same_text(home, row):
            return
        earlier = result_of(home, row.id)
        bisection_json = None
        if earlier and _has_fix_that_holds(earlier, result) and _example_is_same(home, row.id, outcome):
            result = result.but(fix_search=earlier.fix_search)
            bisection_json = inbox_result_table.bisection_json(home, row.id)
        inbox_result_table.put(
            home,
            row.id,
            summary_json=result.model_dump_json(),
            outcome_json=outcome.model_dump_json(),
            bisection_json=bisection_json,
        )


def keep_fix_search(home: Home, row: IssueRow, bisection: Bisection | None, ended: FixSearch | None) -> None:
    """Stores how far the search has come, or how it has ended."""
    with transaction(home):
        result = result_of(home, row.id)
        if result and inbox_table.has_same_text(home, row):
            inbox_result_table.set_bisection(
                home,
                row.id,
                summary_json=result.but(fix_search=ended).model_dump_json(),
                bisection_json=bisection.model_dump_json() if bisection else None,
            )


def _has_fix_that_holds(earlier: SweepResult, result: SweepResult) -> bool:
    """At another commit the fix is looked for anew, since that commit may lie on a branch without it."""
    return earlier.group == "fixed" and result.result == "not_reproduced" and earlier.commit == result.commit


def _example_is_same(home: Home, entry_id: int, outcome: ExampleOutcome) -> bool:
    earlier = stored_outcome(home, entry_id)
    return earlier is not None and earlier.example == outcome.example
