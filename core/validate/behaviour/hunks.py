"""This module takes each hunk out of a patch in turn, to find those that no test and no example needs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

from core.issue_examples.example import IssueExample
from core.repair.review import review_patch
from core.repo.diffs import FileDiff, read_diff
from core.repo.languages import is_code
from core.repo.outline import Span
from core.repo.snapshot import Snapshot
from core.validate.behaviour.records import ExampleResults, HunkResults
from core.validate.example_runs import run_example
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import Report
from core.validate.repro_runs import run_repro
from core.validate.runner import RunnerRequest, RunsTests
from core.validate.settings import Repro
from core.validate.trial import Trial, passes

MAX_HUNKS = 30


@dataclass(frozen=True)
class Hunk:
    place: Span
    """These are its changed lines in the patched file."""
    file_without_it: bytes | None


def source_hunks(patch: PatchUnderTest) -> list[Hunk]:
    """Returns the hunks in source code. Those in tests, docs and data are not expected to be needed by a test."""
    patched = patch.parts.code_with_own_tests
    hunks: list[Hunk] = []
    for file in read_diff(patch.unpatched.diff(patched)):
        is_only_source = file.path in patch.changed_code_files and file.path not in patch.parts.test_files
        if is_only_source and is_code(file.path):
            hunks += _hunks_of(file, patch.unpatched.read(file.path), patched.read(file.path))
    return hunks


def _hunks_of(file: FileDiff, old: bytes | None, new: bytes | None) -> Iterator[Hunk]:
    # git ends a line at "\n" alone, so `splitlines` would not do.
    old_lines = (old or b"").split(b"\n")
    new_lines = (new or b"").split(b"\n")
    shift = 0
    for lines, old_start in zip(file.hunks, file.lines_above_hunks, strict=True):
        old_end = old_start + sum(line.sign != "+" for line in lines)
        new_start = old_start + shift
        new_end = new_start + sum(line.sign != "-" for line in lines)
        shift = new_end - old_end
        reverted = [*new_lines[:new_start], *old_lines[old_start:old_end], *new_lines[new_end:]]
        context_above = next(index for index, line in enumerate(lines) if line.sign != " ")
        first = new_start + context_above + 1
        last = max((line.new or 0 for line in lines if line.sign == "+"), default=first)
        yield Hunk(Span(path=file.path, start=first, end=last), None if old is None else b"\n".join(reverted))


@dataclass
class HunkTrial:
    """A HunkTrial tries one patch without each of its hunks."""

    runner: RunsTests
    parallel: int
    baseline: Report
    patch: PatchUnderTest
    trial: Trial
    repro: Repro | None
    example: IssueExample | None
    example_results: ExampleResults

    @property
    def likely_seconds(self) -> float:
        files = self._request.files
        share = 1.0 if files is None else len(self.baseline.tests_in(files)) / max(len(self.baseline.outcomes), 1)
        seconds_per_run = max(self.baseline.seconds * share, min(self.baseline.seconds, 1.0))
        return (len(source_hunks(self.patch)) + 1) * seconds_per_run / self.parallel

    def run(self) -> HunkResults:
        hunks = source_hunks(self.patch)
        if len(hunks) > MAX_HUNKS:
            return HunkResults(problem=f"It has {len(hunks)} hunks of source code. At most {MAX_HUNKS} are tried.")
        with_all = self._run_tests(self.patch.parts.code_with_own_tests)
        if with_all.problem:
            return HunkResults(problem=with_all.problem)
        with ThreadPoolExecutor(self.parallel) as pool:
            needed = list(pool.map(lambda hunk: self._is_needed(hunk, with_all), hunks))
        unneeded = [hunk.place for hunk, is_needed in zip(hunks, needed, strict=True) if not is_needed]
        return HunkResults(tried=len(hunks), unneeded=unneeded)

    @cached_property
    def _request(self) -> RunnerRequest:
        """Asks for the files of the affected tests and of the patch's own. Where those are unknown, it asks for all."""
        parts = self.patch.parts
        affected = self.patch.affected_tests(self.baseline)
        own_modules = parts.own_test_modules if parts.test_files else []
        if affected is None or own_modules is None:
            return RunnerRequest(command=self.patch.command)
        files = {*self.baseline.files_holding([*affected, *self.trial.fixed]), *own_modules}
        return RunnerRequest(command=self.patch.command, files=sorted(files & parts.patched.entries.keys()))

    def _run_tests(self, snapshot: Snapshot) -> Report:
        return Report() if self._request.files == () else self.runner.run(snapshot, self._request)

    def _is_needed(self, hunk: Hunk, with_all: Report) -> bool:
        without = self.patch.parts.code_with_own_tests.with_files({hunk.place.path: hunk.file_without_it})
        if review_patch(self.patch.unpatched, without).undefined or self._changes_the_example(without):
            return True
        if self.repro and self.trial.repro and passes(self.trial.repro):
            repro_report = run_repro(self.runner, without, self.repro, RunnerRequest(command=self.patch.command))
            if not passes(repro_report):
                return True
        report = self._run_tests(without)
        return bool(report.problem) or not all(report.has_passed(test) for test in with_all.passed)

    def _changes_the_example(self, snapshot: Snapshot) -> bool:
        if self.example is None or self.trial.group not in self.example_results.groups:
            return False
        observations = run_example(self.runner, snapshot, self.example, self.patch.command).observations
        for observed in self.example_results.inputs:
            with_all = observed.result_of(self.trial.group)
            without = observations.get(observed.key)
            if with_all and (without is None or without.result != with_all.observation.result):
                return True
        return False
