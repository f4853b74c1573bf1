"""One patch under examination: running tests with it, and telling what it breaks from what is merely flaky."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from core.repair.review import review
from core.repo.graph import belongs_to_tests
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.reports import WHOLE_COMMAND, Outcome, Report
from core.validate.reproduction import run_repro
from core.validate.runner import Order, Runner
from core.validate.settings import Repro
from core.validate.verdicts import Break, Trial

RERUN_AT_MOST = 5
"""If this many failures hold up, the rest are believed."""


@dataclass
class Subject:
    snapshot: Snapshot
    patched: Snapshot
    runner: Runner
    command: str
    passed: set[str] = field(default_factory=set)
    """The tests that it has been seen to pass."""
    seen: set[str] = field(default_factory=set)
    """The tests that pass without it, and have run with it."""
    stopped: bool = False
    """Whether its last run ended early, for a failure."""

    @cached_property
    def changed(self) -> tuple[str, ...]:
        return tuple(path for path in self.snapshot.changed(self.patched) if path not in self._tests_changed)

    @cached_property
    def _tests_changed(self) -> list[str]:
        return [path for path in self.snapshot.changed(self.patched) if belongs_to_tests(self.snapshot, path)]

    @cached_property
    def judged(self) -> Snapshot:
        """A patch is judged by the tests as they were, whatever it does to them."""
        originals = {path: self.snapshot.read(path) for path in self._tests_changed}
        return self.patched.with_files(originals) if originals else self.patched

    def order(self, files: Collection[str] | None = None, tests: Collection[str] | None = None) -> Order:
        statements = review(self.snapshot, self.patched).statements
        return Order(
            command=self.command,
            changed=self.changed,
            files=None if files is None else tuple(sorted(files)),
            tests=None if tests is None else tuple(sorted(tests)),
            watched={path: lines for path, lines in statements.items() if lines},
        )

    def reproduce(self, trial: Trial, repro: Repro) -> Trial:
        report = run_repro(self.runner, self.judged, repro, self.order())
        return self._noting_marks(trial, report).but(repro=report.but(marks={}))

    def compare(self, trial: Trial, order: Order, before: Report) -> Trial | None:
        """Add to the trial how the ordered tests differ from `before`. None if they cannot run without the rest."""
        after = self.runner.run(self.judged, order)
        if (
            after.problem
            and order.files
            and self.runner.run(self.snapshot, order.but(changed=(), watched={}, tolerated=None)).problem
        ):
            return None
        in_files = {test for file in order.files or () for test in before.files.get(file, ())}
        chosen = (
            before.outcomes.keys() if order.files is None else in_files if order.tests is None else set(order.tests)
        )
        expected = [test for test in before.passed if test in chosen and (test in after.outcomes or not after.stopped)]
        suspects = [test for test in expected if after.outcomes.get(test) != "passed"]
        doubtful = [test for test in suspects if test not in trial.broken and test not in trial.flaky]
        flaky = {*trial.flaky, *(self._flaky(doubtful, before, order) if doubtful and not after.problem else ())}
        broken = {test: _as_break(test, after) for test in suspects if test not in flaky}
        if order.files is None and self._fails_beside_its_tests(order, before, after):
            broken[WHOLE_COMMAND] = Break(outcome="failed", detail=after.output[-6000:])
        self.passed.update(after.passed)
        self.seen.update(expected)
        self.stopped = after.stopped
        return self._noting_marks(trial, after).but(
            ran=max(trial.ran, len(self.seen)),
            broken=trial.broken | self.rewritten(before) | broken,
            flaky=sorted(flaky),
            fixed=sorted({*trial.fixed, *(test for test in before.failing if after.outcomes.get(test) == "passed")}),
            problem=trial.problem or after.problem,
            output=after.output if broken or not trial.broken else trial.output,
        )

    def _fails_beside_its_tests(self, order: Order, before: Report, after: Report) -> bool:
        """In `pytest && npm test`, only the exit code tells of the second half."""
        unexplained = after.exit_code and not (before.exit_code or after.failing or after.problem)
        return bool(unexplained and self.runner.run(self.judged, order.but(attempt=1)).exit_code)

    def _flaky(self, suspects: list[str], before: Report, first: Order) -> list[str]:
        """A failure holds if it recurs, and the same tests pass without the patch. In doubt, it holds."""
        sample = suspects[:RERUN_AT_MOST]
        files = [file for file, tests in before.files.items() if not set(sample).isdisjoint(tests)]
        alone = (
            Order(command=self.command, files=tuple(files), tests=tuple(sample))
            if files
            else Order(command=self.command)
        )
        patched, plain = (
            [self.runner.run(side, alone.but(attempt=attempt + 1)).outcomes for attempt in range(attempts)]
            for side, attempts in ((self.judged, 2 if len(suspects) <= 2 else 1), (self.snapshot, 1))
        )

        def passes(runs: list[dict[str, Outcome]], test: str) -> set[bool]:
            return {run.get(test) == "passed" for run in runs}

        wavering = [test for test in sample if len(passes(patched, test)) > 1]
        unclear = [
            test
            for test in sample
            if test not in wavering and (True in passes(patched, test) or False in passes(plain, test))
        ]
        if not unclear or len(wavering) + len(unclear) < len(sample):
            return wavering
        if first.files and all(passes(patched, test) == {True} for test in suspects):
            same = self.runner.run(self.snapshot, first.but(changed=(), watched={}))
            if set(same.failing).issuperset(suspects):
                return suspects  # They pass alone, and it is this selection of tests that fails them.
        # They depend on the tests before them, or on luck. Only the whole suite can tell which.
        whole = self.runner.run(self.judged, self.order().but(attempt=int(first.files is None))).outcomes
        failing = [test for test in suspects if whole.get(test) != "passed" and test not in wavering]
        control = self.runner.run(self.snapshot, Order(command=self.command, attempt=1)) if failing else before
        holding = failing if control.problem else [test for test in failing if control.outcomes.get(test) == "passed"]
        return [test for test in suspects if test not in holding]

    def _noting_marks(self, trial: Trial, report: Report) -> Trial:
        unreached = {
            path: tuple(line for line in trial.unreached.get(path, lines or ()) if f"{path}:{line}" not in report.marks)
            for path, lines in self.order().watched.items()
            if f"{path}:0" in report.marks
        }
        return trial.but(unreached=trial.unreached | unreached)

    def rewritten(self, before: Report) -> dict[str, Break]:
        """The tests whose functions the patch changes or removes."""
        patterns = []
        for path in self._tests_changed:
            old, new = (_functions(Source(path, side.read(path) or b"")) for side in (self.snapshot, self.patched))
            for name, _ in old - new:
                dotted = r"(?:::|\.)".join(map(re.escape, name.split(".")))
                patterns.append(rf"\b{re.escape(PurePosixPath(path).stem)}(?:\.py::|\.){dotted}(?:\[|$)")
        tests = [test for test in before.passed if re.search("|".join(patterns), test)] if patterns else []
        return dict.fromkeys(tests, Break(outcome="rewritten", detail="The patch changes, skips or deletes this test."))


def _as_break(test: str, report: Report) -> Break:
    """A test that never ran is explained by the error of its file, if there is one."""
    outcome = report.outcomes.get(test)
    detail = report.details.get(test) or report.details.get(test.partition("::")[0], "")[-1500:]
    return Break(outcome="not run" if outcome is None or outcome == "passed" else outcome, detail=detail)


def _functions(source: Source) -> set[tuple[str, tuple[str, ...]]]:
    return {
        (element.name, tuple(source.lines[element.start - 1 : element.end]))
        for element in source.outline.elements
        if element.kind == "function"
    }
