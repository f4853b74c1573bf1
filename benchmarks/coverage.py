"""This benchmark measures what a failing test adds to the ranking.

The test is SWE-bench's own, which no reporter of a bug would have.
"""

import argparse

from benchmarks.data import BenchmarkData, Row
from benchmarks.localization import TOPS, gold_files, gold_functions, issue_of
from core import Home, InputError
from core.localize.coverage import Coverage
from core.localize.ranking import locate_in
from core.repo.paths import is_python_test_module
from core.validate import CheckSettings, Repro
from core.validate.spectrum import measure_coverage_without_run

TOP_ELEMENTS = 10


def hidden_test_coverage(data: BenchmarkData, home: Home, instance: Row, python: str) -> Coverage | None:
    """Returns the code that the instance's first hidden test file runs, or None if that cannot be measured."""
    origin = data.origin(home, instance)
    snapshot = origin.snapshot(home)
    with_tests = snapshot.with_patch(instance["test_patch"].encode())
    checks = CheckSettings(python=python, timeout=120)
    try:
        path = next(path for path in snapshot.changed(with_tests) if is_python_test_module(path))
        repro = Repro(name=path, content=with_tests.read(path) or b"")
        return measure_coverage_without_run(home, origin, issue_of(instance), repro, checks)
    except (InputError, StopIteration) as error:
        print(f"{instance['instance_id']}: no coverage. {error}", flush=True)
        return None


def ranking_hits(data: BenchmarkData, home: Home, instance: Row, coverage: Coverage | None) -> list[bool]:
    """Tells whether the top 1, 3 and 5 files hold the gold files, and whether the top elements hold its functions."""
    origin = data.origin(home, instance)
    files, elements = locate_in(home, origin, issue_of(instance), TOP_ELEMENTS, coverage=coverage)
    file_hits = [gold_files(instance) <= {file.path for file in files[:top]} for top in TOPS]
    functions = gold_functions(origin.snapshot(home), instance["patch"])
    element_names = {f"{ranked.element.path} {ranked.element.name}" for ranked in elements}
    has_functions = bool(functions) and functions <= element_names
    return [*file_hits, has_functions]


def column_totals(rows: list[list[bool]]) -> list[int]:
    return [sum(column) for column in zip(*rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("project")
    parser.add_argument("--python", required=True, help="an interpreter that has its dependencies")
    parser.add_argument("--last", type=int, default=20, help="how many of its newest instances to take")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    home = Home.default()
    instances = sorted(data.instances_of(arguments.project), key=_pull_request_number)
    without_test = []
    with_test = []
    for instance in instances[-arguments.last :]:
        coverage = hidden_test_coverage(data, home, instance, arguments.python)
        without_test.append(ranking_hits(data, home, instance, None))
        with_test.append(ranking_hits(data, home, instance, coverage))
    print(f"Of {len(with_test)}, gold file in the top 1 / 3 / 5 and all gold functions in the top {TOP_ELEMENTS}:")
    print(f"without the test {column_totals(without_test)}, with it {column_totals(with_test)}")


def _pull_request_number(instance: Row) -> int:
    """Returns 16485 for the instance "django__django-16485"."""
    return int(instance["instance_id"].rpartition("-")[2])


if __name__ == "__main__":
    main()
