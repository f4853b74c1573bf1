"""These rules turn the evidence about one patch into its verdict: passed, failed or untested."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from core.wording import count, list_first_few

Status = Literal["passed", "failed", "untested"]


@dataclass(frozen=True)
class Verdict:
    """A Verdict holds a patch's status, and the reason for it as the user reads it."""

    status: Status
    reason: str
    faults: int = 0
    """This counts the tests that the patch breaks, and one more for each other thing that is wrong with it."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Evidence holds every fact on which one patch's verdict depends."""

    undefined_names: Sequence[str]
    changes_only_tests: bool
    problem: str
    """This says why a test run with the patch proves nothing: it crashed, for example, or passed a limit."""
    broken_tests: Sequence[str]
    """The tests that the user has excluded are not among these."""
    excluded_breaks: int
    """The patch breaks this many tests that the user has excluded."""
    fixed_tests: Sequence[str]
    tests_compared: int
    """This many tests pass without the patch and have been run with it."""
    fails_reproduction: bool
    fixes_reproduction: bool
    """The reproduction test fails without the patch and passes with it."""
    has_baseline: bool
    baseline_problem: str
    baseline_has_passing_tests: bool
    last_step: str
    ran_affected_tests: bool
    ran_whole_suite: bool


def decide_verdict(evidence: Evidence) -> Verdict:
    """Returns the verdict of the first rule that applies."""
    # Rule 1: any fault fails the patch, however few tests have run.
    faults = _find_faults(evidence)
    if faults:
        return Verdict("failed", " ".join(fault.reason for fault in faults), sum(fault.weight for fault in faults))

    # Rule 2: a patch of tests alone is never tested, because the original tests run in place of its own.
    if evidence.changes_only_tests:
        return Verdict("untested", "It changes only tests, and a patch is judged by the tests as they were.")

    # Rule 3: no patch passes a suite that does not run.
    if evidence.baseline_problem:
        reason = f"Even without a patch, the suite proves nothing: {evidence.baseline_problem}"
        if evidence.fixes_reproduction:
            reason += " It passes the reproduction test."
        return Verdict("untested", reason)

    # Rule 4: no patch passes before every test that it can affect has run.
    if not evidence.has_baseline or not evidence.ran_affected_tests:
        return Verdict("untested", f"So far it has been through the {evidence.last_step} only.")

    # Rule 5: no patch passes unless some test passes, with the patch or without it.
    reason = "; ".join(_reasons_to_pass(evidence))
    if not reason:
        return Verdict("untested", "No test passes, with the patch or without it.")

    # Rule 6: any other patch has passed.
    return Verdict("passed", f"{reason[0].upper()}{reason[1:]}.")


@dataclass(frozen=True)
class _Fault:
    reason: str
    weight: int = 1


def _find_faults(evidence: Evidence) -> list[_Fault]:
    faults = []
    if names := evidence.undefined_names:
        faults.append(_Fault(f"Uses the undefined name {list_first_few(names)}.", weight=len(names)))
    if evidence.problem:
        faults.append(_Fault(evidence.problem))
    if tests := evidence.broken_tests:
        faults.append(_Fault(f"Breaks {count(len(tests), 'test')}: {list_first_few(tests, 2)}.", weight=len(tests)))
    if evidence.fails_reproduction:
        faults.append(_Fault("Fails the reproduction test."))
    return faults


def _reasons_to_pass(evidence: Evidence) -> list[str]:
    """Returns the clauses that speak for a patch that has no fault."""
    reasons = []
    if evidence.tests_compared:
        reasons.append(_describe_unbroken_tests(evidence))
    elif evidence.baseline_has_passing_tests:
        reasons.append("no test runs the changed code")
    if evidence.fixed_tests:
        reasons.append(f"mends {count(len(evidence.fixed_tests), 'failing test')}")
    if evidence.fixes_reproduction:
        reasons.append("passes the reproduction test")
    return reasons


def _describe_unbroken_tests(evidence: Evidence) -> str:
    """Returns a clause such as "breaks none of the 12 tests that it can affect, but for 1 excluded"."""
    if evidence.tests_compared == 1:
        clause = "does not break the one test"
    else:
        clause = f"breaks none of the {evidence.tests_compared:,} tests"
    clause += " that passed before" if evidence.ran_whole_suite else " that it can affect"
    if evidence.excluded_breaks:
        clause += f", but for {evidence.excluded_breaks} excluded"
    return clause
