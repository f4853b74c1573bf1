"""A test that fails without any patch cannot show that a patch breaks it. This module says which of those matter."""

from collections.abc import Collection

from core.repo.graph import dependency_graph
from core.validate.bug_evidence import BlindSpot
from core.validate.patch_parts import PatchParts
from core.validate.reports import Report
from core.validate.selection import affected_tests
from core.wording import count, list_first_few


def find_blind_spot(parts: PatchParts, baseline: Report, fixed: Collection[str]) -> BlindSpot:
    """`fixed` holds the tests that fail without the patch and pass with it. They count as passing."""
    failing = [test for test in baseline.failing if test not in fixed]
    if not failing:
        return BlindSpot()
    passing = {*baseline.passed, *fixed}
    related = _related_tests(parts, baseline)
    affected = affected_tests(parts.unpatched, parts.code_with_old_tests, parts.code_files, baseline)
    reaching = related if affected is None else affected
    related_failing = [test for test in failing if test in related or (test in reaching and _has_file(test, baseline))]
    return BlindSpot(
        related_failing=related_failing,
        related_passing=len(passing & (related | reaching)),
        reaching_failing=[test for test in related_failing if test in reaching],
        reaching_passing=len(passing & reaching),
    )


def _has_file(test: str, baseline: Report) -> bool:
    return bool(baseline.files_holding([test]))


def _is_build_file(path: str) -> bool:
    return path.endswith(("CMakeLists.txt", "meson.build"))


def _related_tests(parts: PatchParts, baseline: Report) -> set[str]:
    """Returns the tests in the files that import the changed code, directly or not. In doubt, it returns all."""
    import networkx

    graph = dependency_graph(parts.unpatched)
    changed = [path for path in parts.code_files if path in graph]
    if not changed:
        return set(baseline.outcomes)
    dependents = set(changed).union(*(networkx.ancestors(graph, path) for path in changed))
    # Nothing is known of the tests that a build file declares, such as CTest's.
    related = baseline.tests_in(file for file in baseline.files if file in dependents or _is_build_file(file))
    # The id of a file that cannot be collected is its path. Of any other test without a file, nothing is known.
    without_file = baseline.outcomes.keys() - baseline.tests_in(baseline.files)
    return related | {test for test in without_file if test in dependents or test not in graph}


def baseline_note(baseline: Report, missing_submodules: Collection[str]) -> str | None:
    """Says how many tests cannot judge any patch, and what may be the cause."""
    failing = baseline.failing
    if not failing or baseline.problem:
        return None
    total = count(len(baseline.passed) + len(failing), "test")
    verb = "fails or cannot be collected" if len(failing) == 1 else "fail or cannot be collected"
    note = f"{len(failing):,} of {total} {verb} without a patch: {list_first_few(failing, 2)}."
    if missing_submodules:
        paths = list_first_few(sorted(missing_submodules))
        note += f" The submodule {paths} is missing. Run `git submodule update --init` in a clone, and use that folder."
    if any("not a git repository" in detail for detail in baseline.details.values()):
        note += " Some of them call git, but the project's folder is no git repository."
    return note
