"""This module reads what `probe/patchbay_cargo.sh` has kept of each test program."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import PurePosixPath

from core.repo.languages.text import join_path
from core.validate.frameworks.base import Invocation
from core.validate.frameworks.cargo_targets import Crates
from core.validate.frameworks.rust_inline_tests import doc_test_name
from core.validate.reports import CUT_OFF, DOES_NOT_COMPILE, FAILURE_DETAIL_KEPT, Event, Outcome

RESULTS_FOLDER = "cargo"
WHOLE_PROGRAM = "main"
"""This names the only test of a program without libtest's harness. It passes if the program exits with 0."""
_OUTCOMES_BY_WORD: dict[str, Outcome] = {"ok": "passed", "failed": "failed", "ignored": "skipped"}
_LOG_ENTRY = re.compile(r"^(ok|failed|ignored)(?:: (?s:.*?))? (\S+)\n(?=(?:ok|failed|ignored)[: ]|\Z)", re.M)
"""This matches `ok cart::adds`, and `failed: MESSAGE cart::adds`, whose message may have several lines."""
_DOC_LOG_ENTRY = re.compile(r"^(ok|failed|ignored)(?:: (?s:.*?))? (\S+ - .*\(line \d+\))$", re.M)
_DOC_TEST = re.compile(r"(?P<path>\S+) - (?P<item>.*?) ?\(line (?P<line>\d+)\)")
_LISTED_TEST = re.compile(r"^(?:test|benchmark|bench) (\S+)$", re.M)
_ENDED_EARLY = "The test program ended while this was running."
_FAILS_AS_A_WHOLE = "The test program failed outside any test."


@dataclass(frozen=True)
class Step:
    """A Step holds what Cargo has reported of one of its runs."""

    is_built: bool | None
    """This is None if Cargo did not get as far as compiling, or did not run."""
    roots_by_program: dict[str, str]
    output: str


@dataclass(frozen=True)
class Program:
    """A Program holds the files that were kept of one run of a test program, or of rustdoc."""

    command: list[str]
    folder: str
    """This is the working folder, from the repository's root."""
    status: str
    """This is the exit code. It is empty if the program was not asked for."""
    listed: str
    log: str
    output: str
    has_harness: bool

    @property
    def name(self) -> str:
        return PurePosixPath(self.command[0]).name


def _read_text(invocation: Invocation, name: str) -> str:
    return invocation.read(f"{RESULTS_FOLDER}/{name}").decode(errors="replace")


def read_step(invocation: Invocation, number: int) -> Step:
    is_built = None
    roots_by_program = {}
    for line in _read_text(invocation, f"step-{number}.json").split("\n"):
        try:
            message = json.loads(line)
            if message["reason"] == "build-finished":
                is_built = bool(message["success"])
            elif message["executable"] and message["profile"]["test"]:
                roots_by_program[PurePosixPath(message["executable"]).name] = join_path(message["target"]["src_path"])
        except (ValueError, LookupError, TypeError, RecursionError):  # Most messages are about something else.
            continue
    return Step(is_built, roots_by_program, _read_text(invocation, f"step-{number}.output"))


def read_programs(invocation: Invocation) -> Iterator[Program]:
    for number in count(1):
        command = _read_text(invocation, f"{number}/command").splitlines()
        if not command:
            return
        yield Program(
            command=command,
            folder=_read_text(invocation, f"{number}/folder").strip(),
            status=_read_text(invocation, f"{number}/status").strip(),
            listed=_read_text(invocation, f"{number}/list"),
            log=_read_text(invocation, f"{number}/log"),
            output=_read_text(invocation, f"{number}/output"),
            has_harness=not _read_text(invocation, f"{number}/has-no-harness"),
        )


def program_events(program: Program, root: str, crates: Crates, *, ran_in_order: bool) -> list[Event]:
    """Returns the results of a test program. With `ran_in_order`, it ran one test at a time."""
    last_output = program.output[-FAILURE_DETAIL_KEPT:]
    if not program.has_harness:
        outcome: Outcome = "passed" if program.status == "0" else "failed"
        return [Event(event="test", id=f"{root}::{WHOLE_PROGRAM}", outcome=outcome, file=root, detail=last_output)]

    listed = _LISTED_TEST.findall(program.listed)
    results = [
        (name, _OUTCOMES_BY_WORD[word], _output_of(name, program.output) if word == "failed" else "")
        for word, name in _LOG_ENTRY.findall(program.log)
        if name in listed
    ]
    finished = {name for name, _, _ in results}
    unfinished = [name for name in listed if name not in finished]
    if unfinished and (ran_in_order or len(unfinished) == 1):
        results.append((unfinished.pop(0), "error", f"{_ENDED_EARLY}\n{last_output}"))
    results += [(name, "error", CUT_OFF) for name in unfinished]

    events = []
    for name, outcome, detail in results:
        file, name_in_file = crates.locate(root, name)
        events.append(Event(event="test", id=f"{file}::{name_in_file}", outcome=outcome, file=file, detail=detail))
    return events + _error_beside_tests(program, root, events)


def doc_events(program: Program) -> list[Event]:
    """Returns the results of rustdoc. An item's examples are numbered in their order, since their lines move."""
    examples = []
    for word, name in _DOC_LOG_ENTRY.findall(program.log):
        if match := _DOC_TEST.fullmatch(name):
            examples.append((int(match["line"]), join_path(program.folder, match["path"]), match["item"], word, name))
    events = []
    numbers: Counter[str] = Counter()
    for _, file, item, word, name in sorted(examples):
        function = f"{file}::{doc_test_name(item)}"
        numbers[function] += 1
        test = function if numbers[function] == 1 else f"{function}[{numbers[function]}]"
        detail = _output_of(name, program.output) if word == "failed" else ""
        if "Couldn't compile the test." in detail:
            detail = f"{DOES_NOT_COMPILE}\n{detail}"
        events.append(Event(event="test", id=test, outcome=_OUTCOMES_BY_WORD[word], file=file, detail=detail))
    root = next((argument for argument in program.command if argument.endswith(".rs")), "")
    return events + _error_beside_tests(program, join_path(program.folder, root), events)


def _error_beside_tests(program: Program, root: str, events: list[Event]) -> list[Event]:
    if program.status == "0" or any(event.outcome in ("failed", "error") for event in events):
        return []
    detail = f"{_FAILS_AS_A_WHOLE}\n{program.output[-FAILURE_DETAIL_KEPT:]}"
    return [Event(event="test", id=root, outcome="error", detail=detail)]


def _output_of(name: str, output: str) -> str:
    """Returns what libtest has printed of a failed test, or else the end of all that it has printed."""
    _, heading, rest = output.partition(f"---- {name} stdout ----\n")
    if not heading:
        return output[-FAILURE_DETAIL_KEPT:]
    return re.split(r"\n---- .* stdout ----\n|\nfailures:\n", rest, maxsplit=1)[0].strip()[-FAILURE_DETAIL_KEPT:]
