"""A Report says what one test command did. It is read from structured output, and never from printed text."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from core.records import Record
from core.validate.observations import Observation
from sandbox import Result

Outcome = Literal["passed", "skipped", "failed", "error"]
WHOLE_COMMAND = "(the test command)"
"""This is the id of the only test of a command that reports nothing but its exit code."""
DOES_NOT_COMPILE = "The code does not compile."
"""The details of a test that could not run for that reason start with this."""
CUT_OFF = "It did not finish, because the test program ended early."
"""This is the whole detail of a test that another test's crash kept from running. The runner then runs it anew."""
NOT_REBUILT = "The tests would miss its change to compiled code."
"""The problem of a run starts with this if the patch could not be compiled, through no fault of its own."""
IMPORTED_LINE = 0
"""The probe notes that a watched file was imported with a mark on this line, as in `calc/ops.py:0`."""
MAX_FAILURES_WITH_DETAIL = 300
FAILURE_DETAIL_KEPT = 6000
OUTPUT_KEPT = 20_000
ANSI_ESCAPES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
"""This matches a terminal's escape sequences, such as `ESC[31m` for red."""
_OUTCOMES_BEST_FIRST: tuple[Outcome, ...] = ("passed", "skipped", "failed", "error")


class Report(Record):
    """A Report holds the result of one run of a test command. Its dictionaries are by test id, unless they say not."""

    outcomes: dict[str, Outcome] = {}
    details: dict[str, str] = {}
    """This says why each failed test failed."""
    raised: dict[str, str] = {}
    """This names the class of the exception with which each failed test failed."""
    files: dict[str, tuple[str, ...]] = {}
    """This lists the tests in each file, if the runner names files."""
    titles: dict[str, str] = {}
    """These are the first lines of the tests' docstrings, which unittest prints in place of the ids."""
    marks: dict[str, tuple[str, ...]] = {}
    """This lists the tests that reached each watched `path:line` or `path:line.column`.

    The empty id stands for code that ran outside any test.
    """
    runner_changes: tuple[str, ...] = ()
    """In a guarded run, the tested code replaced these parts of the test runner, such as `unittest.TestCase.run`."""
    observations: tuple[Observation, ...] = ()
    """These are the results of the example's statements, or of the calls that the request asked to record."""
    problem: str = ""
    """This says why the run proves nothing, or is incomplete."""
    stopped: bool = False
    """The run left out the remaining tests after a failure, as its request allowed."""
    exit_code: int = 0
    output: str = ""
    seconds: float = 0

    @property
    def explanation(self) -> str:
        """Returns the problem and the failures' details. Without any details, it gives the output in their place."""
        details = list(self.details.values()) or [self.output]
        return "\n".join(text for text in [self.problem, *details] if text)

    @property
    def passed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome == "passed"]

    @property
    def failing(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome in ("failed", "error")]

    @property
    def found_no_tests(self) -> bool:
        """Whether the runner ended properly without any test. pytest and unittest then exit with 5, or with 0."""
        return not self.outcomes and self.exit_code in (0, 5)

    @cached_property
    def cases_by_function(self) -> dict[str, list[str]]:
        """The ids of each test function's cases, by the id without its parameters in brackets."""
        cases: dict[str, list[str]] = {}
        for test in self.outcomes:
            cases.setdefault(test.partition("[")[0], []).append(test)
        return cases

    def has_passed(self, test: str) -> bool:
        return self.outcomes.get(test) == "passed"

    def tests_in(self, files: Iterable[str]) -> set[str]:
        return {test for file in files for test in self.files.get(file, ())}

    def files_holding(self, tests: Iterable[str]) -> list[str]:
        """Returns the files that hold any of these tests, in the order in which they ran."""
        wanted = set(tests)
        return [file for file, tests_in_file in self.files.items() if not wanted.isdisjoint(tests_in_file)]


class Event(Record):
    """An Event is one step of a test run. Every framework reports its runs as events."""

    event: Literal["start", "title", "test", "finish"]
    id: str = ""
    outcome: Outcome = "error"
    file: str = ""
    detail: str = ""
    raised: str = ""
    strays: tuple[str, ...] = ()
    """Changed modules were imported from these files, which lie outside the work copy."""
    stopped: bool = False


def read_report(result: Result, events: list[Event], *, marks: bytes, runner_changes: bytes, root: Path) -> Report:
    """Returns the report of a command that ran in the work copy at `root`, and whose framework gave these events.

    `marks` and `runner_changes` are the files of those names that the probe wrote.
    """
    outcomes: dict[str, Outcome] = {}
    failures: dict[str, Event] = {}
    files: dict[str, list[str]] = {}
    test_events = [event for event in events if event.event == "test"]
    for test in test_events:
        if test.file and test.id not in outcomes:
            files.setdefault(test.file, []).append(test.id)
        # A test has several events if it has subtests or its tear-down fails. The worst one counts.
        outcomes[test.id] = max(test.outcome, outcomes.get(test.id, "passed"), key=_OUTCOMES_BEST_FIRST.index)
        if test.outcome in ("failed", "error") and len(failures) < MAX_FAILURES_WITH_DETAIL:
            failures.setdefault(test.id, test)
    report = Report(
        outcomes=outcomes,
        details={name: ANSI_ESCAPES.sub("", test.detail) for name, test in failures.items()},
        raised={name: test.raised for name, test in failures.items()},
        files={file: tuple(tests) for file, tests in files.items()},
        titles={event.id: event.detail for event in events if event.event == "title"},
        marks=_read_marks(marks),
        runner_changes=tuple(sorted(set(runner_changes.decode(errors="replace").splitlines()))),
        stopped=any(event.stopped for event in events),
        exit_code=result.exit_code,
        output=readable_output(result, root)[-OUTPUT_KEPT:],
        seconds=result.seconds,
    )
    return report.but(problem=_find_problem(result, events, report))


def readable_output(result: Result, root: Path) -> str:
    """Returns what a command printed in the work copy at `root`, without colours and without that path."""
    return ANSI_ESCAPES.sub("", without_root(result.output, root).decode(errors="replace"))


def without_root(data: bytes, root: Path) -> bytes:
    """Removes the work copy's path. Each work copy has its own, which would make equal tests look different."""
    return data.replace(bytes(root) + b"/", b"").replace(bytes(root.parent), b"(work)")


def _read_marks(log: bytes) -> dict[str, tuple[str, ...]]:
    """Returns the tests that reached each mark. A line of the log holds a test's id, a tab and a mark."""
    tests_by_mark: dict[str, set[str]] = {}
    for line in set(log.splitlines()):
        test, _, mark = line.partition(b"\t")
        tests_by_mark.setdefault(mark.decode(errors="replace"), set()).add(unquote(test))
    return {mark: tuple(sorted(tests)) for mark, tests in tests_by_mark.items()}


def _find_problem(result: Result, events: list[Event], report: Report) -> str:
    """Returns the first reason for which the run cannot be trusted, or an empty string."""
    if result.ended == "timeout":
        return f"The test command timed out after {result.seconds:.0f} seconds."
    if result.ended != "exit":
        return f"The tests were stopped at the limit on {result.ended}."
    if not events:
        last_line = report.output.strip().rpartition("\n")[2][:200]
        return f"The tests did not start (exit code {result.exit_code}). {last_line}".strip()
    kinds = [event.event for event in events]
    if kinds.count("finish") < kinds.count("start"):
        return f"The test run crashed or stopped early (exit code {result.exit_code})."
    strays = [stray for event in events for stray in event.strays]
    if strays:
        return f"The tests imported {strays[0]} instead of the patched copy."
    if not report.outcomes:
        return "No tests were collected."
    return ""
