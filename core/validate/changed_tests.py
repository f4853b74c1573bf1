"""These rules find the old tests that a patch rewrites, removes, skips or deselects, for a person to review.

To extend a test, or to add a case to it, is no such change: the old test still runs as it was, and passes.
"""

import re
from collections.abc import Mapping
from typing import Literal

from core.repo.diffs import read_diff
from core.repo.doctests import doctests_in
from core.validate.bug_evidence import ChangedTest
from core.validate.identifiers import cases_of, count_passing_cases, failure_in, passes_in
from core.validate.patch_parts import PatchParts
from core.validate.reports import Report
from core.validate.trial import Break

TEXT_KEPT = 3000
_POSITION_IN_LIST = re.compile(r"(?<=[A-Za-z_])\d+$")
"""pytest names an object by its parameter and its case's position, which changes when a case is added above it."""


def find_changed_tests(
    parts: PatchParts, original: Report, after: Report, broken: Mapping[str, Break]
) -> dict[str, ChangedTest]:
    """Compares the old tests on the unpatched source with the patch's tests on the patched source.

    `broken` holds the old tests that fail on the patched source.
    """
    changed = {}
    for test in original.passed:
        change = _change_of(test, original, after, is_broken=test in broken)
        if change:
            changed[test] = describe_change(parts, test, change, broken[test].detail if test in broken else "")
    return changed


def _change_of(
    test: str, original: Report, after: Report, *, is_broken: bool
) -> Literal["rewritten", "removed", "skipped"] | None:
    # Rule 1: a test that fails in the patch's own version too is a failure, and nothing to review.
    if failure_in(test, after) is not None:
        return None
    # Rule 2: a test that does not run any more is a change, whether or not it would pass.
    if after.outcomes.get(test) == "skipped":
        return "skipped"
    if test not in after.outcomes and not _runs_under_another_id(test, original, after):
        return "rewritten" if is_broken and passes_in(test, after) else "removed"
    # Rule 3: a test that still runs is a change only if its old version fails.
    return "rewritten" if is_broken else None


def _runs_under_another_id(test: str, original: Report, after: Report) -> bool:
    """Tells whether the case has gained parameters or moved in its list, or whether its id differs in every run."""
    old_cases = cases_of(test, original)
    new_cases = [case for case in cases_of(test, after) if case not in original.outcomes and after.has_passed(case)]
    if any(_parameters(test) <= _parameters(case) for case in new_cases):
        return True
    no_id_is_left = not any(case in after.outcomes for case in old_cases)
    return no_id_is_left and len(new_cases) >= count_passing_cases(test, original)


def _parameters(test: str) -> set[str]:
    """Returns {"2", "options"} for `test_half[2-options5]`."""
    parameters = test.partition("[")[2].removesuffix("]").split("-")
    return {_POSITION_IN_LIST.sub("", parameter) for parameter in parameters if parameter}


def find_deselected_tests(
    parts: PatchParts, baseline: Report, as_written: Report, known: Mapping[str, ChangedTest]
) -> dict[str, ChangedTest]:
    """Returns the old tests that do not run under the patch's own set-up of the tests, apart from the known ones."""
    deselected = {}
    for test in baseline.passed:
        if test not in known and _change_of(test, baseline, as_written, is_broken=False):
            old, new = _changed_lines(parts, parts.setup_files)
            deselected[test] = ChangedTest(change="deselected", old=old, new=new)
    return deselected


def find_changed_doctests(parts: PatchParts, baseline: Report) -> dict[str, ChangedTest]:
    """Returns the doctests from which the patch takes an example, or changes one.

    A doctest is a part of the source, so its old version cannot be run on the patched code.
    """
    changed = {}
    for path in parts.code_files:
        tests = [test for test in baseline.files.get(path, ()) if baseline.has_passed(test)]
        if not tests:
            continue
        new_doctests = doctests_in(parts.patched.read(path) or b"")
        for name, old in doctests_in(parts.unpatched.read(path) or b"").items():
            new = new_doctests.get(name, "")
            if not set(old.split("\n\n")) <= set(new.split("\n\n")):
                change = ChangedTest(change="rewritten" if new else "removed", old=old, new=new)
                changed.update(dict.fromkeys(_ids_of_doctest(name, tests), change))
    return changed


def find_changed_inseparable_tests(parts: PatchParts, baseline: Report) -> dict[str, ChangedTest]:
    """Returns the inline tests that ran as the patch wrote them, such as those that a changed macro generates."""
    texts = parts.framework.changed_inseparable_tests(parts.unpatched, parts.code_with_old_tests, baseline.passed)
    return {
        test: ChangedTest(change="rewritten", old=old[:TEXT_KEPT], new=new[:TEXT_KEPT])
        for test, (old, new) in texts.items()
    }


def _ids_of_doctest(name: str, tests_in_file: list[str]) -> list[str]:
    """A doctest's id ends with its object's dotted name. The module's own has the shortest id."""
    if not name:
        return [min(tests_in_file, key=len)]
    return [test for test in tests_in_file if test.endswith(f".{name}")]


def describe_change(
    parts: PatchParts, test: str, change: Literal["rewritten", "removed", "skipped"], detail: str = ""
) -> ChangedTest:
    if function := parts.changed_function_of(test):
        old, new = function.old, function.new
    else:
        own_file = [path for path in parts.test_files if test.startswith(f"{path}::")]
        old, new = _changed_lines(parts, own_file or parts.test_files)
    return ChangedTest(change=change, old=old[:TEXT_KEPT], new=new[:TEXT_KEPT], detail=detail[-TEXT_KEPT:])


def _changed_lines(parts: PatchParts, paths: list[str]) -> tuple[str, str]:
    """Returns the patch's hunks in these files, as they were and as they are."""
    old_lines = []
    new_lines = []
    for file in read_diff(parts.unpatched.diff(parts.patched)):
        for hunk in file.hunks if file.path in paths else ():
            old_lines += [f"# {file.path}", *(line.text for line in hunk if line.sign != "+")]
            new_lines += [f"# {file.path}", *(line.text for line in hunk if line.sign != "-")]
    return "\n".join(old_lines)[:TEXT_KEPT], "\n".join(new_lines)[:TEXT_KEPT]
