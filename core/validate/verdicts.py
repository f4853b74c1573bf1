"""What the tests showed of each group, and the verdicts that follow from it and from the user's exclusions."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from core.errors import InputError
from core.records import Proposal, Record
from core.validate.reports import Report
from core.wording import count, some

Status = Literal["passed", "failed", "untested"]


class Depth(IntEnum):
    """How far a patch has been examined. Each step costs more than the one before."""

    READ = 0
    REPRODUCTION = 1
    NEAREST = 2
    AFFECTED = 3
    WHOLE = 4

    @property
    def label(self) -> str:
        return ("static checks", "reproduction test", "nearest tests", "affected tests", "whole suite")[self]


class Baseline(Record):
    """The unpatched code."""

    passed: int
    failing: tuple[str, ...]
    problem: str
    output: str
    seconds: float


class Break(Record):
    """A test that passed before the patch and has not passed with it."""

    outcome: Literal["failed", "error", "skipped", "not run", "rewritten"]
    detail: str = ""


class Trial(Record):
    """One group's patch under the tests."""

    group: str
    depth: Depth = Depth.READ
    undefined: tuple[str, ...] = ()
    only_tests: bool = False
    """It changes nothing else."""
    repro: Report | None = None
    ran: int = 0
    """How many of the tests that passed before have run with it."""
    broken: dict[str, Break] = {}
    spared: tuple[str, ...] = ()
    """Of the tests that other patches break, those that it passes."""
    flaky: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    unreached: dict[str, tuple[int, ...]] = {}
    """For each file in which that could be watched, the changed statements that no test ran."""
    problem: str = ""
    output: str = ""

    def outcome(self, test: str) -> str | None:
        """Of a test that some patch breaks; None if it has not run with this one."""
        if test in self.broken:
            return self.broken[test].outcome
        return "flaky" if test in self.flaky else "passed" if test in self.spared else None

    @property
    def never_run(self) -> dict[str, tuple[int, ...]]:
        """Known only once every test that could run them has had its turn."""
        return {path: lines for path, lines in self.unreached.items() if lines and self.depth >= Depth.AFFECTED}

    def doubts(self) -> list[str]:
        lines = [f"{path.rpartition('/')[2]}:{line}" for path, lines in self.never_run.items() for line in lines]
        said = {
            f"No test ran its change at {some(lines)}.": lines,
            f"Flaky, and not counted: {some(self.flaky)}.": self.flaky,
        }
        return [words for words in said if said[words]]

    @property
    def behaviour(self) -> object:
        """Equal for patches that no test has told apart."""
        return frozenset(self.broken), self.fixed, self.undefined, bool(self.problem), self.repro and passes(self.repro)


class Overruling(Record):
    status: Literal["passed", "failed"]
    reason: str


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    faults: int = 0
    """The tests that it breaks, and one more for each other thing that is wrong."""


class Trials(Proposal):
    command: str = ""
    """Empty when tests are turned off."""
    limits: tuple[str, ...] = ()
    """The sandbox, and what it enforced."""
    baseline: Baseline | None = None
    repro_before: Report | None = None
    repro_sampled: bool = False
    trials: tuple[Trial, ...] = ()
    excluded: tuple[str, ...] = ()
    overruled: dict[str, Overruling] = {}
    suggested: tuple[str, ...] | None = None
    """The broken tests that the model thinks the fix should change, once it has been asked."""

    def trial(self, group: str) -> Trial | None:
        return next((trial for trial in self.trials if trial.group == group), None)

    def including(self, trial: Trial) -> "Trials":
        return self.but(trials=tuple(trial if other.group == trial.group else other for other in self.trials))

    def is_excluded(self, test: str) -> bool:
        """An exclusion also covers what lies under it: a file's tests, or a test's parameters."""
        return any(
            test == name or test.startswith(tuple(name + mark for mark in ("::", "[", ".", "/")))
            for name in self.excluded
        )

    def breaks(self, trial: Trial) -> list[str]:
        return [test for test in trial.broken if not self.is_excluded(test)]

    def broken_tests(self) -> list[list[str]]:
        """Every test that some patch breaks, in sets that the same patches break. Those that split best come first."""
        sets: dict[tuple[bool, ...], list[str]] = {}
        for test in dict.fromkeys(test for trial in self.trials for test in trial.broken):
            sets.setdefault(tuple(test in trial.broken for trial in self.trials), []).append(test)
        return [sets[by] for by in sorted(sets, key=lambda by: -by.count(True) * by.count(False))]

    def broken_by_all(self) -> list[str]:
        """Such tests often assert the very behaviour that the issue asks to change."""
        ran = [trial for trial in self.trials if trial.ran and not trial.problem]
        return [test for test in self.breaks(ran[0]) if all(test in trial.broken for trial in ran)] if ran else []

    def alike(self) -> list[list[Trial]]:
        """The groups in sets that behave the same."""
        sets: dict[object, list[Trial]] = {}
        for trial in self.trials:
            sets.setdefault(trial.behaviour, []).append(trial)
        return list(sets.values())

    @property
    def repro_set_aside(self) -> bool:
        """A sampled test that every patch fails is more likely wrong than all of them are."""
        tried = [trial.repro for trial in self.trials if not trial.undefined]
        return self.repro_sampled and bool(tried) and all(report and not passes(report) for report in tried)

    @property
    def reproduced(self) -> bool:
        """A test that counts shows the bug."""
        return self.repro_before is not None and not passes(self.repro_before) and not self.repro_set_aside

    def verdict(self, group: str) -> Verdict:
        measured = self._measured(self.trial(group))
        if overruling := self.overruled.get(group):
            return Verdict(overruling.status, f"Overruled: {overruling.reason}", measured.faults)
        return measured

    def _measured(self, trial: Trial | None) -> Verdict:
        if trial is None:
            return Verdict("untested", "The tests were not run.")
        broken, repro = self.breaks(trial), None if self.repro_set_aside else trial.repro
        faults = {
            f"Uses the undefined name {some(trial.undefined)}.": len(trial.undefined),
            trial.problem: bool(trial.problem),
            f"Breaks {count(len(broken), 'test')}: {some(broken, 2)}.": len(broken),
            "Fails the reproduction test.": repro is not None and not passes(repro),
        }
        if any(faults.values()):
            return Verdict("failed", " ".join(words for words in faults if faults[words]), sum(faults.values()))
        if trial.only_tests:
            return Verdict("untested", "It changes only tests, and a patch is judged by the tests as they were.")
        if self.baseline and self.baseline.problem:
            also = " It passes the reproduction test." if repro and self.reproduced else ""
            return Verdict("untested", f"Even without a patch, the suite proves nothing: {self.baseline.problem}{also}")
        if self.baseline is None or trial.depth < Depth.AFFECTED:
            return Verdict("untested", f"So far it has been through the {trial.depth.label} only.")
        scope = "that passed before" if trial.depth == Depth.WHOLE else "that it can affect"
        but = f", but for {len(trial.broken)} excluded" if trial.broken else ""
        spares = "does not break the one test" if trial.ran == 1 else f"breaks none of the {trial.ran:,} tests"
        merits = {
            f"{spares} {scope}{but}": trial.ran,
            "no test runs the changed code": self.baseline.passed and not trial.ran,
            f"mends {count(len(trial.fixed), 'failing test')}": trial.fixed,
            "passes the reproduction test": repro and self.reproduced,
        }
        reason = "; ".join(words for words in merits if merits[words])
        if not reason:
            return Verdict("untested", "No test passes, with the patch or without it.")
        return Verdict("passed", f"{reason[0].upper()}{reason[1:]}.")

    def overruling(self, group: str, status: Literal["passed", "failed"] | None, reason: str) -> "Trials":
        """With None, the measured verdict stands again."""
        others = {label: overruling for label, overruling in self.overruled.items() if label != group}
        if status is None:
            return self.but(overruled=others)
        if not reason.strip():
            raise InputError("Give a reason for overruling the verdict.")
        return self.but(overruled=others | {group: Overruling(status=status, reason=reason.strip())})

    def summary(self) -> list[str]:
        verdicts = [f"Group {trial.group}: {self.verdict(trial.group).status}" for trial in self.trials]
        return verdicts + [f"Excluded: {test}" for test in self.excluded]


def passes(report: Report) -> bool:
    return not report.problem and bool(report.passed) and not report.failing
