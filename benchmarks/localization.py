"""This benchmark measures how often the model-free ranking finds what the real fix changed, which is called gold.

Each repository is ranked with weights that were fitted on the other repositories.
"""

import argparse
import json
import statistics
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.data import BenchmarkData, Row
from benchmarks.fitting import RankingCase, fit, fit_leaving_out, hit_rates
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
FILES_PER_CASE = 500
"""To fit quickly, a case keeps only the files that rank best with equal weights. A gold file beyond them is a miss."""
EVIDENCE = {
    "text": ["text", "title", "passage", "passage_prose", "path"],
    "mentions and tracebacks": ["named", "module", "defines", "traceback"],
    "quotes": ["message", "code"],
    "imports": ["neighbour", "tested"],
    "history": ["commit", "commits", "together", "often"],
}
"""These are the kinds of evidence that --ablate leaves out in turn, each with the names of its signals."""


def issue_of(instance: Row) -> Issue:
    return read_issue(instance["problem_statement"])


def gold_files(instance: Row) -> set[str]:
    return {file.path for file in read_diff(instance["patch"].encode())}


def file_case(data: BenchmarkData, instance: Row, embeddings: bool) -> RankingCase:
    home = Home.default()
    search, signals = gather_file_signals(home, data.origin(home, instance), issue_of(instance))
    if embeddings:
        signals["meaning"] = meaning_signal(search, signals)
    plain_sum = weighted_total(signals, dict.fromkeys(signals, 1) | FIXED_FILE_WEIGHTS)
    kept = np.argsort(-plain_sum, stable=True)[:FILES_PER_CASE]
    values = {name: signal.values[kept] for name, signal in signals.items()}
    paths = [search.paths[place] for place in kept]
    return RankingCase(instance["instance_id"], instance["repo"], paths, values, gold_files(instance))


def ranked_files(case: RankingCase, weights: Weights) -> list[RankedFile]:
    scores = dict(zip(case.candidates, softmax(case.totals(weights)), strict=True))
    return [RankedFile(path=path, score=scores[path], why="") for path in case.ranked(weights)[:FILES_RANKED]]


def gold_functions(snapshot: Snapshot, patch: str) -> set[str]:
    """Returns "PATH NAME" for each function that exists before the patch, and in which the patch changes a line.

    A change to a local function counts for the function that holds it.
    """
    patched = snapshot.with_patch(patch.encode())
    functions = set()
    for file in read_diff(patch.encode()):
        if file.created or file.deleted:
            continue
        existing_names = {element.name for element in snapshot.source(file.path).outline.elements}
        changed_lines = [line for hunk in file.hunks for line in hunk if line.sign != " " and line.text.strip()]
        for line in changed_lines:
            side = snapshot if line.sign == "-" else patched
            enclosing = side.source(file.path).outline.around(line.old or line.new or 0)
            name = next((element.name for element in enclosing if element.kind == "function"), None)
            if name in existing_names:
                functions.add(f"{file.path} {name}")
    return functions


def element_case(snapshot: Snapshot, instance: Row, files: Sequence[RankedFile]) -> RankingCase:
    file_chances = {file.path: file.score for file in files[:FILES_FOR_ELEMENTS]}
    elements, signals = element_signals(snapshot, issue_of(instance), file_chances)
    names = [f"{element.path} {element.name}" for element in elements]
    values = {name: signal.values for name, signal in signals.items()}
    gold = gold_functions(snapshot, instance["patch"])
    return RankingCase(instance["instance_id"], instance["repo"], names, values, gold)


def report_hit_rates(
    title: str, cases: list[RankingCase], names: list[str], fixed: Weights, tops: Sequence[int]
) -> dict[str, Weights]:
    """Prints the hit rates, in all and for each repository. It returns the weights that each repository got."""
    weights = fit_leaving_out(cases, names, fixed)
    print(f"{title}, top {' / '.join(map(str, tops))}, on {len(cases)} issues: {hit_rates(cases, weights, tops)}")
    for repository in sorted(weights):
        own_cases = [case for case in cases if case.repository == repository]
        print(f"  {repository} ({len(own_cases)}): {hit_rates(own_cases, weights, tops)}")
    return weights


def report_ablations(cases: list[RankingCase], names: list[str]) -> None:
    for kind, signals in EVIDENCE.items():
        other_names = [name for name in names if name not in signals]
        weights = fit_leaving_out(cases, other_names, FIXED_FILE_WEIGHTS)
        print(f"  without {kind}: {hit_rates(cases, weights, TOPS)}", flush=True)


def report_fusion(
    data: BenchmarkData, snapshots: dict[str, Snapshot], cases: list[RankingCase], weights: dict[str, Weights]
) -> None:
    """Prints how often the gold files are found by a model's recorded answers, by the ranking, and by both fused."""
    cases_by_id = {case.instance: case for case in cases}
    hits: dict[str, list[list[bool]]] = defaultdict(list)
    for row in data.rows("recorded_answers.jsonl"):
        case = cases_by_id.get(row["instance_id"])
        if case is None or row["stage"] != "files":
            continue
        named_paths = read_paths(Answer(sample=0, text=row["response"]), snapshots[case.instance].files)
        ranking = ranked_files(case, weights[case.repository])
        paths_by_method: dict[str, Sequence[str]] = {
            "The answers alone": named_paths,
            "No model": [file.path for file in ranking],
            "Fused": fuse_rankings(named_paths, ranking),
        }
        for method, paths in paths_by_method.items():
            hits[method].append([case.gold <= set(paths[:top]) for top in TOPS])
    for method, rows in hits.items():
        counts = np.sum(rows, axis=0)
        print(f"{method}: {' / '.join(map(str, counts))} of {len(rows)} recorded answers")


def paths_in_tree(tree: str) -> set[str]:
    """Returns the paths in the file prompt's tree, whose lines are like "calc/: ops.py, main.py"."""
    paths = set()
    for line in tree.split("\n"):
        folder, names = line.split("/: ")
        paths |= {f"{folder}/{name}".removeprefix("./") for name in names.split(", ")}
    return paths


def report_prompts(
    instances: dict[str, Row], snapshots: dict[str, Snapshot], cases: list[RankingCase], weights: dict[str, Weights]
) -> None:
    django_lengths = []
    shown = 0
    for case in cases:
        ranking = ranked_files(case, weights[case.repository])
        [question] = files_questions(snapshots[case.instance], issue_of(instances[case.instance]), ranking, 3, "")
        tree = question.prompt.material(question.prompt.units)
        if case.gold <= paths_in_tree(tree):
            shown += 1
        if "django" in case.repository:
            whole_prompt = question.prompt.fit(10**6)[0]
            django_lengths.append(len(whole_prompt))
    print(f"The file prompt shows the gold file for {shown} of {len(cases)}")
    print(f"Its median length on django: {statistics.median(django_lengths or [0]):,.0f} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("--embeddings", action="store_true", help="also with the optional signal")
    parser.add_argument("--ablate", action="store_true", help="also without each kind of evidence in turn")
    parser.add_argument("--save", action="store_true", help="fit on all repositories, and write the product's weights")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    home = Home.default()
    instances = {instance["instance_id"]: instance for instance in data.instances()}
    snapshots = {instance_id: data.snapshot(home, instance) for instance_id, instance in instances.items()}
    all_cases = [file_case(data, instance, arguments.embeddings) for instance in instances.values()]
    lite_ids = {instance["instance_id"] for instance in data.rows("lite.jsonl")}
    cases = [case for case in all_cases if case.instance in lite_ids]

    names = [name for name in cases[0].signals if name not in FIXED_FILE_WEIGHTS and name != "meaning"]
    weights = report_hit_rates("Gold file", cases, names, FIXED_FILE_WEIGHTS, TOPS)
    if arguments.ablate:
        report_ablations(cases, names)
    fitted = {"files": fit(cases, names, FIXED_FILE_WEIGHTS)}
    if arguments.embeddings:
        report_hit_rates("With embeddings", cases, [*names, "meaning"], FIXED_FILE_WEIGHTS, TOPS)
        fitted["files_with_embeddings"] = fit(cases, [*names, "meaning"], FIXED_FILE_WEIGHTS)
    report_fusion(data, snapshots, all_cases, weights)
    report_prompts(instances, snapshots, cases, weights)

    element_cases = []
    for case in cases:
        ranking = ranked_files(case, weights[case.repository])
        element_cases.append(element_case(snapshots[case.instance], instances[case.instance], ranking))
    element_cases = [case for case in element_cases if case.gold]
    element_names = [name for name in element_cases[0].signals if name not in FIXED_ELEMENT_WEIGHTS]
    report_hit_rates("All gold functions", element_cases, element_names, FIXED_ELEMENT_WEIGHTS, (5, 10))
    fitted["elements"] = fit(element_cases, element_names, FIXED_ELEMENT_WEIGHTS)
    if arguments.save:
        saved = json.loads(WEIGHTS_FILE.read_bytes())
        WEIGHTS_FILE.write_text(json.dumps(saved | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
