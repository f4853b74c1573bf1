"""This module runs the example or the test on one commit, and says whether the bug is there.

An old commit can fail in many ways that are not the bug. Each of those must become a skip.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.issue_examples.example import IssueExample
from core.repo.snapshot import Snapshot
from core.triage.bisecting.records import BisectStep, StepResult
from core.triage.reproducing import OpenProject
from core.validate.example_outcome import REPORT_IS_ABSENT, StatementOutcome
from core.validate.observations import Observation
from core.validate.reports import DOES_NOT_COMPILE, WHOLE_COMMAND, Report
from core.validate.repro_runs import placed_in_suite, repro_path, run_repro
from core.validate.runner import RunnerRequest
from core.validate.settings import Repro
from core.wording import on_one_line

MISSING_NAME = "a missing name or parameter"
"""This kind of error is what a call gives at a commit from before its feature."""
FAILED_CHECK = "a failed check"
SKIP_STATUS = 125
"""A script exits with this to have a commit skipped, as under `git bisect run`."""
_CHECK_ERRORS = ("AssertionError", "Failed")
_FAULTS_OF_A_REMARK = ("NameError", "ReferenceError", "ModuleNotFoundError")
_LOADING_ERRORS = ("ImportError", "ModuleNotFoundError", "SyntaxError", "IndentationError", "TabError")
_NAME_IS_MISSING = re.compile(
    r"""AttributeError:[ ](?!'(NoneType|int|float|str|bytes|bool|list|tuple|dict|set)')
      | (Name|Reference|Import|ModuleNotFound)Error:
      | TypeError:.*(unexpected[ ]keyword|positional[ ]argument|takes[ ]no[ ]|is[ ]not[ ]a[ ](function|constructor))
      | unrecognized[ ]arguments | invalid[ ]choice | [Nn]o[ ]such[ ](option|command)
      | [Uu]nknown[ ](option|command|flag)
    """,
    re.X,
)
_CANNOT_LOAD = re.compile(
    r"""^[ ]+(from[ ]\S+[ ])?import[ ].*\n([ ~^]+\n)?[ ]+File[ ]"    # A traceback passes through an import.
      | ^[ ]+File[ ]"<.*<module>\n[ ]+File[ ]"[^<].*<module>$        # `python -c` does not show that line.
      | ^>[ ]+(from[ ]\S+[ ])?import[ ]                              # pytest marks it.
      | ^\S+:[ ]No[ ]module[ ]named[ ] | can't[ ]open[ ]file | Cannot[ ]find[ ](module|package)
    """,
    re.X | re.M,
)
_ERROR_LINE = re.compile(r"^(?:E +)?(?:\w+\.)*(\w*(?:Error|Exception))\b(?::| \[|$)", re.M)
_FRAME = re.compile(r'^ +File "(?:\./)?([^"\n]+)", line \d+|^([^\s:]+):\d+: \w+$', re.M)
"""This finds the file of a frame, in Python's traceback or in pytest's."""


@dataclass(frozen=True)
class Trial:
    """A Trial is one run of the example or the test."""

    result: StepResult
    reason: str
    output: str = ""
    errors: tuple[str, ...] = ()
    may_lack_packages: bool = False
    """Another environment might let it run."""
    is_doubtful: bool = False


def run_example_at(project: OpenProject, snapshot: Snapshot, example: IssueExample, attempt: int) -> Trial:
    outcome = project.reproduce(example, snapshot, attempt)
    failures = [statement.observation for statement in outcome.statements if _raises_unreported_error(statement)]
    # A guessed example may lack the report at every commit. No commit is named unless it gives the report at some.
    if outcome.result == "reproduces" or outcome.lacks_the_report:
        # A side remark that lacks a name or a package of its own fails at every commit.
        telling = [seen for seen in failures if seen.raised_at or not seen.raised.startswith(_FAULTS_OF_A_REMARK)]
        if outcome.result == "reproduces":
            return Trial("reproduces", outcome.reason, outcome.output, _kinds_of(telling))
        is_doubtful = outcome.result == "unclear"
        return Trial("not_reproduced", REPORT_IS_ABSENT, outcome.output, _kinds_of(telling), is_doubtful=is_doubtful)
    errors = _kinds_of(failures)
    fails_in_another_way = any(error != MISSING_NAME for error in errors)
    may_lack_packages = fails_in_another_way or not (outcome.ran_properly or errors)
    reason = outcome.reason
    if failures:  # The later errors usually follow from the first.
        reason = f"“{on_one_line(failures[0].input, 80)}” raises {on_one_line(failures[0].raised, 200).rstrip('.')}."
    return Trial("skipped", reason, outcome.output, errors, may_lack_packages)


def _raises_unreported_error(statement: StatementOutcome) -> bool:
    name = statement.observation.raised.partition(":")[0]
    return bool(name) and name not in _CHECK_ERRORS and not statement.shows_reported and not statement.meets_expected


def _kinds_of(failures: list[Observation]) -> tuple[str, ...]:
    kinds = set()
    for failure in failures:
        is_missing_name = not failure.raised_at and _NAME_IS_MISSING.match(failure.raised)
        kinds.add(MISSING_NAME if is_missing_name else failure.raised.partition(":")[0])
    return tuple(sorted(kinds))


def run_test_at(project: OpenProject, snapshot: Snapshot, repro: Repro, attempt: int, seconds: float | None) -> Trial:
    command = project.plan.command
    placed = placed_in_suite(snapshot, repro, command, near=())
    report = run_repro(
        project.runner, snapshot, placed, RunnerRequest(command=command, attempt=attempt, seconds=seconds)
    )
    output = report.explanation
    if report.failing == [WHOLE_COMMAND] and report.exit_code == SKIP_STATUS:
        return Trial("skipped", f"The script exits with {SKIP_STATUS}, which asks for a skip.", output)
    if any(_could_not_load(report, test, placed) for test in report.failing):
        return Trial("skipped", "The test cannot be compiled or imported.", output, may_lack_packages=True)
    if report.problem:
        return Trial("skipped", report.problem, output, may_lack_packages=True)
    if not report.failing and len(report.passed) < len(report.outcomes):
        return Trial("skipped", "The test skips itself.", output)
    if not report.failing:
        return Trial("not_reproduced", "The test passes.", output)
    own_path = repro_path(snapshot, placed)
    errors = sorted({_kind_of_failure(report, test, snapshot, own_path) for test in report.failing})
    return Trial("reproduces", f"The test fails with {' and '.join(errors)}.", output, tuple(errors))


def _could_not_load(report: Report, test: str, repro: Repro) -> bool:
    detail = report.details.get(test, "")
    if test == repro.suite_path or detail.startswith(DOES_NOT_COMPILE):
        return True
    if repro.is_python and not report.raised.get(test):
        return True
    return _class_raised(report, test) in _LOADING_ERRORS or _CANNOT_LOAD.search(detail) is not None


def _class_raised(report: Report, test: str) -> str:
    """Only Python's test runners say what was raised. For a script, it is the last error in the output."""
    printed = _ERROR_LINE.findall(report.details.get(test, ""))
    return report.raised.get(test) or (printed[-1] if printed else "")


def _kind_of_failure(report: Report, test: str, snapshot: Snapshot, own_path: str) -> str:
    name = _class_raised(report, test)
    if name in _CHECK_ERRORS:
        return FAILED_CHECK
    detail = report.details.get(test, "")
    files = [in_traceback or in_pytest for in_traceback, in_pytest in _FRAME.findall(detail)]
    is_raised_in_the_project = bool(files) and files[-1] != own_path and files[-1] in snapshot.entries
    if _NAME_IS_MISSING.search(detail) and not is_raised_in_the_project:
        return MISSING_NAME
    return name or FAILED_CHECK


def unless_another_failure(trial: Trial, steps: Sequence[BisectStep], newer_end: str | None) -> Trial:
    """Turns a failure into a skip unless it is the bug's own. That is known from the first step that reproduced.

    The user has seen how the newer end fails. A failure at an older commit is only a guess at what the bug looks like,
    so it cannot rule out the test's own check, and a missing name is not believed at all.
    """
    if trial.result != "reproduces":
        return trial
    first_seen = next((step for step in steps if step.result == "reproduces"), None)
    if first_seen is None:
        without_the_bug = [error for step in steps if step.result == "not_reproduced" for error in step.errors]
        other_errors = [error for error in trial.errors if error == MISSING_NAME and error not in without_the_bug]
    else:
        allowed = first_seen.errors if first_seen.commit.id == newer_end else (*first_seen.errors, FAILED_CHECK)
        other_errors = [error for error in trial.errors if error not in allowed]
    if MISSING_NAME in other_errors:
        return replace(trial, result="skipped", reason="It uses a name or a parameter that this commit does not have.")
    if other_errors:
        return replace(trial, result="skipped", reason=f"It fails in another way, with {other_errors[0]}.")
    return trial
