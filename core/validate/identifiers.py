"""A test is known by more than its id. The id of a generated case can be new, or differ from one run to the next.

So cases are also compared by their test function, which is the id without the parameters in brackets.
"""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from core.validate.reports import Report

_ID_SEPARATORS = ("::", "[", ".", "/")
"""One of these follows a folder, a file, a class or a function within a test's id."""
_TEST_NAME = re.compile(r"test(_\w+|[A-Z0-9]\w*)")
"""This matches a name that is clearly a test's, such as `test_half` or `testHalf`, and not the word "test"."""


def function_id(test: str) -> str:
    """Returns `test_ops.py::test_half` for `test_ops.py::test_half[2]`."""
    return test.partition("[")[0]


def is_within(test: str, names: Iterable[str]) -> bool:
    """Returns whether one of the names is that of the test, or of its folder, file, class or parametrised function."""
    for name in names:
        prefixes = tuple(name + separator for separator in _ID_SEPARATORS)
        if test == name or test.startswith(prefixes):
            return True
    return False


def cases_of(test: str, report: Report) -> list[str]:
    """Returns the ids in the report that belong to the same test function."""
    return report.cases_by_function.get(function_id(test), [])


def count_failing_cases(test: str, report: Report) -> int:
    return sum(report.outcomes[case] in ("failed", "error") for case in cases_of(test, report))


def count_passing_cases(test: str, report: Report) -> int:
    return sum(report.has_passed(case) for case in cases_of(test, report))


def passes_in(test: str, report: Report) -> bool:
    """Tells whether the test passed. If the report lacks its id, all the cases of its function stand in for it."""
    if test in report.outcomes:
        return report.has_passed(test)
    return count_passing_cases(test, report) > 0 and count_failing_cases(test, report) == 0


def failure_in(test: str, report: Report) -> str | None:
    """Returns the output with which the test failed, or None if it passed, was skipped or simply is not there.

    A test that has no result has failed if another case of its function has, or its file, or the whole run.
    """
    suspects = [test] if test in report.outcomes else cases_of(test, report)
    if suspects:
        failed = [case for case in suspects if report.outcomes[case] in ("failed", "error")]
    else:
        errors = [name for name, outcome in report.outcomes.items() if outcome == "error"]
        failed = [error for error in errors if is_error_of_a_file_or_class(error, test)]
    if failed:
        return report.details.get(failed[0], "")
    if not suspects and report.problem and not report.found_no_tests:
        return f"{report.problem}\n{report.output}"
    return None


def is_error_of_a_file_or_class(error: str, test: str) -> bool:
    """pytest names such an error by its path, and unittest as `loader._FailedTest.module` or `setUpClass (a.B)`."""
    if "::" in test and not test.partition("::")[0].endswith(".py"):
        return test.startswith(f"{error}::")
    last_name = re.split(r"[./]", error.removesuffix(".py").rstrip(")"))[-1]
    return last_name in re.split(r"[./:\[]", test)


def id_pattern(path: str, function: str) -> re.Pattern[str]:
    """Returns a pattern for the ids that pytest and unittest give to a test function.

    For `Ops.test_half` in `tests/test_ops.py`, it finds `test_ops.py::Ops::test_half[2]` and `test_ops.Ops.test_half`.
    """
    module = re.escape(PurePosixPath(path).stem)
    name = r"(?:::|\.)".join(re.escape(part) for part in function.split("."))
    return re.compile(rf"\b{module}(?:\.py::|\.){name}(?![\w.:])")


def named_in(text: str, tests: Iterable[str]) -> list[str]:
    """Returns the tests that a text names, by their ids or by their functions' names.

    If it gives a whole id, such as `test_ops.py::test_half[3]`, other tests of that name are not meant.
    """
    words = set(re.findall(r"\w+", text))
    tests_by_name: dict[str, list[str]] = {}
    for test in tests:
        name = re.split(r"::|\.", function_id(test))[-1]
        if name in words and _TEST_NAME.fullmatch(name):
            tests_by_name.setdefault(name, []).append(test)
    named = []
    for namesakes in tests_by_name.values():
        named += [test for test in namesakes if test in text] or namesakes
    return named
