"""Patchbay's grades against published ones, and what its selection gains from several systems' patches."""

import argparse
from pathlib import Path

from benchmarks.data import Data
from cli.output import PrintedProgress, print_figure
from core.bench.coordinator import run_batch_here
from core.bench.dataset_environments import DatasetEnvironments, read_recipes
from core.bench.datasets import Dataset, find_dataset
from core.bench.evaluation import grade_of
from core.bench.planning import batch_settings, plan_grading, plan_runs
from core.bench.predictions import import_predictions
from core.bench.report import build_report
from core.home import Home


def newest(data: Data, projects: list[str], count: int) -> list[str]:
    instances = sorted(data.rows("lite.jsonl"), key=lambda each: str(each["created_at"]))
    by_project = ([each for each in instances if each["repo"].endswith(f"/{name}")] for name in projects)
    return [each["instance_id"] for own in by_project for each in own[-count:]]


def compare(dataset: Dataset, ids: list[str], systems: list[str]) -> None:
    golds = {key: grade_of(dataset, key, dataset.summaries[key].gold) for key in ids}
    fit = [key for key, gold in golds.items() if gold and gold.status == "resolved"]
    print(f"The gold patch resolves, and the empty one does not, on {len(fit)} of {len(ids)} instances.")
    for key, gold in golds.items():
        if gold and (key not in fit or gold.set_aside):
            print(
                f"  {key}: {gold.reason} Set aside: {dict(list(gold.set_aside.items())[:5])} of {len(gold.set_aside)}"
            )
    results = [
        (each.name, key, result)
        for each in build_report(dataset, fit, systems).systems
        for key, result in each.results.items()
    ]
    compared = [each for each in results if each[2].agrees is not None]
    differing = [each for each in compared if not each[2].agrees]
    print(f"{len(compared) - len(differing)} of {len(compared)} verdicts agree with the published ones.")
    for system, key, result in differing:
        print(f"  {key}, {system}: published {result.published}. {result.reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--last", type=int, default=14, help="so many of each project's newest instances")
    parser.add_argument("--environments", type=Path)
    parser.add_argument("--select", action="store_true", help="also choose among the patches, by their nearest tests")
    arguments = parser.parse_args()
    data, home, file = Data(arguments.data, arguments.repositories), Home.default(), arguments.environments
    dataset, ids = find_dataset(home, str(data.folder / "lite.jsonl")), newest(data, arguments.projects, arguments.last)
    recipes = read_recipes(file.read_bytes(), file.name) if file else {}
    dataset.save_workplace(DatasetEnvironments(repositories=str(data.repositories.resolve()), recipes=recipes))
    systems, _ = import_predictions(dataset, "candidates", (data.folder / "candidate_patches.jsonl").read_bytes())
    settings = batch_settings(home, "nearest", samples=0)
    settings = settings.but(each=settings.each.but(checks=settings.each.checks.but(timeout=600)))
    run_batch_here(plan_grading(dataset, ids, settings.but(graded=systems)), PrintedProgress())
    compare(dataset, ids, systems)
    if arguments.select:
        choosing = settings.but(candidates=systems, graded=(), grade_samples=True)
        batch = run_batch_here(plan_runs(dataset, "selection", ids, choosing), PrintedProgress())
        for figure in build_report(dataset, ids, [batch.name]).figures:
            print_figure(figure)


if __name__ == "__main__":
    main()
