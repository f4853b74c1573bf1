"""What a failing test adds to the ranking. The test is the benchmark's own, which no reporter would have."""

import argparse

from benchmarks.data import Data
from benchmarks.localization import gold_functions, issue_of
from core import Home, InputError
from core.localize.ranking import locate_in
from core.repo.diffs import read_diff
from core.validate import CheckSettings, Repro
from core.validate.selection import TEST_MODULE
from core.validate.spectrum import measure_coverage_without_run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("project")
    parser.add_argument("--python", required=True, help="an interpreter that has its dependencies")
    parser.add_argument("--last", type=int, default=20, help="how many of its newest instances to take")
    arguments = parser.parse_args()
    data, home = Data(arguments.data, arguments.repositories), Home.default()
    instances = sorted((each for each in data.instances() if data.clone(each).name == arguments.project), key=_number)
    found = []
    for instance in instances[-arguments.last :]:
        origin, issue = data.origin(home, instance), issue_of(instance)
        snapshot, gold = origin.snapshot(home), {file.path for file in read_diff(instance["patch"].encode())}
        tested = snapshot.with_patch(instance["test_patch"].encode())
        try:
            path = next(path for path in snapshot.changed(tested) if TEST_MODULE.search(path))
            repro, checks = Repro(name=path, content=tested.read(path) or b""), CheckSettings(python=arguments.python)
            coverage = measure_coverage_without_run(home, origin, issue, repro, checks.but(timeout=120))
        except (InputError, StopIteration) as error:
            print(f"{instance['instance_id']}: no coverage. {error}", flush=True)
            coverage = None
        row, functions = [], gold_functions(snapshot, instance["patch"])
        for files, elements in (locate_in(home, origin, issue, 10, coverage=each) for each in (None, coverage)):
            row += [gold <= {file.path for file in files[:top]} for top in (1, 3, 5)]
            row += [bool(functions) and functions <= {f"{each.element.path} {each.element.name}" for each in elements}]
        found.append(row)
    totals = [sum(column) for column in zip(*found, strict=True)]
    print(f"Of {len(found)}, gold file in the top 1 / 3 / 5 and all gold functions in the top 10:")
    print(f"without the test {totals[:4]}, with it {totals[4:]}")


def _number(instance: dict[str, str]) -> int:
    return int(instance["instance_id"].rpartition("-")[2])


if __name__ == "__main__":
    main()
