"""A PatchUnderTest holds what one patch changes, and what the test runs have shown of it so far."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from core.repair.review import review_patch
from core.repo.graph import belongs_to_tests
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.commands import ends_with_its_runner
from core.validate.reports import Report
from core.validate.runner import RunnerRequest
from core.validate.selection import affected_tests
from core.validate.verdicts import Break

MAX_AFFECTED_SHARE = 0.8
"""A patch that can affect more than this share of the tests gets the whole suite."""


@dataclass
class PatchUnderTest:
    """The rules read the patch from this object, and note in it what they need to know at the next step."""

    unpatched: Snapshot
    patched: Snapshot
    command: str
    passed_tests: set[str] = field(default_factory=set)
    """These tests have passed with the patch."""
    compared_tests: set[str] = field(default_factory=set)
    """These tests pass without the patch, and have been run with it."""
    stopped_early: bool = False
    """The last run stopped at a failure, and left out its remaining tests."""
    _affected_tests: set[str] | None = None
    _knows_affected_tests: bool = False

    @cached_property
    def changed_code_files(self) -> tuple[str, ...]:
        """Returns the changed files that do not belong to the tests."""
        return tuple(path for path in self.unpatched.changed(self.patched) if path not in self._changed_test_files)

    @cached_property
    def _changed_test_files(self) -> list[str]:
        return [path for path in self.unpatched.changed(self.patched) if belongs_to_tests(self.unpatched, path)]

    @cached_property
    def with_original_tests(self) -> Snapshot:
        """Returns the patched code with the unpatched test files, so that a patch cannot pass by editing its tests."""
        originals = {path: self.unpatched.read(path) for path in self._changed_test_files}
        return self.patched.with_files(originals) if originals else self.patched

    @property
    def changed_statements(self) -> dict[str, tuple[int, ...]]:
        """Returns the first line of each statement that the patch adds or changes, by file."""
        statements = review_patch(self.unpatched, self.patched).statements
        return {path: lines for path, lines in statements.items() if lines}

    def request(self, files: Collection[str] | None = None, tests: Collection[str] | None = None) -> RunnerRequest:
        """Returns a request to run these tests, by default all, and to watch the changed statements."""
        return RunnerRequest(
            command=self.command,
            changed=self.changed_code_files,
            files=None if files is None else tuple(sorted(files)),
            tests=None if tests is None else tuple(sorted(tests)),
            watched=dict(self.changed_statements),
        )

    def affected_tests(self, baseline: Report) -> set[str] | None:
        """Returns the tests that the patch can affect, or None if it needs the whole suite.

        `baseline` is the report of the whole suite without any patch. There is only one, so the answer is cached.
        """
        if not self._knows_affected_tests:
            self._affected_tests = self._find_affected_tests(baseline)
            self._knows_affected_tests = True
        return self._affected_tests

    def _find_affected_tests(self, baseline: Report) -> set[str] | None:
        if not ends_with_its_runner(self.command):
            return None
        tests = affected_tests(self.unpatched, self.with_original_tests, self.changed_code_files, baseline)
        if tests is None or len(tests) > len(baseline.outcomes) * MAX_AFFECTED_SHARE:
            return None
        return tests

    def rewritten_tests(self, baseline: Report) -> dict[str, Break]:
        """Returns a Break for each test that passed in the baseline and whose function the patch changes or removes."""
        patterns = []
        for path in self._changed_test_files:
            changed_functions = _functions(self.unpatched, path) - _functions(self.patched, path)
            patterns += [_test_id_pattern(path, name) for name, _ in changed_functions]
        if not patterns:
            return {}
        any_pattern = re.compile("|".join(patterns))
        rewritten = Break(outcome="rewritten", detail="The patch changes, skips or deletes this test.")
        return {test: rewritten for test in baseline.passed if any_pattern.search(test)}


def _functions(snapshot: Snapshot, path: str) -> set[tuple[str, tuple[str, ...]]]:
    """Returns the dotted name and the lines of each function in a file."""
    source = Source(path, snapshot.read(path) or b"")
    return {
        (element.name, tuple(source.lines[element.start - 1 : element.end]))
        for element in source.outline.elements
        if element.kind == "function"
    }


def _test_id_pattern(path: str, function: str) -> str:
    """Returns a regular expression for the ids that pytest and unittest give to a test function.

    For `Ops.test_half` in `tests/test_ops.py`, it finds `test_ops.py::Ops::test_half[2]` and `test_ops.Ops.test_half`.
    """
    module = re.escape(PurePosixPath(path).stem)
    name = r"(?:::|\.)".join(re.escape(part) for part in function.split("."))
    return rf"\b{module}(?:\.py::|\.){name}(?:\[|$)"
