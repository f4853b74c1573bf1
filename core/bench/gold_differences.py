"""This module shows where patches behave otherwise than the gold patch, on the issue's example and on tests' calls."""

from collections.abc import Collection, Mapping

from core.issue_examples.example import IssueExample
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate.behaviour.call_inputs import CallRecording
from core.validate.behaviour.differences import most_telling_first
from core.validate.behaviour.example_inputs import observe_example
from core.validate.behaviour.records import Answer, CallResults, ExampleResults, ObservedInput
from core.validate.behaviour.stability import UNPATCHED
from core.validate.patch_under_test import PatchUnderTest
from core.validate.runner import Runner
from core.validate.steps import baseline_request
from core.validate.trial import Trial

GOLD = "gold"
"""This takes the place of a group's label for the gold patch."""
SECONDS_FOR_CALLS = 60.0


class GoldComparison(Record):
    example: ExampleResults | None
    calls: CallResults

    @property
    def inputs(self) -> list[ObservedInput]:
        return [*(self.example.inputs if self.example else ()), *self.calls.inputs]

    def differences_of(self, label: str) -> list[ObservedInput]:
        """Returns the inputs on which both this patch and the gold patch were seen, with different results."""
        differences = []
        for observed in self.inputs:
            own = observed.result_of(label)
            gold = observed.result_of(GOLD)
            if own and gold and own is not gold:
                differences.append(observed)
        return most_telling_first(differences)


def compare_with_gold(
    runner: Runner,
    snapshot: Snapshot,
    command: str,
    example: IssueExample | None,
    patched: Mapping[str, Snapshot],
    wanted_calls: Collection[Answer] = (),
    *,
    trials: Mapping[str, Trial] | None = None,
) -> GoldComparison:
    """`patched` holds the code with each patch by a label, and first that with the gold patch, under `GOLD`.

    The calls of a test that ends otherwise with a patch are left out, unless that patch's trial names the test.
    """
    patches = {label: PatchUnderTest(snapshot, code, command) for label, code in patched.items()}
    example_results = None
    if example:
        versions = {UNPATCHED: snapshot} | {label: patch.with_original_tests for label, patch in patches.items()}
        example_results = observe_example(runner, versions, example, command, runner.parallel)
    baseline = runner.run(snapshot, baseline_request(command, patches.values()))
    if baseline.problem:
        return GoldComparison(example=example_results, calls=CallResults(problem=baseline.problem))
    recording = CallRecording(runner, runner.parallel, baseline, patches, trials=trials or {}, answers=wanted_calls)
    return GoldComparison(example=example_results, calls=recording.run(SECONDS_FOR_CALLS))
