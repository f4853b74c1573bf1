"""What one test command did, read from its structured report and never from what it printed."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError

from pydantic import ValidationError

from core.records import Record
from sandbox import Result

Outcome = Literal["passed", "skipped", "failed", "error"]
WHOLE_COMMAND = "(the test command)"
"""The one test of a command that reports nothing but its exit code."""
DETAILS_KEPT = 300
OUTPUT_KEPT = 20_000
_WORSE: tuple[Outcome, ...] = ("passed", "skipped", "failed", "error")
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Report(Record):
    outcomes: dict[str, Outcome] = {}
    details: dict[str, str] = {}
    """Why each test failed."""
    raised: dict[str, str] = {}
    """The class of exception with which it did."""
    files: dict[str, tuple[str, ...]] = {}
    """The tests in each file, where the runner tells."""
    titles: dict[str, str] = {}
    """The first lines of docstrings, which unittest prints in place of the ids."""
    marks: dict[str, tuple[str, ...]] = {}
    """For each watched `path:line` or `path:line.column`, the tests that reached it. The empty id is all else."""
    problem: str = ""
    """Why the command as a whole proves nothing, or not everything."""
    stopped: bool = False
    """It left out the remaining tests after a failure, as it was allowed to."""
    exit_code: int = 0
    output: str = ""
    seconds: float = 0

    @property
    def explanation(self) -> str:
        return "\n".join(filter(None, [self.problem, *(self.details.values() or [self.output])]))

    @property
    def passed(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome == "passed"]

    @property
    def failing(self) -> list[str]:
        return [test for test, outcome in self.outcomes.items() if outcome in ("failed", "error")]


class _Event(Record):
    event: Literal["start", "title", "test", "finish"]
    id: str = ""
    outcome: Outcome = "error"
    file: str = ""
    detail: str = ""
    raised: str = ""
    strays: tuple[str, ...] = ()
    stopped: bool = False


def read_report(
    result: Result, probe: bytes, junit: bytes | None, marks: bytes, *, by_exit_code: bool, root: Path
) -> Report:
    """`junit` is None unless the command was to write it. `by_exit_code` admits a command that reports nothing."""

    def anywhere(data: bytes) -> bytes:
        """Each work copy has another `root`, which would make equal tests look different."""
        return data.replace(bytes(root) + b"/", b"").replace(bytes(root.parent), b"(work)")

    output = COLOURS.sub("", anywhere(result.output).decode(errors="replace"))
    events = list(_events(anywhere(probe)) if junit is None else _junit_events(anywhere(junit)))
    if not events and junit is None and by_exit_code and result.exit_code not in (126, 127):
        outcome: Outcome = "failed" if result.exit_code else "passed"
        whole = _Event(event="test", id=WHOLE_COMMAND, outcome=outcome, detail=output[-6000:])
        events = [_Event(event="start"), whole, _Event(event="finish")]
    outcomes: dict[str, Outcome] = {}
    failures: dict[str, _Event] = {}
    files: dict[str, list[str]] = {}
    for test in (event for event in events if event.event == "test"):
        if test.file and test.id not in outcomes:
            files.setdefault(test.file, []).append(test.id)
        outcomes[test.id] = max(test.outcome, outcomes.get(test.id, "passed"), key=_WORSE.index)
        if test.outcome in ("failed", "error") and len(failures) < DETAILS_KEPT:
            failures.setdefault(test.id, test)
    report = Report(
        outcomes=outcomes,
        details={name: COLOURS.sub("", test.detail) for name, test in failures.items()},
        raised={name: test.raised for name, test in failures.items()},
        files={file: tuple(tests) for file, tests in files.items()},
        titles={event.id: event.detail for event in events if event.event == "title"},
        marks=_marks(anywhere(marks)),
        stopped=any(event.stopped for event in events),
        exit_code=result.exit_code,
        output=output[-OUTPUT_KEPT:],
        seconds=result.seconds,
    )
    return report.but(problem=_problem(result, events, report))


def _marks(log: bytes) -> dict[str, tuple[str, ...]]:
    marks: dict[str, set[str]] = {}
    for line in set(log.splitlines()):
        test, _, mark = line.partition(b"\t")
        marks.setdefault(mark.decode(errors="replace"), set()).add(unquote(test))
    return {mark: tuple(sorted(tests)) for mark, tests in marks.items()}


def _problem(result: Result, events: list[_Event], report: Report) -> str:
    kinds = [event.event for event in events]
    if result.ended == "timeout":
        return f"The test command timed out after {result.seconds:.0f} seconds."
    if result.ended != "exit":
        return f"The tests were stopped at the limit on {result.ended}."
    if not events:
        last_line = report.output.strip().rpartition("\n")[2][:200]
        return f"The tests did not start (exit code {result.exit_code}). {last_line}".strip()
    if kinds.count("finish") < kinds.count("start"):
        return f"The test run crashed or stopped early (exit code {result.exit_code})."
    if strays := [stray for event in events for stray in event.strays]:
        return f"The tests imported {strays[0]} instead of the patched copy."
    if not report.outcomes:
        return "No tests were collected."
    return ""


def _events(probe: bytes) -> Iterator[_Event]:
    for line in probe.splitlines():
        try:
            # Test names and messages may hold lone surrogates, which cannot be stored.
            yield _Event.model_validate_json(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, ValidationError, RecursionError):
            yield _Event(event="start")  # A torn line: the run counts as unfinished.


def _junit_events(xml: bytes) -> Iterable[_Event]:
    import junitparser

    try:
        suites = junitparser.JUnitXml.fromstring(xml)
    except (ParseError, junitparser.JUnitXmlError):
        return []
    events = [_Event(event="start"), _Event(event="finish")]
    for case in (case for suite in suites for case in suite):
        outcome: Outcome = "error" if case.is_error else "failed" if case.is_failure else "passed"
        detail = "\n".join(f"{entry.message or ''}\n{entry.text or ''}" for entry in case.result)[-6000:]
        name = ".".join(filter(None, [case.classname, case.name]))
        skipped = case.is_skipped and outcome == "passed"
        events.append(_Event(event="test", id=name, outcome="skipped" if skipped else outcome, detail=detail))
    return events
