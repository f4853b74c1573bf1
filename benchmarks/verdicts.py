"""How much sooner verdicts come than from running every candidate on the whole suite, and whether they agree."""

import argparse
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchmarks.data import Data
from benchmarks.edits import recorded_locations
from benchmarks.mutants import mutants
from core import Home
from core.environments.build import prepare_environment
from core.environments.environment import Environment
from core.environments.plan import propose_plan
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
from core.validate.verdicts import Depth, Trials
from sandbox import Limits, choose_sandbox

CANDIDATES = 40
PARALLEL = 2
LIMITS = Limits(seconds=3600)


@dataclass
class Stopwatch(Progress):
    started: float = field(default_factory=time.monotonic)
    first_verdict: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        judged = isinstance(so_far, Trials) and any(
            so_far.verdict(each.group).status != "untested" for each in so_far.trials
        )
        self.first_verdict = self.first_verdict or (self.seconds if judged else None)


def candidates_for(snapshot: Snapshot, rows: list[dict[str, Any]], wanted: int = CANDIDATES) -> tuple[Patches, int]:
    """The valid recorded ones, topped up with mutants of the files that they edit; and how many are recorded."""
    locations = recorded_locations(snapshot, rows)

    def built(given: bytes) -> Candidate:
        return build_candidate(snapshot, Candidate(number=0, origin="recorded", given=given, locations=locations))

    recorded = [each for row in rows if row["stage"] == "repair" and (each := built(row["response"].encode())).patch]
    paths = sorted(
        {path for each in recorded for path in snapshot.changed(each.patched(snapshot)) if path in snapshot.files}
    )
    made = (built(snapshot.diff(mutant)) for mutant in mutants(snapshot, paths))
    chosen = itertools.islice(itertools.chain(recorded, (each for each in made if each.patch)), wanted)
    return Patches(candidates=tuple(each.but(number=number) for number, each in enumerate(chosen, 1))), len(recorded)


def examine(
    snapshot: Snapshot, patches: Patches, environment: Environment, command: str, reports: InMemoryReportCache
) -> tuple[Trials, Report, float]:
    watch = Stopwatch()
    votes = propose_votes(snapshot, patches.candidates)
    groups = {group.label: patches.candidate(group.representative).patched(snapshot) for group in votes.groups}
    ranking = partial(ranked_groups, patches, votes)
    with open_runner(snapshot.home, environment, LIMITS, PARALLEL, reports) as runner:
        examination = TrialScheduler(snapshot, groups, runner, Trials(command=command), ranking, progress=watch)
        trials = examination.run_until_settled()
    failed = sum(trials.verdict(label).status == "failed" for label in groups)
    print(
        f"  {watch.seconds:.0f} s; first verdict at {watch.first_verdict or 0:.0f} s; {failed} of {len(groups)} fail",
        flush=True,
    )
    return trials, examination.baseline_report(), watch.seconds


def whole_suite(snapshots: list[Snapshot], environment: Environment, command: str) -> tuple[list[Report], float]:
    """The plain way: each in a new sandbox."""

    def run(snapshot: Snapshot) -> Report:
        with open_runner(snapshot.home, environment, LIMITS, 1) as runner:
            return runner.run(snapshot, RunnerRequest(command=command))

    watch = Stopwatch()
    with ThreadPoolExecutor(PARALLEL) as pool:
        return list(pool.map(run, snapshots)), watch.seconds


def unproven(snapshot: Snapshot, patches: Patches, runs: list[Trials]) -> list[Candidate]:
    """Only those that passed without the whole suite can have been wrongly accepted."""
    votes = propose_votes(snapshot, patches.candidates)
    numbers = {
        votes.group(each.group).representative
        for run in runs
        for each in run.trials
        if run.verdict(each.group).status == "passed" and each.depth < Depth.WHOLE
    }
    return [patches.candidate(number) for number in sorted(numbers)]


def measure(snapshot: Snapshot, patches: Patches, environment: Environment, command: str) -> None:
    print("With nothing cached:", flush=True)
    reports = InMemoryReportCache()
    trials, before, cold = examine(snapshot, patches, environment, command, reports)
    print(f"  {len(before.passed)} tests pass in {before.seconds:.0f} s. {before.problem}")
    print("With the baseline cached:", flush=True)
    baseline = InMemoryReportCache({key: kept for key, kept in reports.items() if kept is before})
    again, _, warm = examine(snapshot, patches, environment, command, baseline)
    doubted = unproven(snapshot, patches, [trials, again])
    sample = (doubted + list(patches.candidates))[: max(PARALLEL, len(doubted))]
    print(f"The plain way, for the {len(doubted)} that passed without the whole suite:", flush=True)
    rounds = []
    for first in range(0, len(sample), PARALLEL):
        pair = sample[first : first + PARALLEL]
        results, seconds = whole_suite([each.patched(snapshot) for each in pair], environment, command)
        rounds += [seconds] * (len(pair) == PARALLEL)
        for candidate, report in zip(pair, results, strict=True):
            broken = sorted(set(before.passed) - set(report.passed)) if candidate in doubted else []
            verdict = f"DISAGREES: {broken[:5]}" if broken else "no objection"
            print(f"  #{candidate.number}, {seconds:.0f} s: {verdict}", flush=True)
    plain = min(rounds) * len(patches.candidates) / PARALLEL
    print(f"At the pace of the fastest of {len(rounds)} rounds, {plain:.0f} s for all")
    print(f"{plain / cold:.1f} times faster with nothing cached, {plain / warm:.1f} times with the baseline cached")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("instance")
    parser.add_argument("--python", default="", help="instead of building an environment")
    parser.add_argument("--test-cmd", default="")
    arguments = parser.parse_args()
    data, home = Data(arguments.data, arguments.repositories), Home.default()
    instance = next(each for each in data.instances() if each["instance_id"] == arguments.instance)
    origin = data.origin(home, instance)
    snapshot = origin.snapshot(home)
    rows = [row for row in data.rows("recorded_answers.jsonl") if row["instance_id"] == arguments.instance]
    patches, recorded = candidates_for(snapshot, rows)
    plan = propose_plan(snapshot, python=arguments.python, command=arguments.test_cmd)
    environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    print(f"{arguments.instance}: {len(patches.candidates)} candidates, {recorded} recorded")
    measure(snapshot, patches, environment, plan.command)


if __name__ == "__main__":
    main()
