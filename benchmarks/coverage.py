"""This benchmark measures what running code adds to the ranking: the issue's own example, or a failing test.

The test is SWE-bench's own, which no reporter of a bug would have.
"""

import argparse

from benchmarks.data import BenchmarkData, Row
from benchmarks.ranking_accuracy import place, summary
from benchmarks.ranking_issues import issue_of, lite_half
from core import Home, InputError
from core.localize.coverage import Coverage
from core.repo.paths import is_python_test_module
from core.triage.example_evidence import example_coverage
from core.validate import CheckSettings, Repro
from core.validate.spectrum import measure_coverage_without_run


def hidden_test_coverage(data: BenchmarkData, instance: Row, checks: CheckSettings) -> Coverage:
    """Returns the code that the instance's first hidden test file runs."""
    home = Home.default()
    origin = data.origin(home, instance)
    snapshot = origin.snapshot(home)
    with_tests = snapshot.with_patch(instance["test_patch"].encode())
    path = next(filter(is_python_test_module, snapshot.changed(with_tests)), None)
    if path is None:
        raise InputError("The hidden tests change no test module.")
    repro = Repro(name=path, content=with_tests.read(path) or b"")
    return measure_coverage_without_run(home, origin, issue_of(instance), repro, checks)


def own_example_coverage(data: BenchmarkData, instance: Row, checks: CheckSettings) -> Coverage:
    home = Home.default()
    return example_coverage(home, data.origin(home, instance), issue_of(instance), checks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("project")
    parser.add_argument("--python", required=True, help="an interpreter that has its dependencies")
    parser.add_argument("--half", choices=("older", "newer"), default="newer", help="which of its issues in Lite")
    parser.add_argument("--hidden-test", action="store_true", help="run the benchmark's test, and not the example")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    checks = CheckSettings(python=arguments.python, timeout=120)
    measure = hidden_test_coverage if arguments.hidden_test else own_example_coverage
    instances = [row for row in lite_half(data, arguments.half) if data.clone(row).name == arguments.project]
    from_text = []
    with_coverage = []
    for instance in instances:
        try:
            coverage = measure(data, instance, checks)
        except InputError as error:
            print(f"{instance['instance_id']}: no coverage. {error}", flush=True)
            continue
        from_text.append(place(data, instance))
        with_coverage.append(place(data, instance, coverage=coverage))
        ranks = f"rank {from_text[-1].file_rank} becomes {with_coverage[-1].file_rank}"
        print(f"{instance['instance_id']}: {ranks}", flush=True)
    print(f"There is coverage for {len(with_coverage)} of {len(instances)} issues.")
    print(f"From the text alone: {summary(from_text)}")
    print(f"With the coverage: {summary(with_coverage)}")


if __name__ == "__main__":
    main()
