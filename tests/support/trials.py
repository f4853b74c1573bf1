"""These are aids for testing the verdict rules."""

from typing import NamedTuple

from core.repo.snapshot import Snapshot
from core.validate.runner import RunnerRequest


def statuses(trials):
    return [trials.verdict(trial.group).status for trial in trials.trials]


def findings(trials):
    return [trials.verdict(trial.group).finding for trial in trials.trials]


class Call(NamedTuple):
    snapshot: Snapshot
    request: RunnerRequest


class ScriptedRunner:
    """A ScriptedRunner runs nothing. It answers each call with the next report of its script, and records the call.

    It raises if the script runs out. Used in a `with` statement, it also raises if a report is left over.
    """

    def __init__(self, *script):
        self._script = list(script)
        self.calls = []

    def run(self, snapshot, order):
        if not self._script:
            raise AssertionError(f"The script has no report for run {len(self.calls) + 1}: {order!r}")
        self.calls.append(Call(snapshot, order))
        return self._script.pop(0)

    def __enter__(self):
        return self

    def __exit__(self, error_type, error, traceback):
        if error is None and self._script:
            raise AssertionError(f"After {len(self.calls)} runs, the script has {len(self._script)} more reports.")
