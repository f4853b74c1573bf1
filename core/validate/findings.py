"""A finding says what the tests show of a patch. "Breaks nothing" and "fixes it" are different findings."""

from typing import Literal

Finding = Literal["invalid", "breaks", "does_not_fix", "untested", "fixes_with_changed_tests", "fixes", "unproven"]
Status = Literal["passed", "failed", "untested"]
"""A status says whether a patch is acceptable. It is coarser than a finding."""

FINDING_LABELS: dict[Finding, str] = {
    "fixes": "Fixes it",
    "fixes_with_changed_tests": "Fixes it, if you accept these changed tests",
    "unproven": "Breaks nothing; no test shows a fix",
    "untested": "Untested",
    "does_not_fix": "Does not fix it",
    "breaks": "Breaks tests",
    "invalid": "Invalid",
}
"""Every page, command and report uses these words."""

_RANKED_FINDINGS: tuple[Finding, ...] = ("fixes", "fixes_with_changed_tests", "unproven", "untested")


def finding_rank(finding: Finding) -> int:
    """Returns 0 for the best finding. All the failed ones share the last rank, and are told apart by their faults."""
    return _RANKED_FINDINGS.index(finding) if finding in _RANKED_FINDINGS else len(_RANKED_FINDINGS)


def status_of(finding: Finding) -> Status:
    if finding in ("fixes", "unproven"):
        return "passed"
    return "untested" if finding == "untested" else "failed"


def finding_from_status(status: Status) -> Finding:
    """Returns the most that a status alone shows. A decision that was stored without findings has only that."""
    findings: dict[Status, Finding] = {"passed": "unproven", "failed": "breaks", "untested": "untested"}
    return findings[status]
