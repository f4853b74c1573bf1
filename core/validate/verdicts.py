"""What the tests showed of each group, and the verdicts that follow from it and from the user's exclusions."""

from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.records import Proposal, Record
from core.validate.reports import Report
from core.wording import count, some

Status = Literal["passed", "failed", "untested"]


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
    broken: dict[str, Break] = {}
    fixed: tuple[str, ...] = ()
    problem: str = ""
    output: str = ""
    repro: Report | None = None


class Overruling(Record):
    status: Literal["passed", "failed"]
    reason: str


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    faults: int = 0
    """The tests that it breaks, and one more for a reproduction test that it fails."""


class Trials(Proposal):
    baseline: Baseline | None = None
    """None when tests are turned off."""
    repro_before: Report | None = None
    trials: tuple[Trial, ...] = ()
    sandbox: str = ""
    command: str = ""
    excluded: tuple[str, ...] = ()
    overruled: dict[str, Overruling] = {}

    def trial(self, group: str) -> Trial | None:
        return next((trial for trial in self.trials if trial.group == group), None)

    def is_excluded(self, test: str) -> bool:
        """An exclusion also covers what lies under it: a file's tests, or a test's parameters."""
        return any(
            test == name or test.startswith(tuple(name + mark for mark in ("::", "[", ".", "/")))
            for name in self.excluded
        )

    def breaks(self, trial: Trial) -> list[str]:
        return [test for test in trial.broken if not self.is_excluded(test)]

    def broken_tests(self) -> list[str]:
        """Every test that some patch breaks, those that the most patches break first."""
        tests = dict.fromkeys(test for trial in self.trials for test in trial.broken)
        return sorted(tests, key=lambda test: -sum(test in trial.broken for trial in self.trials))

    def broken_by_all(self) -> list[str]:
        """Such tests often assert the very behaviour that the issue asks to change."""
        ran = [trial for trial in self.trials if not trial.problem]
        return [test for test in self.breaks(ran[0]) if all(test in trial.broken for trial in ran)] if ran else []

    def verdict(self, group: str) -> Verdict:
        measured = self._measured(self.trial(group))
        if overruling := self.overruled.get(group):
            return Verdict(overruling.status, f"Overruled: {overruling.reason}", measured.faults)
        return measured

    def _measured(self, trial: Trial | None) -> Verdict:
        if self.baseline is None or trial is None:
            return Verdict("untested", "The tests were not run.")
        broken = self.breaks(trial)
        fails_repro = trial.repro is not None and not passes(trial.repro)
        faults = [
            *([trial.problem] if trial.problem else []),
            *([f"Breaks {count(len(broken), 'test')}: {some(broken, 2)}."] if broken else []),
            *(["Fails the reproduction test."] if fails_repro else []),
        ]
        if faults:
            return Verdict("failed", " ".join(faults), len(broken) + fails_repro + bool(trial.problem))
        if self.baseline.problem:
            also = " It passes the reproduction test." if trial.repro else ""
            return Verdict("untested", f"Even without a patch, the suite proves nothing: {self.baseline.problem}{also}")
        merits = [
            *(
                [f"Breaks none of the {count(self.baseline.passed, 'test')} that passed before"]
                if self.baseline.passed
                else []
            ),
            *([f"mends {count(len(trial.fixed), 'failing test')}"] if trial.fixed else []),
            *(["passes the reproduction test"] if trial.repro else []),
        ]
        if not merits:
            return Verdict("untested", "No test passes, with the patch or without it.")
        if trial.broken:
            merits[0] += f", but for {len(trial.broken)} excluded"
        reason = "; ".join(merits)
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
