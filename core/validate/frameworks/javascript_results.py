"""This module reads what the probe has written from within JavaScript's test runners, and gives each test its id."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from pydantic import ValidationError

from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate.frameworks.base import Invocation
from core.validate.frameworks.tap_output import TapTest, read_tap
from core.validate.reports import ANSI_ESCAPES, DOES_NOT_COMPILE, Event, Outcome

REPORT_FILE = "node-report.jsonl"
TITLE_SEPARATOR = " > "
WHOLE_RUN = "(the test run)"
"""This is the id of an error that belongs to no file."""
_TYPE_ERROR = re.compile(r"\bTS\d{4,5}: ")


class _Line(Record):
    """A _Line is one line of the report. Those of the event `tap` pass on what a process prints, piece by piece."""

    event: Literal["start", "test", "tap", "finish"]
    file: str = ""
    titles: tuple[str, ...] = ()
    project: str = ""
    """Jest and Vitest can run one file in several projects, which finish in any order."""
    outcome: Outcome = "error"
    detail: str = ""
    stream: str = ""
    """The pieces of TAP from one process have this in common."""
    text: str = ""
    is_test_file: bool = False
    """node-tap has started the process for one file."""
    exit_code: int | None = None


def probe_events(invocation: Invocation) -> list[Event]:
    """Returns the events of the tests that were asked for, or nothing if no runner with a reporter has started."""
    lines = _with_tap_read(list(_parse_lines(invocation.read(REPORT_FILE))))
    starts_and_finishes = [Event(event=line.event) for line in lines if line.event in ("start", "finish")]
    if not starts_and_finishes:
        return []
    results = [line for line in lines if line.event == "test"]
    sources = {file: _source_of(invocation.snapshot, file) for file in {line.file for line in results}}
    results.sort(key=lambda line: (sources[line.file], line.project))

    tests = []
    count_by_id: Counter[str] = Counter()
    for line in results:
        file = sources[line.file]
        test_id = _unused_id(_id_of(file, line.titles), count_by_id) if line.titles else file or WHOLE_RUN
        tests.append(Event(event="test", id=test_id, file=file, outcome=line.outcome, detail=_detail_of(line)))
    return [*starts_and_finishes, *_asked_for(invocation, tests)]


def _parse_lines(report: bytes) -> Iterator[_Line]:
    for line in report.splitlines():
        try:
            # Titles and messages may hold lone surrogates, which cannot be stored.
            yield _Line.model_validate_json(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
        except (ValueError, ValidationError, RecursionError):
            yield _Line(event="start")  # The line is incomplete. A start without a finish marks the run as crashed.


def _with_tap_read(lines: list[_Line]) -> list[_Line]:
    """Returns the lines, with the results that the pieces of TAP hold in the place of those."""
    streams: dict[str, list[_Line]] = {}
    for line in lines:
        if line.event == "tap":
            streams.setdefault(line.stream, []).append(line)
    results = [result for pieces in streams.values() for result in _results_of_stream(pieces)]
    return [*(line for line in lines if line.event != "tap"), *results]


def _results_of_stream(pieces: list[_Line]) -> list[_Line]:
    first = pieces[0]
    output = ANSI_ESCAPES.sub("", "".join(piece.text for piece in pieces))
    crash = "\n".join(piece.detail for piece in pieces if piece.detail)
    exit_code = next((piece.exit_code for piece in pieces if piece.exit_code is not None), None)
    tests = read_tap(output, is_one_file=first.is_test_file)
    if exit_code != 0 and not any(test.outcome in ("failed", "error") for test in tests):
        ending = "was killed" if exit_code is None else f"exited with {exit_code}"
        tests.append(TapTest((), "error", f"The process {ending}."))
    results = [
        _Line(
            event="test",
            file=first.file,
            titles=test.titles,
            outcome=test.outcome,
            detail=f"{crash}\n{test.detail}".strip() if test.outcome == "error" else test.detail,
        )
        for test in tests
    ]
    return [_Line(event="start"), *results, _Line(event="finish")]


def _id_of(file: str, titles: tuple[str, ...]) -> str:
    """A runner that only prints TAP, such as QUnit, names no file."""
    name = on_one_line(TITLE_SEPARATOR.join(titles))
    return f"{file}::{name}" if file else name


def _unused_id(plain_id: str, count_by_id: Counter[str]) -> str:
    """Of the tests named `adds`, the second is `adds[2]`, and so on."""
    test_id = plain_id
    while count_by_id[test_id]:
        count_by_id[plain_id] += 1
        test_id = f"{plain_id}[{count_by_id[plain_id]}]"
    count_by_id[test_id] = 1
    return test_id


def on_one_line(title: str) -> str:
    return re.sub(r"[\x00-\x1f]", " ", ANSI_ESCAPES.sub("", title))


def _detail_of(line: _Line) -> str:
    detail = ANSI_ESCAPES.sub("", line.detail)
    if not line.titles and _TYPE_ERROR.search(detail):
        return f"{DOES_NOT_COMPILE}\n{detail}"
    return detail


def _source_of(snapshot: Snapshot, file: str) -> str:
    """Returns `test/a.ts` for `build/test/a.js`. Any other file is its own source."""
    if not file or file in snapshot.entries:
        return file
    built = PurePosixPath(file)
    namesakes = [PurePosixPath(path) for path in snapshot.entries if built.stem in path]
    candidates = [path for path in namesakes if path.stem == built.stem and re.fullmatch(r".[cm]?[jt]sx?", path.suffix)]
    if not candidates:
        return file
    folders = set(built.parent.parts)
    return str(min(candidates, key=lambda path: (len(folders.symmetric_difference(path.parent.parts)), path)))


def _asked_for(invocation: Invocation, tests: list[Event]) -> list[Event]:
    """A file's tests always run together, since they often share state. An error may be why a test did not run."""
    if invocation.files is not None:
        files = {*invocation.files, ""}
        tests = [test for test in tests if test.file in files]
    if invocation.tests is not None:
        wanted = set(invocation.tests)
        tests = [test for test in tests if test.id in wanted or test.outcome == "error"]
    left_out = set(invocation.left_out)
    return [test for test in tests if test.id not in left_out]
