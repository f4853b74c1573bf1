"""This benchmark checks whether the context for a fix holds the faulty file, when only failing tests point to it."""

import argparse
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from benchmarks.mutants import mutants
from core import Home
from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.localize.coverage import Coverage
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.graph import dependency_graph
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.sprints.briefings import MAX_CODE_BYTES
from core.sprints.fix_context import fix_context, frames_of
from core.sprints.records import FailedTest
from core.sprints.testing import dependencies_first, failures_in, with_coverage
from core.validate.commands import command_for_files
from core.validate.reports import Report
from core.validate.runner import InMemoryReportCache, Runner, RunnerRequest, open_runner
from core.validate.spectrum import coverage_from_reports
from sandbox import Limits, choose_sandbox

MUTANTS_PER_FILE = 10


class NoReportCache(InMemoryReportCache):
    """This cache keeps nothing, since each report is large and is needed only once."""

    def keep(self, key: str, report: Report) -> None:
        pass


@dataclass(frozen=True)
class Fault:
    """A Fault is a mutant of the file at `path`, with the tests that it makes fail and the code that those run."""

    path: str
    mutant: Snapshot
    failures: list[FailedTest]
    coverage: Coverage


def seeded_faults(snapshot: Snapshot, package: str, runner: Runner, command: str, seed: int) -> Iterator[Fault]:
    """Yields a mutant of each source file in turn. It skips the mutants that no test notices, or that hang."""
    python_files = [path for path in snapshot.files if path.endswith(".py")]
    tests = dependencies_first(snapshot, [path for path in python_files if is_test(path) and "/test_" in path])
    request = RunnerRequest(command=command_for_files(snapshot, command, tests), files=tuple(tests))
    request = with_coverage(snapshot, request)
    baseline = runner.run(snapshot, request)
    print(f"{len(baseline.passed):,} tests pass in {baseline.seconds:.0f} s", flush=True)
    paths = [path for path in python_files if path.startswith(package) and not is_test(path)]
    random.Random(seed).shuffle(paths)
    mutants_by_path = {path: mutants(snapshot, [path], seed) for path in paths}
    for path in paths * MUTANTS_PER_FILE:
        if mutant := next(mutants_by_path[path], None):
            report = runner.run(mutant, request)
            failures = failures_in(report, tests, excused=baseline.failing)
            if failures and not report.problem:
                coverage = coverage_from_reports([report], [failure.test for failure in failures])
                yield Fault(path, mutant, failures, coverage)


def is_named_in_a_traceback(fault: Fault) -> bool:
    return any(path == fault.path for failure in fault.failures for path, _ in frames_of(fault.mutant, failure))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("package", help="its folder in the repository")
    parser.add_argument("--python", default="")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=120)
    arguments = parser.parse_args()
    home = Home.default()
    origin = capture(home, find_repository(arguments.clone, "HEAD"))
    snapshot = origin.snapshot(home)
    sizes = {path: snapshot.files[path].size for path in dependency_graph(snapshot) if not is_test(path)}
    print(f"At {(origin.commit or '')[:8]}: {len(sizes)} source files of {sum(sizes.values()):,} bytes", flush=True)
    plan = propose_plan(snapshot, python=arguments.python)
    environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    held = 0
    held_without_coverage = 0
    named_in_traceback = 0
    shares = []
    with open_runner(home, environment, Limits(seconds=arguments.timeout), 1, NoReportCache()) as runner:
        faults = seeded_faults(snapshot, arguments.package, runner, plan.command, arguments.seed)
        for fault in islice(faults, arguments.faults):
            context = fix_context(fault.mutant, fault.failures, fault.coverage.of_files(), MAX_CODE_BYTES)
            if fault.path in context:
                held += 1
            if fault.path in fix_context(fault.mutant, fault.failures, {}, MAX_CODE_BYTES):
                held_without_coverage += 1
            if is_named_in_a_traceback(fault):
                named_in_traceback += 1
            shares.append(sum(sizes[path] for path in context) / sum(sizes.values()))
            outcome = "held" if fault.path in context else "MISSED"
            first_file = fault.failures[0].file
            print(f"  {fault.path}: {outcome}; {len(fault.failures)} fail, first in {first_file}", flush=True)
    print(f"The context holds the faulty file in {held} of {len(shares)}")
    print(
        f"Without the watched run it would in {held_without_coverage}; the tracebacks name it in {named_in_traceback}"
    )
    print(f"It is {fmean(shares):.1%} of the source on average, and {max(shares):.1%} at most")


if __name__ == "__main__":
    main()
