"""This module finds the tests that a data set lists in FAIL_TO_PASS and PASS_TO_PASS.

The listed names were cut from printed logs, so they are not always test ids, and each runner's have another form.
"""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from core.repo.paths import is_python_test_module, is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import module_name
from core.validate.frameworks import framework_for
from core.validate.reports import Report

# For example: test_add (tests.test_ops.AddTest), or since Python 3.11: test_add (tests.test_ops.AddTest.test_add)
_UNITTEST_NAME = re.compile(r"(?P<method>\w+) \((?P<dotted>[\w.]+)\)")
# This matches a parameter that is an absolute path. Some logs shorten test_read[/tmp/a/b.txt] to test_read[/b.txt].
_PATH_PARAMETER = re.compile(r"\[/[^*]*/(?P<last_part>[^/]*\])$")


def files_of_listed_tests(
    snapshot: Snapshot, names: Collection[str], changed: Collection[str], command: str
) -> list[str]:
    """Returns the files that hold the listed tests.

    Pytest's names give their files. Failing those, it takes the modules that unittest's names give, together with
    the test modules among the `changed` files. In another language, it takes only the latter.
    """
    named_files = {name.partition("::")[0] for name in names} & snapshot.entries.keys()
    if named_files:
        return sorted(named_files)
    modules = _unittest_modules(names)
    files = []
    for path in snapshot.entries:
        if not path.endswith(".py") or path.endswith("__init__.py") or not is_test(path):
            continue
        is_changed_test_module = path in changed and is_python_test_module(path)
        if is_changed_test_module or (modules and module_name(snapshot, path) in modules):
            files.append(path)
    if files:
        return files
    framework = framework_for(command)
    are_all_modules = all(framework.is_test_module(path) and path in snapshot.entries for path in changed)
    return sorted(changed) if are_all_modules and framework.can_select_tests else []


def _unittest_modules(names: Collection[str]) -> set[str]:
    """Returns the modules that unittest's names may stand for. A dotted name ends in `Class` or `Class.method`."""
    modules = set()
    for name in names:
        if match := _UNITTEST_NAME.match(name):
            modules.add(match["dotted"].rsplit(".", 1)[0])
            modules.add(match["dotted"].rsplit(".", 2)[0])
    return modules


def tests_by_listed_name(names: Collection[str], report: Report) -> dict[str, list[str]]:
    """Returns the report's tests that each name stands for. There are several where a log did not tell them apart."""
    tests_by_alias: dict[str, list[str]] = {}
    for test in report.outcomes:
        for alias in _aliases(test, report):
            tests_by_alias.setdefault(alias.strip(), []).append(test)

    tests_by_name = {}
    for name in names:
        exact_matches = [test for test in _possible_ids(name) if test in report.outcomes]
        if exact_matches:
            tests_by_name[name] = exact_matches[:1]
        else:
            tests_by_name[name] = tests_by_alias.get(name.strip(), [])
    return tests_by_name


def _aliases(test: str, report: Report) -> set[str]:
    """Returns the names under which a log may have shown this test."""
    path, _, name = test.partition("::")
    if name and not path.endswith(".py"):
        return _aliases_outside_python(path, name)
    up_to_first_space = test.partition(" ")[0]
    with_short_path = _PATH_PARAMETER.sub(r"[/\g<last_part>", up_to_first_space)
    without_parameters = test.partition("[")[0]
    function_name = re.split(r"::|\.", without_parameters)[-1]
    with_single_spaces = " ".join(test.split())
    title = report.titles.get(test, test)
    return {up_to_first_space, with_short_path, function_name, with_single_spaces, title}


def _aliases_outside_python(path: str, name: str) -> set[str]:
    """Logs leave out the file. Some show only a test's last title, or only its Java class."""
    without_case = name.partition("[")[0]
    last_title = name.rpartition(" > ")[2]
    subtest_of_go = name.replace("[", "/", 1).removesuffix("]")
    java_class = PurePosixPath(path).stem if path.endswith(".java") else name
    return {name, without_case, last_title, subtest_of_go, java_class}


def _possible_ids(name: str) -> list[str]:
    """Returns the test ids that a listed name may spell out in full, the likeliest first."""
    match = _UNITTEST_NAME.match(name)
    if not match:
        return [name]
    return [name, f"{match['dotted']}.{match['method']}", match["dotted"]]
