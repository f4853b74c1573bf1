"""Finding the tests that a data set lists. Its names were cut from printed logs, each runner's in another form."""

import re
from collections.abc import Collection

from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import module_name
from core.validate.reports import Report
from core.validate.selection import TEST_MODULE

_AS_UNITTEST_PRINTS = re.compile(r"(\w+) \(([\w.]+)\)")


def files_holding(snapshot: Snapshot, names: Collection[str], changed: Collection[str]) -> list[str]:
    """Those that the names give. Where they give none or only modules, also the test files that were changed."""
    if by_path := {name.partition("::")[0] for name in names} & snapshot.entries.keys():
        return sorted(by_path)
    classes = {printed[2] for name in names if (printed := _AS_UNITTEST_PRINTS.match(name))}
    modules = {dotted.rsplit(".", cut)[0] for dotted in classes for cut in (1, 2)}
    return [
        path
        for path in snapshot.entries
        if path.endswith(".py") and not path.endswith("__init__.py") and is_test(path)
        if (path in changed and TEST_MODULE.search(path)) or (modules and module_name(snapshot, path) in modules)
    ]


def tests_meant(names: Collection[str], report: Report) -> dict[str, list[str]]:
    """For each name, the report's tests that go by it. There are several where a log did not tell them apart."""
    by_alias: dict[str, list[str]] = {}
    for test in report.outcomes:
        up_to_a_space, function = test.partition(" ")[0], re.split(r"::|\.", test.partition("[")[0])[-1]
        short_path = re.sub(r"\[/[^*]*/([^/]*\])$", r"[/\1", up_to_a_space)
        for alias in {up_to_a_space, short_path, function, " ".join(test.split()), report.titles.get(test, test)}:
            by_alias.setdefault(alias.strip(), []).append(test)

    def meant(name: str) -> list[str]:
        printed = _AS_UNITTEST_PRINTS.match(name)
        ids = [name, f"{printed[2]}.{printed[1]}", printed[2]] if printed else [name]
        return [test for test in ids if test in report.outcomes][:1] or by_alias.get(name.strip(), [])

    return {name: meant(name) for name in names}
