"""This module compares predicted patches with the gold patch, for a person who has to judge them.

Each patch is compared alone, so that no other patch takes its time or crowds out its differences.
"""

from collections.abc import Mapping
from typing import Literal

from core.bench.gold_differences import GOLD, GoldComparison, compare_with_gold
from core.bench.grading import apply_patch
from core.errors import InputError
from core.issue_examples.example import IssueExample
from core.issue_examples.reading import example_from_issue
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate.behaviour.call_inputs import SECONDS_FOR_RECORDING
from core.validate.behaviour.records import CallResults, ExampleResults, ObservedInput
from core.validate.behaviour.stability import UNPATCHED, Observations, compare_versions
from core.validate.commands import command_for_nearest_tests
from core.validate.observations import Observation
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import NOT_REBUILT, Report
from core.validate.runner import Runner, RunnerRequest
from core.validate.steps import baseline_request
from core.validate.trial import Trial
from core.wording import count

CANDIDATE = "candidate"
"""This takes the place of a group's label for the patch that is compared with the gold patch."""
WHOLE_RUN = "The run of the tests"
"""This input stands for all the tests, so that a crash or an endless loop is a difference too."""
MAX_KEPT_INPUTS = 12
MAX_KEPT_TESTS = 5
ComparisonOutcome = Literal["differs", "same", "not_compared"]


class PatchComparison(Record):
    """A PatchComparison holds where one patch behaves otherwise than the gold patch, and what was tried."""

    inputs: tuple[ObservedInput, ...] = ()
    """These are the most telling statements and calls on which the two differ."""
    tests: tuple[ObservedInput, ...] = ()
    """These are the first tests that end otherwise with the two."""
    unseen: tuple[ObservedInput, ...] = ()
    """One of the two changes the result of these inputs, and the other was not seen on them."""
    statement_count: int = 0
    test_count: int = 0
    call_count: int = 0
    """This many calls were seen without a patch, and with at least one of the two."""
    notes: tuple[str, ...] = ()
    """These sentences say what could not be compared, and why."""

    @property
    def outcome(self) -> ComparisonOutcome:
        if self.inputs or self.tests:
            return "differs"
        return "same" if self.statement_count or self.test_count else "not_compared"

    def describe(self) -> str:
        """Says what was compared, and what was not."""
        compared = []
        if self.statement_count:
            compared.append(f"{count(self.statement_count, 'statement')} of the issue's example")
        if self.test_count:
            compared.append(count(self.test_count, "existing test"))
        sentences = [f"Compared on {' and '.join(compared)}."] if compared else []
        if self.call_count:
            sentences.append(f"Recorded {count(self.call_count, 'call')} to changed functions.")
        return " ".join([*sentences, *self.notes])


def compare_patches(
    snapshot: Snapshot, command: str, issue: str, gold_patch: bytes, patches: Mapping[str, bytes], runner: Runner
) -> dict[str, PatchComparison]:
    """Returns each patch's comparison under the patch's key. It opens no store, so another process can run it."""
    try:
        with_gold = apply_patch(snapshot, gold_patch)
    except InputError as error:
        return dict.fromkeys(patches, PatchComparison(notes=[f"The gold patch does not apply. {error}"]))
    comparisons = {}
    patched = {}
    for key, patch in patches.items():
        try:
            patched[key] = apply_patch(snapshot, patch)
        except InputError as error:
            comparisons[key] = PatchComparison(notes=[f"This patch does not apply. {error}"])
    # With one command for all, the runner's cache answers most runs of the unpatched code and the gold patch.
    command = command_for_nearest_tests(snapshot, command, [with_gold, *patched.values()])
    example = example_from_issue(issue, snapshot)
    for key, code in patched.items():
        comparisons[key] = _compare_pair(runner, snapshot, command, example, {GOLD: with_gold, CANDIDATE: code})
    return comparisons


def _compare_pair(
    runner: Runner, snapshot: Snapshot, command: str, example: IssueExample | None, pair: Mapping[str, Snapshot]
) -> PatchComparison:
    patches = {label: PatchUnderTest(snapshot, code, command) for label, code in pair.items()}
    baseline = runner.run(snapshot, baseline_request(command, patches.values()))
    tests, test_notes = _observe_tests(runner, baseline, patches)
    # A test that a patch is known to change keeps its calls, which are the very ones that show how.
    # The recording treats a trial's broken and fixed tests alike, so all are given as fixed.
    trials = {
        label: Trial(group=label, fixed=[test.key for test in tests if test.is_changed_by(label)]) for label in pair
    }
    observed = compare_with_gold(runner, snapshot, command, example, pair, trials=trials)
    compared_tests = [test for test in tests if _is_seen_with_both(test)]
    differing_tests = [test for test in compared_tests if test.result_of(GOLD) is not test.result_of(CANDIDATE)]
    unseen = [each for each in observed.inputs if each.changes and not _is_seen_with_both(each)]
    call_notes = [] if baseline.problem else _notes_on_calls(observed.calls)
    return PatchComparison(
        inputs=observed.differences_of(CANDIDATE)[:MAX_KEPT_INPUTS],
        tests=differing_tests[:MAX_KEPT_TESTS],
        unseen=unseen[:MAX_KEPT_INPUTS],
        statement_count=_count_statements(observed),
        test_count=sum(test.key != WHOLE_RUN for test in compared_tests),
        call_count=0 if observed.calls.left_out_groups else observed.calls.compared,
        notes=[*_notes_on_example(observed.example), *test_notes, *call_notes],
    )


def _observe_tests(
    runner: Runner, baseline: Report, patches: Mapping[str, PatchUnderTest]
) -> tuple[list[ObservedInput], list[str]]:
    """Returns each test with its outcomes as the results, and sentences on the runs that prove nothing."""
    if baseline.problem:
        return [], [f"The tests do not run without a patch. {baseline.problem}"]
    gold = patches[GOLD]
    problems = {}

    def observe(label: str, attempt: int) -> Observations:
        request = RunnerRequest(
            command=gold.command, seconds=2 * baseline.seconds + SECONDS_FOR_RECORDING, attempt=attempt
        )
        if label == UNPATCHED:
            report = runner.run(gold.unpatched, request) if attempt else baseline
        else:
            patch = patches[label]
            report = runner.run(patch.with_original_tests, request.but(changed=patch.changed_code_files))
        if report.problem:
            problems[label] = report.problem
        return _outcomes_as_observations(report, baseline)

    tests = compare_versions(observe, list(patches), runner.parallel).inputs
    names = {UNPATCHED: "Without a patch", GOLD: "With the gold patch", CANDIDATE: "With this patch"}
    return tests, [f"{name}: {problems[label]}" for label, name in names.items() if label in problems]


def _outcomes_as_observations(report: Report, baseline: Report) -> Observations:
    if report.problem.startswith(NOT_REBUILT):
        return {}
    if report.problem:
        results = {WHOLE_RUN: "went wrong"}
    else:
        results = {WHOLE_RUN: "completed"} | {test: report.outcomes.get(test, "not run") for test in baseline.outcomes}
    return {test: Observation(key=test, input=test, value=result) for test, result in results.items()}


def _is_seen_with_both(observed: ObservedInput) -> bool:
    return bool(observed.result_of(GOLD) and observed.result_of(CANDIDATE))


def _count_statements(observed: GoldComparison) -> int:
    """An example that does not run fails alike with every patch, which shows nothing."""
    if observed.example is None or observed.example.problem:
        return 0
    return sum(map(_is_seen_with_both, observed.example.inputs))


def _notes_on_example(results: ExampleResults | None) -> list[str]:
    if results is None:
        return ["The issue has no example to run."]
    if results.problem:
        return [f"The issue's example does not run as it is. {results.problem}"]
    if results.varying:
        return [f"Left out: {count(len(results.varying), 'statement')} whose result varies."]
    return []


def _notes_on_calls(calls: CallResults) -> list[str]:
    if calls.problem:
        return [calls.problem]
    if calls.left_out_groups:
        return ["The tests are too slow to compare their calls."]
    if calls.left_out_tests:
        return [f"There was no time for the calls of {count(calls.left_out_tests, 'test')}."]
    return []
