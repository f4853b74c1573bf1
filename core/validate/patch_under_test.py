"""A PatchUnderTest holds what one patch changes, and what the test runs have shown of it so far."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from core.repo.doctests import doctests_in
from core.repo.snapshot import Snapshot
from core.validate.commands import ends_with_its_runner
from core.validate.own_tests import OwnRuns, run_own_tests
from core.validate.patch_parts import PatchParts
from core.validate.reports import Report
from core.validate.runner import RunnerRequest, RunsTests
from core.validate.selection import affected_tests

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
    _own_runs: OwnRuns | None = None
    _affected_tests: set[str] | None = None
    _knows_affected_tests: bool = False

    @cached_property
    def parts(self) -> PatchParts:
        return PatchParts(self.unpatched, self.patched, self.command)

    @property
    def changed_code_files(self) -> tuple[str, ...]:
        return self.parts.code_files

    @property
    def with_original_tests(self) -> Snapshot:
        return self.parts.code_with_old_tests

    @property
    def changed_statements(self) -> dict[str, tuple[int, ...]]:
        return self.parts.changed_statements

    @property
    def can_change_any_test(self) -> bool:
        """Whether the patch changes the tests' set-up or shared files, which only the whole suite can judge."""
        return bool(self.parts.setup_files) or self.parts.has_shared_test_files

    def own_runs(self, runner: RunsTests) -> OwnRuns | None:
        """Returns the runs of the tests that the patch adds or changes, or None if it has no such tests."""
        if self._own_runs is None and self.parts.test_files:
            self._own_runs = run_own_tests(runner, self.parts)
        return self._own_runs

    def request(self, files: Collection[str] | None = None, left_out: Collection[str] = ()) -> RunnerRequest:
        """Returns a request to run the tests in these files, by default all, and to watch the changed statements."""
        return RunnerRequest(
            command=self.command,
            changed=self.changed_code_files,
            files=None if files is None else tuple(sorted(files)),
            left_out=tuple(sorted(left_out)),
            watched=dict(self.changed_statements),
        )

    def tolerated_failures(self, baseline: Report) -> list[str]:
        """Returns the tests at whose failure no run stops: those that failed before, and those that it may rewrite."""
        return [*baseline.failing, *sorted(baseline.tests_in(self.parts.test_files))]

    def affected_tests(self, baseline: Report) -> set[str] | None:
        """Returns the tests that the patch can affect, or None if it needs the whole suite.

        `baseline` is the report of the whole suite without any patch. There is only one, so the answer is cached.
        """
        if not self._knows_affected_tests:
            self._affected_tests = self._find_affected_tests(baseline)
            self._knows_affected_tests = True
        return self._affected_tests

    def _find_affected_tests(self, baseline: Report) -> set[str] | None:
        if not ends_with_its_runner(self.command) or self.can_change_any_test or self._changes_a_doctest():
            return None
        tests = affected_tests(self.unpatched, self.with_original_tests, self.changed_code_files, baseline)
        if tests is None or len(tests) > len(baseline.outcomes) * MAX_AFFECTED_SHARE:
            return None
        return tests

    def _changes_a_doctest(self) -> bool:
        return any(
            doctests_in(self.unpatched.read(path) or b"") != doctests_in(self.patched.read(path) or b"")
            for path in self.changed_code_files
            if path.endswith(".py")
        )
