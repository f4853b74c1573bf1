"""This module finds real fixes in a clone's history. It labels them by plain test runs, and uses no finding.

It walks from the newest commit and passes over merges. A commit is a real fix unless a rule in `DROP_RULES` drops it.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from core import Home, PatchbayError
from core.environments.build import prepare_environment
from core.environments.environment import Environment
from core.environments.planning import propose_plan
from core.repo.capture import Origin, capture, find_repository
from core.repo.git import Git
from core.repo.paths import is_python_test_module, is_test
from core.repo.snapshot import Snapshot
from core.validate.reports import Report
from core.validate.runner import RunnerRequest, open_runner
from sandbox import Limits, choose_sandbox

MAX_FILES = 12
MAX_LINES = 400
MAX_TESTED_COMMITS = 60
"""Mining ends after testing this many commits of one project, so that a project that never builds does not stall it."""
LIMITS = Limits(seconds=600)
FIX = "fix"
DROP_RULES = {
    "not_both": "do not both edit a Python source file and add or edit a test module",
    "too_large": f"change more than {MAX_FILES} files or {MAX_LINES} lines",
    "no_environment": "have a parent whose environment cannot be built",
    "tests_do_not_run": "have test modules that do not run to their end on the commit",
    "fails_own_tests": "fail a test in those modules that did not fail before the commit",
    "no_failing_test": "have no test in those modules that fails on the parent's source and passes on the commit",
}
"""The rules are applied in this order. Each text says what the commits that it drops have in common."""


@dataclass(frozen=True)
class Commit:
    """A Commit is a commit of a clone that has one parent."""

    clone: Path
    id: str
    subject: str

    @property
    def parent(self) -> str:
        return Git(self.clone).text("rev-parse", f"{self.id}^")

    def changed_lines(self, kinds: str = "AMDT") -> dict[str, int]:
        """Returns the number of added and removed lines by path. `kinds` are the letters of git's `--diff-filter`."""
        options = ("-r", "-z", "--numstat", "--no-renames", "--no-commit-id", f"--diff-filter={kinds}")
        lines = {}
        for row in Git(self.clone).names("diff-tree", *options, self.id):
            added, removed, path = row.split("\t", 2)
            is_binary = added == "-"
            lines[path] = 0 if is_binary else int(added) + int(removed)
        return lines

    def edited_sources(self) -> list[str]:
        """Returns the Python source files that the commit edits, with the most changed one first."""
        lines = self.changed_lines("M")
        sources = [path for path in lines if path.endswith(".py") and not is_test(path)]
        return sorted(sources, key=lambda path: -lines[path])

    def test_modules(self) -> tuple[str, ...]:
        """Returns the test modules that the commit adds or edits. Fixtures, helpers and data are not among them."""
        return tuple(path for path in self.changed_lines("AM") if _is_test_module(path))


def _is_test_module(path: str) -> bool:
    return is_python_test_module(path) and is_test(PurePosixPath(path).name)


@dataclass(frozen=True)
class Versions:
    """Versions holds the code before and after a commit."""

    origin: Origin
    """This is the origin of the parent."""
    parent: Snapshot
    fixed: Snapshot

    @classmethod
    def of(cls, home: Home, commit: Commit) -> "Versions":
        origin = capture(home, find_repository(str(commit.clone), commit.parent))
        fixed = capture(home, find_repository(str(commit.clone), commit.id))
        return cls(origin, origin.snapshot(home), fixed.snapshot(home))

    @property
    def tests_alone(self) -> Snapshot:
        """The parent's source with the commit's tests, and with their fixtures and data."""
        test_paths = [path for path in self.parent.changed(self.fixed) if is_test(path)]
        return self.parent.with_entries_of(self.fixed, test_paths)

    @property
    def command(self) -> str:
        return propose_plan(self.parent).command

    def environment(self) -> Environment:
        """Returns the parent's environment. A check of the commit finds the same one in the cache."""
        return prepare_environment(propose_plan(self.parent), self.origin, self.parent, choose_sandbox())


@dataclass
class Mined:
    """Mined holds a project's real fixes, and how many commits each rule dropped on the way to them."""

    fixes: list[Commit] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)


def mine(home: Home, clone: Path, wanted: int) -> Mined:
    """Returns the clone's newest real fixes. The labels that need test runs are kept in a file of the home folder."""
    file_name = f"mined-{clone.name}.json"
    labels = home.read_table(file_name, "run the benchmark again")
    mined = Mined()
    tested = 0
    for commit in _history(clone):
        if len(mined.fixes) == wanted or tested == MAX_TESTED_COMMITS:
            break
        label = _rule_against_shape(commit)
        if label is None:
            tested += 1
            if commit.id not in labels:
                labels[commit.id] = _label_by_tests(home, commit)
                home.write(file_name, json.dumps(labels, indent=2))
                print(f"  Mined {commit.id[:10]}: {labels[commit.id]}", flush=True)
            label = labels[commit.id]
        if label == FIX:
            mined.fixes.append(commit)
        else:
            mined.dropped[label] += 1
    return mined


def _history(clone: Path) -> Iterator[Commit]:
    for row in Git(clone).names("log", "-z", "--min-parents=1", "--max-parents=1", "--format=%H %s"):
        commit_id, _, subject = row.partition(" ")
        yield Commit(clone, commit_id, subject)


def _rule_against_shape(commit: Commit) -> str | None:
    """Returns the rule that drops the commit without any test run, if there is one."""
    if not commit.edited_sources() or not commit.test_modules():
        return "not_both"
    lines = commit.changed_lines()
    if len(lines) > MAX_FILES or sum(lines.values()) > MAX_LINES:
        return "too_large"
    return None


def _label_by_tests(home: Home, commit: Commit) -> str:
    """Returns `FIX`, or the rule that drops the commit."""
    versions = Versions.of(home, commit)
    try:
        environment = versions.environment()
    except PatchbayError:
        return "no_environment"
    modules = commit.test_modules()
    request = RunnerRequest(command=versions.command, files=modules)
    with open_runner(home, environment, LIMITS, 1) as runner:
        after = runner.run(versions.fixed, request)
        if after.problem or not after.passed:
            return "tests_do_not_run"
        if after.failing:
            old_modules = [path for path in modules if path in versions.parent.entries]
            original = runner.run(versions.parent, request.but(files=old_modules)) if old_modules else Report()
            if not set(after.failing) <= set(original.failing):
                return "fails_own_tests"
        before = runner.run(versions.tests_alone, request)
    return FIX if _has_fail_to_pass(before, after) else "no_failing_test"


def _has_fail_to_pass(before: Report, after: Report) -> bool:
    if any(after.has_passed(test) for test in before.failing):
        return True
    # A module that cannot be imported fails under an id of its own, and its tests are missing from the report.
    could_not_load = bool(before.problem) or any(test not in after.outcomes for test in before.failing)
    return could_not_load and any(test not in before.outcomes for test in after.passed)
