"""This benchmark measures how much sooner verdicts come than in the plain way, and whether the two ways agree.

The plain way runs the whole suite on every candidate.
"""

import argparse
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from benchmarks.data import BenchmarkData, Row
from benchmarks.edits import recorded_locations
from benchmarks.mutants import mutants
from core import Home
from core.environments.build import prepare_environment
from core.environments.environment import Environment
from core.environments.planning import propose_plan
from core.progress import Progress
from core.records import Proposal
from core.repair.candidates import Candidate, build_candidate
from core.repair.patches import Patches
from core.repair.votes import propose_votes
from core.repo.snapshot import Snapshot
from core.validate.decision import ranked_groups
from core.validate.reports import Report
from core.validate.runner import InMemoryReportCache, RunnerRequest, open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.trial import Depth
from core.validate.verdicts import Trials
from sandbox import Limits, choose_sandbox

CANDIDATES = 40
PARALLEL = 2
LIMITS = Limits(seconds=3600)


@dataclass
class Stopwatch(Progress):
    """A Stopwatch counts the seconds since it was made, and notes when the first verdict was reported."""

    started: float = field(default_factory=time.monotonic)
    first_verdict: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        if self.first_verdict is not None or not isinstance(so_far, Trials):
            return
        if any(so_far.verdict(trial.group).status != "untested" for trial in so_far.trials):
            self.first_verdict = self.seconds


@dataclass(frozen=True)
class TimedTrials:
    trials: Trials
    baseline: Report
    seconds: float


def candidates_for(snapshot: Snapshot, rows: list[Row], wanted: int = CANDIDATES) -> tuple[Patches, int]:
    """Returns `wanted` valid candidates, and the number of valid recorded answers.

    The recorded answers come first. The other candidates are mutants of the files that those answers edit.
    """
    locations = recorded_locations(snapshot, rows)

    def build(given: bytes) -> Candidate:
        return build_candidate(snapshot, Candidate(number=0, origin="recorded", given=given, locations=locations))

    recorded = [build(row["response"].encode()) for row in rows if row["stage"] == "repair"]
    recorded = [candidate for candidate in recorded if candidate.patch]
    changed_paths = {path for candidate in recorded for path in snapshot.changed(candidate.patched(snapshot))}
    existing_paths = sorted(path for path in changed_paths if path in snapshot.files)
    # These are generators, since only the first few of the many mutants are needed.
    mutated = (build(snapshot.diff(mutant)) for mutant in mutants(snapshot, existing_paths))
    valid_mutated = (candidate for candidate in mutated if candidate.patch)
    chosen = itertools.islice(itertools.chain(recorded, valid_mutated), wanted)
    numbered = tuple(candidate.but(number=number) for number, candidate in enumerate(chosen, 1))
    return Patches(candidates=numbered), len(recorded)


def run_trials(
    snapshot: Snapshot, patches: Patches, environment: Environment, command: str, reports: InMemoryReportCache
) -> TimedTrials:
    """Judges the candidates as Patchbay does, and prints how long that took."""
    watch = Stopwatch()
    votes = propose_votes(snapshot, patches.candidates)
    groups = {group.label: patches.candidate(group.representative).patched(snapshot) for group in votes.groups}
    ranking = partial(ranked_groups, patches, votes)
    with open_runner(snapshot.home, environment, LIMITS, PARALLEL, reports) as runner:
        scheduler = TrialScheduler(snapshot, groups, runner, Trials(command=command), ranking, progress=watch)
        trials = scheduler.run_until_settled()
    failed = sum(trials.verdict(label).status == "failed" for label in groups)
    print(
        f"  {watch.seconds:.0f} s; first verdict at {watch.first_verdict or 0:.0f} s; {failed} of {len(groups)} fail",
        flush=True,
    )
    return TimedTrials(trials, scheduler.baseline_report(), watch.seconds)


def run_whole_suite(snapshots: list[Snapshot], environment: Environment, command: str) -> tuple[list[Report], float]:
    """Runs the whole suite on each snapshot in a new sandbox. It returns the reports, and the seconds for them all."""

    def run(snapshot: Snapshot) -> Report:
        with open_runner(snapshot.home, environment, LIMITS, 1) as runner:
            return runner.run(snapshot, RunnerRequest(command=command))

    watch = Stopwatch()
    with ThreadPoolExecutor(PARALLEL) as pool:
        return list(pool.map(run, snapshots)), watch.seconds


def passed_without_whole_suite(snapshot: Snapshot, patches: Patches, all_trials: list[Trials]) -> list[Candidate]:
    """Returns the candidates that passed on a part of the suite. Only these can have been wrongly accepted."""
    votes = propose_votes(snapshot, patches.candidates)
    numbers = set()
    for trials in all_trials:
        for trial in trials.trials:
            if trials.verdict(trial.group).status == "passed" and trial.depth < Depth.WHOLE:
                numbers.add(votes.group(trial.group).representative)
    return [patches.candidate(number) for number in sorted(numbers)]


def measure(snapshot: Snapshot, patches: Patches, environment: Environment, command: str) -> None:
    print("With nothing cached:", flush=True)
    reports = InMemoryReportCache()
    cold = run_trials(snapshot, patches, environment, command, reports)
    baseline = cold.baseline
    print(f"  {len(baseline.passed)} tests pass in {baseline.seconds:.0f} s. {baseline.problem}")

    print("With the baseline cached:", flush=True)
    only_baseline = InMemoryReportCache({key: report for key, report in reports.items() if report is baseline})
    warm = run_trials(snapshot, patches, environment, command, only_baseline)

    doubted = passed_without_whole_suite(snapshot, patches, [cold.trials, warm.trials])
    # Only a full round shows the pace of the plain way, so other candidates fill the first round if need be.
    missing = max(0, PARALLEL - len(doubted))
    sample = doubted + list(patches.candidates[:missing])
    print(f"The plain way, for the {len(doubted)} that passed without the whole suite:", flush=True)
    rounds = []
    for first in range(0, len(sample), PARALLEL):
        in_round = sample[first : first + PARALLEL]
        patched = [candidate.patched(snapshot) for candidate in in_round]
        results, seconds = run_whole_suite(patched, environment, command)
        if len(in_round) == PARALLEL:
            rounds.append(seconds)
        for candidate, report in zip(in_round, results, strict=True):
            broken = sorted(set(baseline.passed) - set(report.passed)) if candidate in doubted else []
            verdict = f"DISAGREES: {broken[:5]}" if broken else "no objection"
            print(f"  #{candidate.number}, {seconds:.0f} s: {verdict}", flush=True)
    plain = min(rounds) * len(patches.candidates) / PARALLEL
    print(f"At the pace of the fastest of {len(rounds)} rounds, {plain:.0f} s for all")
    cold_gain = plain / cold.seconds
    warm_gain = plain / warm.seconds
    print(f"{cold_gain:.1f} times faster with nothing cached, {warm_gain:.1f} times with the baseline cached")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("instance")
    parser.add_argument("--python", default="", help="instead of building an environment")
    parser.add_argument("--test-cmd", default="")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    home = Home.default()
    instance = data.instance(arguments.instance)
    origin = data.origin(home, instance)
    snapshot = origin.snapshot(home)
    rows = data.answers_of(arguments.instance)
    patches, recorded = candidates_for(snapshot, rows)
    plan = propose_plan(snapshot, python=arguments.python, command=arguments.test_cmd)
    environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    print(f"{arguments.instance}: {len(patches.candidates)} candidates, {recorded} recorded")
    measure(snapshot, patches, environment, plan.command)


if __name__ == "__main__":
    main()
