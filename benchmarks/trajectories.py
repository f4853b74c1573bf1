"""Patchbay's scores of agents' runs, against the AgentLens authors' data and against the outcomes."""

import argparse
import csv
import json
import resource
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from core.trajectories.assessment import TIERS, WEIGHTS, Assessment, assess, tier
from core.trajectories.reference import LabelledRun, choose_donors
from core.trajectories.scoring import score_files
from core.trajectories.signals import coherence

DRAWS = 5


def is_held_out(run: LabelledRun) -> bool:
    """The labels and the matching of states were chosen on the other tasks alone."""
    return zlib.crc32(run.trajectory.task.encode()) % 2 == 1


def auroc(runs: Sequence[LabelledRun], values: Sequence[float], *, within_tasks: bool = False) -> float:
    """How often a pass has the higher value than a failure. A tie counts half."""
    value, passed = np.array(values), np.array([bool(run.trajectory.passed) for run in runs])
    task = np.array([run.trajectory.task for run in runs])
    pairs = np.outer(passed, ~passed) & (task[:, None] == task[None, :] if within_tasks else True)
    return float((np.sign(value[:, None] - value[None, :])[pairs].mean() + 1) / 2)


def assessed(runs: Sequence[LabelledRun], draw: int, *, other_models_first: bool) -> list[Assessment]:
    return [assess(run, choose_donors(run, runs, other_models_first=other_models_first, draw=draw)) for run in runs]


def separation(title: str, runs: Sequence[LabelledRun]) -> None:
    runs = [run for run in runs if len(choose_donors(run, runs)) > 1]
    print(
        f"\n{title}: {len(runs)} runs of {len({run.trajectory.task for run in runs})} tasks. AUROC: all, within tasks"
    )

    def line(name: str, draws: Sequence[Sequence[float]]) -> None:
        pooled, within = ([auroc(runs, each, within_tasks=inside) for each in draws] for inside in (False, True))
        print(f"  {name:42} {fmean(pooled):.3f} ({min(pooled):.3f} to {max(pooled):.3f})  {fmean(within):.3f}")

    for name, apart in (("Donors at random", False), ("Donors of other models first", True)):
        draws = [assessed(runs, draw, other_models_first=apart) for draw in range(DRAWS)]
        line(name, [[each.score or 0 for each in draw] for draw in draws])
        for signal in WEIGHTS:
            line(f"  {signal}", [[each.signals[signal] or 0 for each in draw] for draw in draws])
        tiers = Counter(
            tier(each.score, True)
            for draw in draws
            for run, each in zip(runs, draw, strict=True)
            if run.trajectory.passed
        )
        print("    passes:", ", ".join(f"{name} {tiers[name] / tiers.total():.1%}" for name in TIERS[True]))
    line("Longer is better", [[len(run.labels) for run in runs]])
    line("Shorter is better", [[-len(run.labels) for run in runs]])


def against_the_authors(folder: Path, runs: Sequence[LabelledRun]) -> None:
    with (folder / "annotations" / "trajectories.csv").open(encoding="utf-8", newline="") as file:
        published = {row["trajectory_id"]: float(row["coherence_score"]) for row in csv.DictReader(file)}
    equal, differences, steps = 0, Counter[tuple[str, str, str]](), Counter[bool]()
    agreeing = Counter[bool]()
    for run in runs:
        path = folder / run.trajectory.name
        states = [state for state in json.loads(path.read_bytes())["states"].values() if state.get("tool_used")]
        theirs = [state["intent_stage"][0].upper() for state in states]
        retry = [(state["tool_used"], state.get("file_path") or "", state["intent_stage"]) for state in states]
        equal += abs(coherence(theirs, retry) - published[path.stem]) < 1e-9
        differing = [
            (stage, act.stage, act.kind) for stage, act in zip(theirs, run.labels, strict=True) if stage != act.stage
        ]
        differences.update(differing)
        steps[is_held_out(run)] += len(theirs)
        agreeing[is_held_out(run)] += len(theirs) - len(differing)
    print(f"Coherence from their labels and their retries equals theirs on {equal} of {len(runs)} runs")
    print(
        f"Labels agree on {agreeing.total() / steps.total():.1%} of {steps.total():,} steps; "
        f"held out, {agreeing[True] / steps[True]:.1%}"
    )
    for (stage, ours, kind), number in differences.most_common(10):
        print(f"  theirs {stage}, ours {ours} ({kind}): {number / steps.total():.1%}")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="AgentLens-Bench, with trajectories/ and annotations/")
    parser.add_argument("shell_runs", type=Path, help="a folder of mini-swe-agent's runs, with a CSV of outcomes")
    arguments = parser.parse_args()
    folder, runs = arguments.bench / "trajectories", list[LabelledRun]()
    parsing = min(
        seconds(lambda: all(json.loads(file.read_bytes()) for file in folder.glob("*/*.json"))) for _ in range(3)
    )
    scoring = seconds(lambda: runs.extend(run for run, _ in score_files(folder, (), ())[0]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"Scoring: {scoring:.1f} s, {scoring / parsing:.1f} times the {parsing:.2f} s of parsing; {peak:.0f} MB")
    against_the_authors(arguments.bench, runs)
    separation("Held-out tasks", [run for run in runs if is_held_out(run)])
    separation("All tasks", runs)
    separation("Shell-only runs", [run for run, _ in score_files(arguments.shell_runs, (), ())[0]])


if __name__ == "__main__":
    main()
