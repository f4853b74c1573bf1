"""This module finds the tests that a patch can affect. Whenever that is in doubt, the answer is all of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from core.repo.diffs import read_diff
from core.repo.graph import dependency_graph
from core.repo.paths import is_python_test_module
from core.repo.snapshot import Snapshot
from core.repo.suite_files import belongs_to_tests
from core.validate.branches import changed_branches
from core.validate.frameworks.python_modules import module_name
from core.validate.reports import IMPORTED_LINE, Report

NEAREST_FILES = 2
MAX_MENTIONS = 20
"""No more mentions of a name than this count for one file. A name in the file's path counts as this many more."""
_TOP_LEVEL_IMPORT = re.compile(rb"^(?:import|from)\s.*", re.M)

# The probe writes these three into a report's marks.
_OUTSIDE_ANY_TEST = ""
"""This takes the place of a test's id for code that ran outside any test, as on import."""
_SHARED_BY_FILE = "around "
"""This and a file's path take the place of a test's id for a set-up that the file's tests share."""
_UNWATCHED_MARK = "?:0"
"""A test with this mark started a Python process that the probe could not watch."""


def nearest_files(snapshot: Snapshot, patched: Snapshot) -> tuple[str, ...]:
    """Returns the test files that are named after what a patch changes, or that mention it most. No test is run."""
    names = [name for name in _changed_names(snapshot, patched) if not name.startswith("__")]
    return _test_files_mentioning(snapshot, frozenset(names), frozenset(_changed_modules(snapshot, patched)))


def _changed_modules(snapshot: Snapshot, patched: Snapshot) -> set[str]:
    """Returns the dotted names of the changed modules and their packages, such as `shop.tax.rates` and `shop.tax`."""
    paths = [
        path for path in snapshot.changed(patched) if path.endswith(".py") and not belongs_to_tests(snapshot, path)
    ]
    modules = {module_name(snapshot, path) for path in paths}
    return {name for module in modules for name in (module, module.rpartition(".")[0]) if "." in name}


def _changed_names(snapshot: Snapshot, patched: Snapshot) -> set[str]:
    """Returns the names of the existing modules, classes and functions that a patch changes, apart from tests."""
    names = set()
    for file in read_diff(snapshot.diff(patched)):
        if file.created or not file.path.endswith(".py") or belongs_to_tests(snapshot, file.path):
            continue
        names.add(PurePosixPath(file.path).stem)
        outline = snapshot.source(file.path).outline
        for hunk in file.hunks:
            middle_line = hunk[len(hunk) // 2].old or 0  # This stands in for an added line, which has no old number.
            changed_lines = [line.old or middle_line for line in hunk if line.sign != " "]
            names.update(element.short_name for line in changed_lines for element in outline.around(line))
    return names


@lru_cache(maxsize=64)
def _test_files_mentioning(snapshot: Snapshot, names: frozenset[str], modules: frozenset[str]) -> tuple[str, ...]:
    """Returns the test files that mention these names most, or that import these modules, best first."""
    names |= modules
    paths = [path for path in snapshot.files if is_python_test_module(path) and belongs_to_tests(snapshot, path)]
    mentions = {
        source.path: {name: source.data.count(name.encode()) for name in names} for source in snapshot.sources(paths)
    }
    files_mentioning = {name: sum(counts[name] > 0 for counts in mentions.values()) for name in names}

    def score_of(name: str, path: str) -> float:
        points = min(mentions[path][name], MAX_MENTIONS)
        if points and name in modules:
            points = MAX_MENTIONS
        if name.strip("_").lower() in path:
            points += MAX_MENTIONS
        return points / max(files_mentioning[name], 1)  # A name that many files mention, such as `get`, says little.

    scores = {path: sum(score_of(name, path) for name in names) for path in mentions}
    best_first = sorted((path for path in scores if scores[path] > 0), key=lambda path: -scores[path])
    return tuple(best_first[:NEAREST_FILES])


def affected_tests(snapshot: Snapshot, patched: Snapshot, changed: Sequence[str], baseline: Report) -> set[str] | None:
    """Returns the tests that reached the changed code in the baseline, or None if any test may be affected."""
    reached_by = set(baseline.marks.get(_UNWATCHED_MARK, ()))
    if _OUTSIDE_ANY_TEST in reached_by or not baseline.files:
        return None
    for path in changed:
        reaching_file = _ids_reaching_changes(snapshot, patched, path, baseline)
        if reaching_file is None:
            return None
        reached_by |= reaching_file

    shared_files = [name.removeprefix(_SHARED_BY_FILE) for name in reached_by if name.startswith(_SHARED_BY_FILE)]
    tests_of_no_file = baseline.outcomes.keys() - baseline.tests_in(baseline.files)
    affected = reached_by | baseline.tests_in(shared_files) | tests_of_no_file
    return affected & baseline.outcomes.keys()


def _ids_reaching_changes(snapshot: Snapshot, patched: Snapshot, path: str, baseline: Report) -> set[str] | None:
    """Returns the ids of the tests and shared set-ups that one file's changes affect, or None for all tests."""
    # Rule 1: nothing is known of a file that is new, is not Python, or was loaded in a way that the probe cannot see.
    if f"{path}:{IMPORTED_LINE}" not in baseline.marks:
        return None

    # Rule 2: a change within functions affects the tests that took the changed branches.
    prefix = f"{path}:"
    ids_by_mark = {mark.removeprefix(prefix): ids for mark, ids in baseline.marks.items() if mark.startswith(prefix)}
    old = snapshot.read(path) or b""
    new = patched.read(path) or b""
    branches = changed_branches(old, new, ids_by_mark)
    if branches is not None:
        ids = {name for branch in branches for name in ids_by_mark[branch]}
        imports_differ = _TOP_LEVEL_IMPORT.findall(old) != _TOP_LEVEL_IMPORT.findall(new)
        has_untried_import = imports_differ and not ids
        if _OUTSIDE_ANY_TEST not in ids and not has_untried_import:
            return ids

    # Rule 3: a change that acts on import affects the test files that depend on the file, and all that ran its code.
    files = _test_files_depending_on(snapshot, path, baseline)
    if files is None:
        return None
    ran_its_code = {name for ids in ids_by_mark.values() for name in ids}
    return ran_its_code | {_SHARED_BY_FILE + file for file in files}


def _test_files_depending_on(snapshot: Snapshot, path: str, baseline: Report) -> set[str] | None:
    """Returns the test files that import a file, directly or not. Returns None if tests may load it in other ways.

    That is so if a chain of imports starts at a file that holds no tests, such as a `conftest.py` or a plugin.
    """
    import networkx

    graph = dependency_graph(snapshot)
    if path not in graph:
        return None
    dependents = networkx.ancestors(graph, path) | {path}
    imported_by_nothing = [file for file in dependents if graph.in_degree(file) == 0]
    if any(file not in baseline.files for file in imported_by_nothing):
        return None
    return dependents & baseline.files.keys()
