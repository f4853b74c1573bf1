"""This module records the calls to changed functions while tests run, without any patch and with each.

These runs are apart from those that give the findings, so recording can never change a test's verdict.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from core.validate.behaviour.call_plans import plan_calls
from core.validate.behaviour.differences import most_telling_first
from core.validate.behaviour.records import Answer, CallResults, ObservedInput
from core.validate.behaviour.stability import UNPATCHED, Observations, compare_versions
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import Report
from core.validate.runner import RunsTests
from core.validate.trial import Trial

MIN_TESTS = 20
MAX_TESTS = 2000
MAX_KEPT_CALLS = 40
RUNS_PER_VERSION = 2
SECONDS_TO_START = 2.0
"""In less time than this, no calls can be compared."""
SECONDS_FOR_RECORDING = 60
"""A run that records calls may take this much longer than twice the baseline."""


@dataclass(frozen=True)
class CallRecording:
    """A CallRecording compares the calls for some groups, within a time that it is given."""

    runner: RunsTests
    parallel: int
    baseline: Report
    patches: Mapping[str, PatchUnderTest]
    """These are the patches to observe, by group and best first."""
    trials: Mapping[str, Trial]
    answers: Collection[Answer]

    def run(self, seconds: float | None) -> CallResults:
        """Returns the calls that differ. With `seconds`, it leaves out the tests and groups that would not fit."""
        patches = list(self.patches.values())
        plan = plan_calls(patches, self.baseline, self.answers, self._max_tests(seconds))
        if not plan.functions:
            return self._nothing("No existing Python function is changed, so there are no calls to compare.")
        if not plan.tests:
            return self._nothing("No test is known to call a changed function, so there are no calls to compare.")
        if seconds is not None and seconds < SECONDS_TO_START:
            return CallResults(left_out_groups=list(self.patches))
        request = plan.request(patches[0].command, self.baseline)
        request = request.but(seconds=2 * self.baseline.seconds + SECONDS_FOR_RECORDING)
        before = self.runner.run(patches[0].unpatched, request)
        if before.problem:
            return self._nothing(f"The calls could not be recorded. {before.problem}")

        def observe(group: str, attempt: int) -> Observations:
            snapshot = patches[0].unpatched if group == UNPATCHED else self.patches[group].with_original_tests
            return self._trusted_calls(self.runner.run(snapshot, request.but(attempt=attempt)), group)

        groups = list(self.patches)[: self._max_groups(seconds, before.seconds)]
        inputs = compare_versions(observe, groups, self.parallel).inputs
        compared = [observed for observed in inputs if any(result.groups for result in observed.results)]
        return CallResults(
            inputs=self._worth_keeping(compared),
            groups=groups,
            left_out_groups=[group for group in self.patches if group not in groups],
            compared=len(compared),
            tests=len({observed.before.observation.test for observed in compared}),
            left_out_tests=0 if seconds is None else plan.left_out_tests,
        )

    def _nothing(self, problem: str) -> CallResults:
        return CallResults(groups=list(self.patches), problem=problem)

    def _max_tests(self, seconds: float | None) -> int:
        """Half of each run's time goes to its tests, and the rest is left for starting up and for recording."""
        if seconds is None:
            return MAX_TESTS
        runs = RUNS_PER_VERSION * (len(self.patches) + 1)
        seconds_for_tests = seconds * self.parallel / runs / 2
        seconds_per_test = max(self.baseline.seconds, 0.001) / len(self.baseline.outcomes)
        return max(MIN_TESTS, min(MAX_TESTS, int(seconds_for_tests / seconds_per_test)))

    def _max_groups(self, seconds: float | None, seconds_per_run: float) -> int:
        if seconds is None:
            return len(self.patches)
        versions = int(seconds * self.parallel / max(seconds_per_run, 0.001) / RUNS_PER_VERSION)
        return max(0, versions - 1)

    def _trusted_calls(self, report: Report, group: str) -> Observations:
        """Leaves out the calls of a test that recording has disturbed, and calls that cannot be told apart."""
        trial = self.trials.get(group)
        known_to_differ = {*trial.broken, *trial.fixed, *trial.changed_tests} if trial else set()
        undisturbed = {
            test
            for test, outcome in report.outcomes.items()
            if outcome == self.baseline.outcomes.get(test) or test in known_to_differ
        }
        times_seen = Counter(call.key for call in report.observations)  # Each subprocess counts its calls from 1.
        return {
            call.key: call for call in report.observations if call.test in undisturbed and times_seen[call.key] == 1
        }

    def _worth_keeping(self, inputs: list[ObservedInput]) -> list[ObservedInput]:
        """Keeps the calls with an answer, one for each way in which the groups split, and then the most telling."""
        answered_keys = {answer.key for answer in self.answers}
        answered = [observed for observed in inputs if observed.key in answered_keys]
        by_content: dict[object, ObservedInput] = {}
        by_split: dict[object, ObservedInput] = {}
        for observed in most_telling_first(observed for observed in inputs if observed.changes):
            results = tuple((result.observation.result, result.groups) for result in observed.results)
            by_content.setdefault((observed.text, results), observed)
            by_split.setdefault(tuple(result.groups for result in observed.results), observed)
        kept = {observed.key: observed for observed in [*answered, *by_split.values(), *by_content.values()]}
        return list(kept.values())[: MAX_KEPT_CALLS + len(answered)]
