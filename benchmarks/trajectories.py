"""This benchmark compares Patchbay's scores of agents' runs with the AgentLens authors' data, and with the outcomes."""

import argparse
import csv
import json
import resource
import time
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from core.trajectories.assessment import TIERS, WEIGHTS, Assessment, assess, tier
from core.trajectories.reference import LabelledRun, choose_donors
from core.trajectories.scoring import score_files
from core.trajectories.signals import coherence

DRAWS = 5


def is_held_out(run: LabelledRun) -> bool:
    """Tells whether the run's task is in the half that was not used to choose the labels and the matching of states."""
    return zlib.crc32(run.trajectory.task.encode()) % 2 == 1


def auroc(runs: Sequence[LabelledRun], values: Sequence[float], *, within_tasks: bool = False) -> float:
    """Returns the share of pairs of a pass and a failure in which the pass has the higher value. A tie counts half."""
    passed = np.array([bool(run.trajectory.passed) for run in runs])
    is_compared = np.outer(passed, ~passed)
    if within_tasks:
        tasks = np.array([run.trajectory.task for run in runs])
        is_compared &= tasks[:, None] == tasks[None, :]
    signs = np.sign(np.subtract.outer(values, values))  # A sign is 1 if the pass is higher, and -1 if it is lower.
    return float((signs[is_compared].mean() + 1) / 2)


def assess_all(runs: Sequence[LabelledRun], draw: int, *, other_models_first: bool) -> list[Assessment]:
    return [assess(run, choose_donors(run, runs, other_models_first=other_models_first, draw=draw)) for run in runs]


def print_auroc(name: str, runs: Sequence[LabelledRun], draws: Sequence[Sequence[float]]) -> None:
    """Prints the AUROC over all runs, with its range, and then within tasks. Each draw has a value for each run."""
    pooled = [auroc(runs, values) for values in draws]
    within = [auroc(runs, values, within_tasks=True) for values in draws]
    print(f"  {name:42} {fmean(pooled):.3f} ({min(pooled):.3f} to {max(pooled):.3f})  {fmean(within):.3f}")


def print_tiers_of_passes(runs: Sequence[LabelledRun], draws: Sequence[Sequence[Assessment]]) -> None:
    tiers = Counter(
        tier(assessment.score, True)
        for draw in draws
        for run, assessment in zip(runs, draw, strict=True)
        if run.trajectory.passed
    )
    print("    passes:", ", ".join(f"{name} {tiers[name] / tiers.total():.1%}" for name in TIERS[True]))


def report_separation(title: str, runs: Sequence[LabelledRun]) -> None:
    """Prints how well the score, each of its signals, and a run's mere length tell passes from failures."""
    runs = [run for run in runs if len(choose_donors(run, runs)) > 1]
    tasks = {run.trajectory.task for run in runs}
    print(f"\n{title}: {len(runs)} runs of {len(tasks)} tasks. AUROC: all, within tasks")
    for name, other_models_first in (("Donors at random", False), ("Donors of other models first", True)):
        draws = [assess_all(runs, draw, other_models_first=other_models_first) for draw in range(DRAWS)]
        print_auroc(name, runs, [[assessment.score or 0 for assessment in draw] for draw in draws])
        for signal in WEIGHTS:
            values = [[assessment.signals[signal] or 0 for assessment in draw] for draw in draws]
            print_auroc(f"  {signal}", runs, values)
        print_tiers_of_passes(runs, draws)
    print_auroc("Longer is better", runs, [[len(run.labels) for run in runs]])
    print_auroc("Shorter is better", runs, [[-len(run.labels) for run in runs]])


def compare_with_authors(folder: Path, runs: Sequence[LabelledRun]) -> None:
    """Prints how often the formula of coherence gives the authors' value, and how often the steps' labels agree."""
    with (folder / "annotations" / "trajectories.csv").open(encoding="utf-8", newline="") as file:
        published = {row["trajectory_id"]: float(row["coherence_score"]) for row in csv.DictReader(file)}
    equal_coherences = 0
    disagreements = Counter[str]()
    steps = 0
    held_out_steps = 0
    held_out_disagreements = 0
    for run in runs:
        path = folder / run.trajectory.name
        states = [state for state in json.loads(path.read_bytes())["states"].values() if state.get("tool_used")]
        their_stages = [state["intent_stage"][0].upper() for state in states]
        retry_keys = [(state["tool_used"], state.get("file_path") or "", state["intent_stage"]) for state in states]
        if abs(coherence(their_stages, retry_keys) - published[path.stem]) < 1e-9:
            equal_coherences += 1
        run_disagreements = [
            f"theirs {their_stage}, ours {label.stage} ({label.kind})"
            for their_stage, label in zip(their_stages, run.labels, strict=True)
            if their_stage != label.stage
        ]
        disagreements.update(run_disagreements)
        steps += len(states)
        if is_held_out(run):
            held_out_steps += len(states)
            held_out_disagreements += len(run_disagreements)
    agreement = 1 - disagreements.total() / steps
    held_out_agreement = 1 - held_out_disagreements / held_out_steps
    print(f"Coherence from their labels and their retries equals theirs on {equal_coherences} of {len(runs)} runs")
    print(f"Labels agree on {agreement:.1%} of {steps:,} steps; held out, {held_out_agreement:.1%}")
    for disagreement, number in disagreements.most_common(10):
        print(f"  {disagreement}: {number / steps:.1%}")


def seconds_to_parse(folder: Path) -> float:
    started = time.perf_counter()
    for file in folder.glob("*/*.json"):
        json.loads(file.read_bytes())
    return time.perf_counter() - started


def score_folder(folder: Path) -> list[LabelledRun]:
    scored, _ = score_files(folder, (), ())
    return [run for run, _ in scored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="AgentLens-Bench, with trajectories/ and annotations/")
    parser.add_argument("shell_runs", type=Path, help="a folder of mini-swe-agent's runs, with a CSV of outcomes")
    arguments = parser.parse_args()
    folder = arguments.bench / "trajectories"
    parsing = min(seconds_to_parse(folder) for _ in range(3))
    started = time.perf_counter()
    runs = score_folder(folder)
    scoring = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"Scoring: {scoring:.1f} s, {scoring / parsing:.1f} times the {parsing:.2f} s of parsing; {peak:.0f} MB")
    compare_with_authors(arguments.bench, runs)
    report_separation("Held-out tasks", [run for run in runs if is_held_out(run)])
    report_separation("All tasks", runs)
    report_separation("Shell-only runs", score_folder(arguments.shell_runs))


if __name__ == "__main__":
    main()
