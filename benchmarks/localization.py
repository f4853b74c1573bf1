"""How often the model-free ranking finds what the real fix changed, with weights that never saw the repository."""

import argparse
import json
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.data import Data
from benchmarks.fitting import Case, fit, left_out, shares_found
from core import Home
from core.issues.issue import Issue, read_issue
from core.llm.model import Answer
from core.localize.answers import read_paths
from core.localize.element_signals import FIXED_ELEMENT_WEIGHTS, element_signals
from core.localize.embeddings import meaning_signal
from core.localize.file_signals import FIXED_FILE_WEIGHTS
from core.localize.files import files_questions, fuse_rankings
from core.localize.ranking import FILES_FOR_ELEMENTS, FILES_RANKED, RankedFile, gather_file_signals
from core.localize.scoring import WEIGHTS_FILE, Weights, softmax, weighted_total
from core.repo.diffs import read_diff
from core.repo.snapshot import Snapshot

TOPS = (1, 3, 5)
CANDIDATES = 500
"""To fit quickly, only so many files of each issue are kept, by equal weights. A gold file beyond is a miss."""
EVIDENCE = {
    "text": "text title passage passage_prose path",
    "mentions and tracebacks": "named module defines traceback",
    "quotes": "message code",
    "imports": "neighbour tested",
    "history": "commit commits together often",
}
Instance = dict[str, Any]


def issue_of(instance: Instance) -> Issue:
    return read_issue(instance["problem_statement"])


def file_case(data: Data, instance: Instance, embeddings: bool) -> Case:
    home = Home.default()
    search, signals = gather_file_signals(home, data.origin(home, instance), issue_of(instance))
    if embeddings:
        signals["meaning"] = meaning_signal(search, signals)
    gold = {file.path for file in read_diff(instance["patch"].encode())}
    plain_sum = weighted_total(signals, dict.fromkeys(signals, 1) | FIXED_FILE_WEIGHTS)
    kept = np.argsort(-plain_sum, stable=True)[:CANDIDATES]
    values = {name: signal.values[kept] for name, signal in signals.items()}
    return Case(instance["instance_id"], instance["repo"], [search.paths[place] for place in kept], values, gold)


def as_ranked(case: Case, weights: Weights) -> list[RankedFile]:
    scores = dict(zip(case.candidates, softmax(case.totals(weights)), strict=True))
    return [RankedFile(path=path, score=scores[path], why="") for path in case.ranked(weights)[:FILES_RANKED]]


def gold_functions(snapshot: Snapshot, patch: str) -> set[str]:
    """Those that exist before the fix and in which it changes a line, a local one counting as its holder."""
    patched, found = snapshot.with_patch(patch.encode()), set()
    for file in (file for file in read_diff(patch.encode()) if not file.created and not file.deleted):
        existing = {each.name for each in snapshot.source(file.path).outline.elements}
        for line in (line for hunk in file.hunks for line in hunk if line.sign != " " and line.text.strip()):
            around = (
                (snapshot if line.sign == "-" else patched).source(file.path).outline.around(line.old or line.new or 0)
            )
            name = next((each.name for each in around if each.kind == "function"), None)
            found |= {f"{file.path} {name}"} if name in existing else set()
    return found


def element_case(snapshot: Snapshot, instance: Instance, files: Sequence[RankedFile]) -> Case:
    chance = {file.path: file.score for file in files[:FILES_FOR_ELEMENTS]}
    elements, signals = element_signals(snapshot, issue_of(instance), chance)
    names, gold = [f"{each.path} {each.name}" for each in elements], gold_functions(snapshot, instance["patch"])
    return Case(
        instance["instance_id"], instance["repo"], names, {name: each.values for name, each in signals.items()}, gold
    )


def report(
    title: str, cases: list[Case], names: list[str], fixed: Weights, tops: Sequence[int], ablate: bool
) -> dict[str, Weights]:
    weights = left_out(cases, names, fixed)
    print(f"{title}, top {' / '.join(map(str, tops))}, on {len(cases)} issues: {shares_found(cases, weights, tops)}")
    for repository in sorted(weights):
        own = [case for case in cases if case.repository == repository]
        print(f"  {repository} ({len(own)}): {shares_found(own, weights, tops)}")
    for kind, signals in EVIDENCE.items() if ablate else ():
        without = left_out(cases, [name for name in names if name not in signals.split()], fixed)
        print(f"  without {kind}: {shares_found(cases, without, tops)}", flush=True)
    return weights


def report_fusion(data: Data, snapshots: dict[str, Snapshot], cases: list[Case], weights: dict[str, Weights]) -> None:
    by_id, found = {case.instance: case for case in cases}, []
    for row in data.rows("recorded_answers.jsonl"):
        if row["stage"] == "files" and (case := by_id.get(row["instance_id"])):
            named = read_paths(Answer(sample=0, text=row["response"]), snapshots[case.instance].files)
            ranking = as_ranked(case, weights[case.repository])
            lists = named, [file.path for file in ranking], fuse_rankings(named, ranking)
            found.append([[case.gold <= set(paths[:top]) for top in TOPS] for paths in lists])
    for name, counts in zip(("The answers alone", "No model", "Fused"), np.sum(found, axis=0), strict=True):
        print(f"{name}: {' / '.join(map(str, counts))} of {len(found)} recorded answers")


def report_prompts(instances: dict[str, Instance], cases: list[Case], weights: dict[str, Weights]) -> None:
    lengths, shown = [], 0
    for case in cases:
        [question] = files_questions(
            issue_of(instances[case.instance]), as_ranked(case, weights[case.repository]), 3, ""
        )
        tree = question.prompt.material(question.prompt.units)
        rows = (row.split("/: ") for row in tree.split("\n"))
        shown += case.gold <= {
            f"{folder}/{name}".removeprefix("./") for folder, names in rows for name in names.split(", ")
        }
        lengths += [len(question.prompt.fit(10**6)[0])] if "django" in case.repository else []
    print(f"The file prompt shows the gold file for {shown} of {len(cases)}")
    print(f"Its median length on django: {statistics.median(lengths or [0]):,.0f} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("--embeddings", action="store_true", help="also with the optional signal")
    parser.add_argument("--ablate", action="store_true", help="also without each kind of evidence in turn")
    parser.add_argument("--save", action="store_true", help="fit on all repositories, and write the product's weights")
    arguments = parser.parse_args()
    data, home = Data(arguments.data, arguments.repositories), Home.default()
    instances = {each["instance_id"]: each for each in data.instances()}
    snapshots = {name: data.snapshot(home, instance) for name, instance in instances.items()}
    everything = [file_case(data, instance, arguments.embeddings) for instance in instances.values()]
    lite = {each["instance_id"] for each in data.rows("lite.jsonl")}
    cases = [case for case in everything if case.instance in lite]
    names = [name for name in cases[0].signals if name not in (*FIXED_FILE_WEIGHTS, "meaning")]
    weights = report("Gold file", cases, names, FIXED_FILE_WEIGHTS, TOPS, arguments.ablate)
    fitted = {"files": fit(cases, names, FIXED_FILE_WEIGHTS)}
    if arguments.embeddings:
        report("With embeddings", cases, [*names, "meaning"], FIXED_FILE_WEIGHTS, TOPS, False)
        fitted["files_with_embeddings"] = fit(cases, [*names, "meaning"], FIXED_FILE_WEIGHTS)
    report_fusion(data, snapshots, everything, weights)
    report_prompts(instances, cases, weights)
    parts = [
        element_case(snapshots[case.instance], instances[case.instance], as_ranked(case, weights[case.repository]))
        for case in cases
    ]
    parts = [case for case in parts if case.gold]
    names = [name for name in parts[0].signals if name not in FIXED_ELEMENT_WEIGHTS]
    report("All gold functions", parts, names, FIXED_ELEMENT_WEIGHTS, (5, 10), False)
    fitted["elements"] = fit(parts, names, FIXED_ELEMENT_WEIGHTS)
    if arguments.save:
        WEIGHTS_FILE.write_text(json.dumps(json.loads(WEIGHTS_FILE.read_bytes()) | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
