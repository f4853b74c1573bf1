"""The reproduction stage: tests sampled from the issue, kept if they fail for its reason, and voted on."""

import re
import shlex
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

from core.errors import InputError
from core.issues import Issue
from core.llm.model import Answer, fenced_blocks
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question
from core.records import Proposal, Record
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.reports import WHOLE_COMMAND, Report
from core.validate.runner import Order, Runner
from core.validate.settings import FILE_NAME, Repro

_CHECK_FAILED = ("AssertionError", "Failed")


class Attempt(Record):
    number: int
    test: Repro
    sampled: bool
    shows_bug: bool = False
    reason: str = ""
    output: str = ""
    votes: int = 1


class Reproductions(Proposal):
    attempts: tuple[Attempt, ...] = ()
    chosen: int | None = None

    @property
    def attempt(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.number == self.chosen), None)

    def choosing(self, number: int | None) -> "Reproductions":
        if number is not None and number not in [attempt.number for attempt in self.attempts]:
            raise InputError(f"There is no reproduction test {number}.")
        return self.but(chosen=number)

    def summary(self) -> list[str]:
        return (
            self.attempt.test.content.decode(errors="replace").splitlines()
            if self.attempt
            else ["No reproduction test"]
        )


def reproduction_questions(issue: Issue, code: list[str], samples: int, hint: str) -> list[Question]:
    prompt = prompt_over_lines("validate/reproduction.jinja", issue.text, code, hint=hint)
    return [Question("reproduction", prompt, samples, 0.8 if samples > 1 else 0)]


def repro_in(answer: Answer) -> Repro:
    """The longest fenced block; an answer that was cut off has no whole test."""
    code = max(fenced_blocks(answer.reply), key=len, default=answer.reply)
    return Repro(name=FILE_NAME, content=b"" if answer.cut_off else code.encode())


def propose_reproductions(
    snapshot: Snapshot, issue: Issue, runner: Runner, earlier: Reproductions, tests: list[Repro], *, sampled: bool
) -> Reproductions:
    """The earlier attempts and these. A person's test is chosen whatever it shows; of samples, the commonest."""

    def meaning(test: Repro) -> bytes:
        return Source(test.usual_name, test.content).language.normalise(test.content, docstrings=False)

    def tried(number: int, test: Repro) -> Attempt:
        report = (
            run_repro(runner, snapshot, test)
            if test.content.strip()
            else Report(problem="The answer has no whole test.")
        )
        shows_bug, reason = _judge(report, issue)
        return Attempt(
            number=number,
            test=test,
            sampled=sampled,
            shows_bug=shows_bug,
            reason=reason,
            output=report.explanation,
            votes=votes[meaning(test)],
        )

    votes, distinct = Counter(map(meaning, tests)), {meaning(test): test for test in reversed(tests)}
    first = len(earlier.attempts) + 1
    with ThreadPoolExecutor(runner.parallel) as pool:
        new = list(pool.map(tried, range(first, first + len(votes)), [distinct[key] for key in votes]))
    best = max(
        (each for each in new if each.shows_bug or not sampled), key=lambda each: each.votes, default=earlier.attempt
    )
    own = earlier.attempt if sampled and earlier.attempt and not earlier.attempt.sampled else None
    chosen = own or best
    notes = () if chosen or not new else ("No sampled test fails for the reported reason, so none is chosen.",)
    return earlier.but(attempts=(*earlier.attempts, *new), chosen=chosen and chosen.number, notes=notes)


def _judge(report: Report, issue: Issue) -> tuple[bool, str]:
    if report.problem or not report.failing:
        return False, report.problem or "It passes without a fix."
    if report.failing == [WHOLE_COMMAND]:
        return True, "It exits with an error."
    for test in report.failing:
        raised = report.raised.get(test, "")
        if not raised:
            return False, "It cannot be imported."
        if raised not in _CHECK_FAILED and not re.search(rf"\b{re.escape(raised)}\b", issue.text):
            return False, f"It fails with {raised}, which the issue does not report."
    named = [raised for raised in report.raised.values() if raised not in _CHECK_FAILED]
    return True, f"It fails with {named[0]}, as reported." if named else "Its assertion fails."


def run_repro(runner: Runner, snapshot: Snapshot, repro: Repro, like: Order | None = None) -> Report:
    """`like` says what a patch has changed, and what to watch."""
    path = repro_path(snapshot, repro)
    functions = [each.name for each in Source(path, repro.content).outline.elements if each.kind == "function"]
    form = "" if any(re.search(r"(^|\.)test", name) for name in functions) else " --script"
    argument = shlex.quote("./" + str(PurePosixPath(path).relative_to(snapshot.subfolder)))
    command = f"{repro.runs_with} {argument}" if repro.runs_with else f"python -m patchbay_one_file {argument}{form}"
    order = (like or Order(command="")).but(command=command)
    return runner.run(snapshot.with_files({path: repro.content}), order)


def repro_path(snapshot: Snapshot, repro: Repro) -> str:
    """Where it lies in the repository; or else in the folder of tests, whose fixtures it may use."""
    if "/" in repro.name and PurePosixPath(repro.name).is_relative_to(snapshot.subfolder):
        return repro.name
    root = PurePosixPath(snapshot.subfolder)
    folders = [
        root / name
        for name in ("tests", "test", "testing")
        if any(path.startswith(f"{root / name}/") for path in snapshot.files)
    ]
    return str(next(iter(folders), root) / repro.usual_name)
