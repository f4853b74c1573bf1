"""This benchmark measures the product's ranking, with its saved weights, on issues that it was not fitted to."""

import argparse
import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.data import BenchmarkData, Row
from benchmarks.ranking_issues import TOPS, gold_files, gold_functions, held_out_issues, issue_of, lite_half
from core import Home
from core.llm.model import Answer
from core.localize.answers import read_paths
from core.localize.coverage import Coverage
from core.localize.files import fuse_rankings
from core.localize.ranking import locate_in, rank_files

TOP = 10


@dataclass(frozen=True)
class Placing:
    """A Placing says how well the ranking did on one issue."""

    instance: str
    repository: str
    file_rank: int | None
    """This is the rank of the best gold file, or None if it is not among the listed files."""
    has_all_functions: bool | None
    """This says whether all gold functions are listed. It is None if the fix changes no existing function."""


def place(data: BenchmarkData, instance: Row, embeddings: bool = False, coverage: Coverage | None = None) -> Placing:
    home = Home.default()
    origin = data.origin(home, instance)
    files, elements = locate_in(home, origin, issue_of(instance), TOP, embeddings, coverage)
    functions = gold_functions(origin.snapshot(home), instance["patch"])
    listed_functions = {f"{ranked.element.path} {ranked.element.name}" for ranked in elements}
    return Placing(
        instance=instance["instance_id"],
        repository=instance["repo"],
        file_rank=_rank_of_gold(instance, [file.path for file in files]),
        has_all_functions=functions <= listed_functions if functions else None,
    )


def _rank_of_gold(instance: Row, paths: list[str]) -> int | None:
    gold = gold_files(instance)
    return next((rank for rank, path in enumerate(paths, 1) if path in gold), None)


def _counts_in_tops(ranks: list[int | None]) -> str:
    counts = [sum(rank is not None and rank <= top for rank in ranks) for top in TOPS]
    return " / ".join(f"{count} ({count / max(1, len(ranks)):.1%})" for count in counts)


def summary(placings: list[Placing]) -> str:
    functions = [placing.has_all_functions for placing in placings if placing.has_all_functions is not None]
    return (
        f"of {len(placings)}, a gold file is in the top {' / '.join(map(str, TOPS))} for "
        f"{_counts_in_tops([placing.file_rank for placing in placings])}; "
        f"all gold functions are in the top {TOP} for {sum(functions)} of {len(functions)}"
    )


def report_fusion(data: BenchmarkData) -> None:
    """Prints how often a gold file is found by a model's recorded answers, by the ranking, and by both fused."""
    home = Home.default()
    instances = {instance["instance_id"]: instance for instance in data.rows("lite.jsonl")}
    ranks: dict[str, list[int | None]] = defaultdict(list)
    for row in data.rows("recorded_answers.jsonl"):
        instance = instances.get(row["instance_id"])
        if row["stage"] != "files" or instance is None or not data.clone(instance).exists():
            continue
        named = read_paths(Answer(sample=0, text=row["response"]), data.snapshot(home, instance).files)
        ranking = rank_files(home, data.origin(home, instance), issue_of(instance))
        ranks["The answers alone"].append(_rank_of_gold(instance, list(named)))
        ranks["No model"].append(_rank_of_gold(instance, [file.path for file in ranking]))
        ranks["Fused"].append(_rank_of_gold(instance, fuse_rankings(named, ranking)))
    for method, of_method in ranks.items():
        print(f"{method}: {_counts_in_tops(of_method)} of {len(of_method)} recorded answers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("--embeddings", action="store_true", help="rank with the optional signal")
    parser.add_argument("--lite", action="store_true", help="also Lite's newer half, and the recorded answers")
    parser.add_argument("--details", type=Path, help="a JSON Lines file to which each result is appended")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    groups = held_out_issues(data)
    if arguments.lite:
        groups["Lite's newer half"] = lite_half(data, "newer")
    for group, instances in groups.items():
        placings = [place(data, instance, arguments.embeddings) for instance in instances]
        print(f"{group}: {summary(placings)}")
        for repository in sorted({placing.repository for placing in placings}):
            own_placings = [placing for placing in placings if placing.repository == repository]
            print(f"  {repository}: {summary(own_placings)}", flush=True)
        if arguments.details:
            with arguments.details.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(asdict(placing)) + "\n" for placing in placings)
    if arguments.lite:
        report_fusion(data)


if __name__ == "__main__":
    main()
