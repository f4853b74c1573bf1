"""This benchmark fits the model-free ranking on the development repositories. What the real fix changed is called gold.

It reports each repository as ranked with weights that were fitted on the others. It reads no held-out repository.
"""

import argparse
import json
from dataclasses import replace

import numpy as np

from benchmarks.commit_issues import mined_instances
from benchmarks.data import BenchmarkData, Row
from benchmarks.fitting import RankingCase, fit, fit_leaving_out, hit_rates
from benchmarks.ranking_issues import TOPS, development_issues, gold_files, gold_functions, issue_of
from benchmarks.ranking_split import DEVELOPMENT
from core import Home
from core.localize.element_signals import FIXED_ELEMENT_WEIGHTS, element_signals
from core.localize.embeddings import meaning_signal
from core.localize.file_signals import FIXED_FILE_WEIGHTS
from core.localize.ranking import FILES_FOR_ELEMENTS, gather_file_signals
from core.localize.scoring import WEIGHTS_FILE, Weights, softmax, weighted_total

FILES_PER_CASE = 100
"""To fit quickly, a case keeps only the files that rank best with equal weights. A gold file beyond them is a miss."""
MINED_PER_REPOSITORY = 20
MINED_IMPORTANCE = 0.3
"""A commit's message counts this much in fitting, beside a real issue."""
EVIDENCE = {
    "text": ["text", "opening", "title", "passage", "passage_prose", "path", "phrases"],
    "names of definitions": ["definition"],
    "mentions and tracebacks": ["named", "module", "defines", "traceback"],
    "quotes": ["message", "code"],
    "imports": ["neighbour", "tested"],
    "history": ["commit", "commits", "fixes", "together", "often"],
    "the share of logic": ["comments", "declarations"],
}
"""These are the kinds of evidence that --ablate leaves out in turn, each with the names of its signals."""

CasesByGroup = dict[str, list[RankingCase]]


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


def mined_cases(data: BenchmarkData) -> list[RankingCase]:
    cases = []
    for repository in sorted(DEVELOPMENT):
        clone = data.clone({"repo": repository})
        if clone.exists():
            for instance in mined_instances(repository, clone, MINED_PER_REPOSITORY):
                cases.append(replace(file_case(data, instance, False), importance=MINED_IMPORTANCE))
    return cases


def element_case(data: BenchmarkData, instance: Row, files: RankingCase, weights: Weights) -> RankingCase:
    snapshot = data.snapshot(Home.default(), instance)
    chances = dict(zip(files.candidates, softmax(files.totals(weights)), strict=True))
    best_files = {path: chances[path] for path in files.ranked(weights)[:FILES_FOR_ELEMENTS]}
    elements, signals = element_signals(snapshot, issue_of(instance), best_files)
    names = [f"{element.path} {element.name}" for element in elements]
    values = {name: signal.values for name, signal in signals.items()}
    gold = gold_functions(snapshot, instance["patch"])
    return RankingCase(instance["instance_id"], instance["repo"], names, values, gold)


def report_hit_rates(title: str, groups: CasesByGroup, names: list[str]) -> None:
    weights = fit_leaving_out([case for cases in groups.values() for case in cases], names, FIXED_FILE_WEIGHTS)
    rates = [f"{group} ({len(cases)}) {hit_rates(cases, weights, TOPS)}" for group, cases in groups.items() if cases]
    print(f"{title}: {'; '.join(rates)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("--embeddings", action="store_true", help="also fit the weight of the optional signal")
    parser.add_argument("--elements", action="store_true", help="also fit the weights of the functions' ranking")
    parser.add_argument("--ablate", action="store_true", help="also without each kind of evidence in turn")
    parser.add_argument("--save", action="store_true", help="write the product's weights")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    issues = development_issues(data)
    groups = {
        group: [file_case(data, instance, arguments.embeddings) for instance in instances]
        for group, instances in issues.items()
    }
    issue_cases = [case for cases in groups.values() for case in cases]
    groups["Mined commits"] = mined_cases(data)

    names = [name for name in issue_cases[0].signals if name not in FIXED_FILE_WEIGHTS and name != "meaning"]
    report_hit_rates(f"A gold file in the top {' / '.join(map(str, TOPS))}", groups, names)
    if arguments.ablate:
        for kind, signals in EVIDENCE.items():
            report_hit_rates(f"Without {kind}", groups, [name for name in names if name not in signals])

    weights = fit(issue_cases + groups["Mined commits"], names, FIXED_FILE_WEIGHTS)
    fitted = {"files": weights}
    if arguments.embeddings:
        fitted["embeddings"] = {"meaning": fit(issue_cases, ["meaning"], weights)["meaning"]}
    if arguments.elements:
        instances = [instance for of_group in issues.values() for instance in of_group]
        pairs = zip(instances, issue_cases, strict=True)
        element_cases = [element_case(data, instance, files, weights) for instance, files in pairs]
        element_names = [name for name in element_cases[0].signals if name not in FIXED_ELEMENT_WEIGHTS]
        fitted["elements"] = fit(element_cases, element_names, FIXED_ELEMENT_WEIGHTS)
    print(json.dumps(fitted))
    if arguments.save:
        saved = json.loads(WEIGHTS_FILE.read_bytes())
        WEIGHTS_FILE.write_text(json.dumps(saved | fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
