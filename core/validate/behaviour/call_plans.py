"""This module chooses the functions whose calls are recorded, and the tests that are to make those calls."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from core.validate.behaviour.changed_functions import UnpatchedFunction, changed_functions, functions_in
from core.validate.behaviour.records import Answer
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import Report
from core.validate.runner import RunnerRequest
from core.validate.selection import nearest_files

MAX_CALLS = 4000
"""The tests of one run share this many calls of each function."""
MIN_CALLS_PER_TEST = 10
TESTS_PER_FILE = 20
"""Each file costs time to collect, so a run takes only one file for this many tests."""
MIN_FILES = 3


@dataclass(frozen=True)
class CallPlan:
    functions: list[UnpatchedFunction]
    tests: list[str]
    left_out_tests: int

    def request(self, command: str, baseline: Report) -> RunnerRequest:
        recorded: dict[str, dict[str, tuple[str, ...]]] = {}
        for function in self.functions:
            recorded.setdefault(function.path, {}).setdefault(function.name, function.parameters)
        return RunnerRequest(
            command=command,
            files=sorted(baseline.files_holding(self.tests)),
            tests=sorted(self.tests),
            recorded=recorded,
            calls_per_test=max(MIN_CALLS_PER_TEST, MAX_CALLS // len(self.tests)),
        )


def plan_calls(
    patches: Sequence[PatchUnderTest], baseline: Report, answers: Collection[Answer], max_tests: int
) -> CallPlan:
    """Gives each patch its turn in choosing a test. The calls that have an answer are always among those chosen."""
    unpatched = patches[0].unpatched
    functions = {
        function
        for answer in answers
        for function in functions_in(unpatched, answer.function.rpartition(":")[0])
        if function.id == answer.function
    }
    tests_by_patch = []
    for patch in patches:
        changed = changed_functions(unpatched, patch.with_original_tests, patch.changed_code_files)
        functions.update(changed)
        tests_by_patch.append(_tests_calling(changed, patch, baseline))

    in_turns = (test for test in chain.from_iterable(zip_longest(*tests_by_patch)) if test is not None)
    answered_tests = [answer.test for answer in answers if answer.test in baseline.outcomes]
    wanted = list(dict.fromkeys([*answered_tests, *in_turns]))
    tests = list(dict.fromkeys([*answered_tests, *_in_few_files(wanted, baseline, max_tests)]))
    in_order = sorted(functions, key=lambda function: (function.path, function.lines.start))
    return CallPlan(in_order, tests, left_out_tests=len(wanted) - len(tests))


def _tests_calling(functions: list[UnpatchedFunction], patch: PatchUnderTest, baseline: Report) -> list[str]:
    """Returns the tests that run one of these functions. Those that take a changed branch come first."""
    tests: set[str] = set()
    for mark, reaching_tests in baseline.marks.items():
        path, _, position = mark.rpartition(":")
        line = position.partition(".")[0]
        if line.isdecimal() and any(function.path == path and int(line) in function.lines for function in functions):
            tests.update(reaching_tests)
    tests &= baseline.tests_in(baseline.files)
    if not tests:
        return []
    affected = patch.affected_tests(baseline) or tests
    nearest = baseline.tests_in(nearest_files(patch.unpatched, patch.patched))
    return sorted(tests, key=lambda test: (test not in affected, test not in nearest, test))


def _in_few_files(tests: Iterable[str], baseline: Report, max_tests: int) -> list[str]:
    file_by_test = {test: file for file, tests_in_file in baseline.files.items() for test in tests_in_file}
    max_files = max(MIN_FILES, max_tests // TESTS_PER_FILE)
    files: set[str] = set()
    chosen = []
    for test in tests:
        file = file_by_test.get(test, "")
        if file in files or len(files) < max_files:
            files.add(file)
            chosen.append(test)
    return chosen[:max_tests]
