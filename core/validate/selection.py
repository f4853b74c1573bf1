"""Which tests a patch can affect. Whenever that is in doubt, the answer is all of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from core.repo.diffs import read_diff
from core.repo.graph import belongs_to_tests, dependency_graph
from core.repo.snapshot import Snapshot
from core.validate.branches import changed_branches
from core.validate.reports import Report

NEAREST_FILES = 2
TEST_MODULE = re.compile(r"(^|/)(test[^/]*|[^/]*_test)\.py$")
_IMPORT = re.compile(rb"^(?:import|from)\s.*", re.M)
_AROUND, _BLIND, _LOADED = "around ", "?:0", 0  # As the probe writes them.


def nearest_files(snapshot: Snapshot, patched: Snapshot) -> tuple[str, ...]:
    """The test files that are named after what a patch changes, or that mention it most. Needs no test run."""
    names = set()
    for file in read_diff(snapshot.diff(patched)):
        if not file.created and file.path.endswith(".py") and not belongs_to_tests(snapshot, file.path):
            outline = snapshot.source(file.path).outline
            lines = [
                line.old or hunk[len(hunk) // 2].old or 0 for hunk in file.hunks for line in hunk if line.sign != " "
            ]
            names |= {element.short_name for line in lines for element in outline.around(line)}
            names.add(PurePosixPath(file.path).stem)
    return _mentioning(snapshot, frozenset(name for name in names if not name.startswith("__")))


@lru_cache(maxsize=64)
def _mentioning(snapshot: Snapshot, names: frozenset[str]) -> tuple[str, ...]:
    paths = [path for path in snapshot.files if TEST_MODULE.search(path)]
    counts = {
        source.path: {name: source.data.count(name.encode()) for name in names} for source in snapshot.sources(paths)
    }
    # A name that many files mention, such as `get`, says little.
    spread = {name: sum(bool(found[name]) for found in counts.values()) or 1 for name in names}
    scores = {
        path: sum((min(found[name], 20) + 20 * (name.strip("_").lower() in path)) / spread[name] for name in names)
        for path, found in counts.items()
    }
    return tuple(sorted((path for path in scores if scores[path]), key=lambda path: -scores[path])[:NEAREST_FILES])


def affected_tests(snapshot: Snapshot, patched: Snapshot, changed: Sequence[str], baseline: Report) -> set[str] | None:
    """From the marks that the baseline's tests left in the changed files. None stands for every test."""
    reached = set(baseline.marks.get(_BLIND, ()))
    if "" in reached or not baseline.files:
        return None
    for path in changed:
        if f"{path}:{_LOADED}" not in baseline.marks:
            return None  # Not Python, new, or loaded in a way that the probe does not see.
        marks = {mark.removeprefix(f"{path}:"): tests for mark, tests in baseline.marks.items()}
        old, new = snapshot.read(path) or b"", patched.read(path) or b""
        branches = changed_branches(old, new, marks)
        tests = {test for branch in branches or () for test in marks[branch]}
        untried_import = not tests and _IMPORT.findall(old) != _IMPORT.findall(new)
        if branches is None or "" in tests or untried_import:
            files = _test_files_depending_on(snapshot, path, baseline)
            if files is None:
                return None
            tests = {test for mark, tests in baseline.marks.items() if mark.startswith(f"{path}:") for test in tests}
            tests |= {_AROUND + file for file in files}
        reached |= tests
    shared = [baseline.files.get(name.removeprefix(_AROUND), ()) for name in reached if name.startswith(_AROUND)]
    placed = {test for tests in baseline.files.values() for test in tests}
    return reached.union(*shared, baseline.outcomes.keys() - placed) & baseline.outcomes.keys()


def _test_files_depending_on(snapshot: Snapshot, path: str, baseline: Report) -> set[str] | None:
    """For what happens on import. Imports tell the whole story only if they alone lead from the tests to the file."""
    import networkx

    graph = dependency_graph(snapshot)
    if path not in graph:
        return None
    dependents = networkx.ancestors(graph, path) | {path}
    loaded_by_name = [file for file in dependents if graph.in_degree(file) == 0 and file not in baseline.files]
    return None if loaded_by_name else dependents & baseline.files.keys()
