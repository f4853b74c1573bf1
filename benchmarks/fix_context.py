"""Whether the context for a fix holds the faulty file, when nothing but the failing tests points to it."""

import argparse
import random
from collections.abc import Iterator
from statistics import fmean

from benchmarks.mutants import mutants
from core import Home
from core.environments.build import prepare_environment
from core.environments.plan import propose_plan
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


class Forgetful(InMemoryReportCache):
    """Each report is large, and is needed once."""

    def keep(self, key: str, report: Report) -> None:
        pass


def faults(
    snapshot: Snapshot, package: str, runner: Runner, command: str, seed: int
) -> Iterator[tuple[str, Snapshot, list[FailedTest], Coverage]]:
    """One changed expression in each file in turn. Those that no test notices, or that hang, are passed over."""
    tests = dependencies_first(
        snapshot, [path for path in snapshot.files if is_test(path) and "/test_" in path and path.endswith(".py")]
    )
    order = with_coverage(
        snapshot, RunnerRequest(command=command_for_files(snapshot, command, tests), files=tuple(tests))
    )
    before = runner.run(snapshot, order)
    print(f"{len(before.passed):,} tests pass in {before.seconds:.0f} s", flush=True)
    paths = [path for path in snapshot.files if path.startswith(package) and path.endswith(".py") and not is_test(path)]
    random.Random(seed).shuffle(paths)
    sources = {path: mutants(snapshot, [path], seed) for path in paths}
    for path in paths * 10:
        if mutant := next(sources[path], None):
            report = runner.run(mutant, order)
            failures = failures_in(report, tests, excused=before.failing)
            if failures and not report.problem:
                yield path, mutant, failures, coverage_from_reports([report], [each.test for each in failures])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("package", help="its folder in the repository")
    parser.add_argument("--python", default="")
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=120)
    arguments, home = parser.parse_args(), Home.default()
    origin = capture(home, find_repository(arguments.clone, "HEAD"))
    snapshot = origin.snapshot(home)
    sizes = {path: snapshot.files[path].size for path in dependency_graph(snapshot) if not is_test(path)}
    print(f"At {(origin.commit or '')[:8]}: {len(sizes)} source files of {sum(sizes.values()):,} bytes", flush=True)
    plan = propose_plan(snapshot, python=arguments.python)
    environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    held, unwatched, traced, shares = list[bool](), list[bool](), list[bool](), list[float]()
    with open_runner(home, environment, Limits(seconds=arguments.timeout), 1, Forgetful()) as runner:
        found = faults(snapshot, arguments.package, runner, plan.command, arguments.seed)
        for _, (path, mutant, failures, coverage) in zip(range(arguments.faults), found, strict=False):
            context = fix_context(mutant, failures, coverage.of_files(), MAX_CODE_BYTES)
            unwatched.append(path in fix_context(mutant, failures, {}, MAX_CODE_BYTES))
            held.append(path in context)
            traced.append(any(file == path for failure in failures for file, _ in frames_of(mutant, failure)))
            shares.append(sum(sizes[file] for file in context) / sum(sizes.values()))
            print(
                f"  {path}: {'held' if held[-1] else 'MISSED'}; {len(failures)} fail, first in {failures[0].file}",
                flush=True,
            )
    print(f"The context holds the faulty file in {sum(held)} of {len(held)}")
    print(f"Without the watched run it would in {sum(unwatched)}; the tracebacks name it in {sum(traced)}")
    print(f"It is {fmean(shares):.1%} of the source on average, and {max(shares):.1%} at most")


if __name__ == "__main__":
    main()
