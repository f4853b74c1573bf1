"""The report: the Agentless study's tables and charts, for any systems on any instances."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, get_args

from core.bench.annotation.labels import agreed_values
from core.bench.annotation.schemes import schemes
from core.bench.datasets import Dataset
from core.bench.figures import Bar, Figure, Table, table_csv
from core.bench.places import LEVELS, STAGES, lost_at, right_levels
from core.bench.predictions import Status
from core.bench.results import COUNTED, Result, System, results_of
from core.store.database import store_version
from core.wording import dollars


def _by_votes(result: Result, resolving: dict[bytes, bool]) -> float:
    groups = result.prediction.groups
    return fmean(resolving[group.patch] for group in groups if group.votes == groups[0].votes)


PICKS: dict[str, Callable[[Result, dict[bytes, bool]], float]] = {
    "random pick": lambda result, resolving: fmean(
        resolving.values(), [each.votes for each in result.prediction.groups]
    ),
    "greedy": lambda result, resolving: resolving.get(result.prediction.greedy or b"", False),
    "vote": _by_votes,
    "vote with tests": lambda result, resolving: resolving.get(result.prediction.patch, False),
    "best possible": lambda _, resolving: any(resolving.values()),
}


@dataclass(frozen=True)
class Report:
    dataset: Dataset
    systems: Sequence[System]

    def summary(self) -> list[dict[str, object]]:
        return [_summary(system) for system in self.systems]

    def verdicts(self) -> list[dict[str, object]]:
        return [
            {"system": system.name, "instance_id": key, "status": each.status, "reason": each.reason}
            | {"published": each.published, "run": each.prediction.run}
            for system in self.systems
            for key, each in system.results.items()
        ]

    def overview(self) -> Table:
        header = "System", "Resolved", "95% interval", "No patch", "Does not apply", "Environment unfit", "Not graded"
        return Table((*header, "Mean cost", "Mean tokens"), [_in_words(row) for row in self.summary()])

    def csv_files(self) -> dict[str, bytes]:
        tables = {"summary.csv": self.summary(), "verdicts.csv": self.verdicts()}
        return {
            name: table_csv(rows)
            for name, rows in (tables | {each.file_name: each.rows() for each in self.figures}).items()
        }

    @cached_property
    def figures(self) -> list[Figure]:
        """Those for which there is something to show."""
        figures = [self._resolved(), self._location(), self._funnel(), self._selection(), self._unique()]
        return [figure for figure in [*figures, self._agreement(), *self._by_label()] if figure.bars]

    def _resolved(self) -> Figure:
        note = "With its 95% interval. Instances that are not graded, or whose environment is unfit, are left out."
        bars = [bar for system in self.systems if (bar := _resolved_share(system))]
        return Figure("resolved", "Resolved", note, sorted(bars, key=lambda bar: -bar.share), "Resolved", True)

    def _location(self) -> Figure:
        bars, listed = [], self.dataset.listed
        levels = {
            system.name: {
                key: right_levels(listed[key].gold, listed[key].functions, each.prediction.patch)
                for key, each in system.results.items()
            }
            for system in self.systems
            if any(each.prediction.patch for each in system.results.values())
        }
        for level in LEVELS:
            for name, by_instance in levels.items():
                if known := {key: each[level] for key, each in by_instance.items() if each[level] is not None}:
                    right = [key for key in known if known[key]]
                    bars.append(Bar(level.capitalize(), name, len(right), len(known), right, name))
        note = "The patch edits every place that the gold patch does. Functions need the instance run or graded."
        return Figure("location", "Right location", note, bars, "Right")

    def _funnel(self) -> Figure:
        bars = []
        for system in self.systems:
            lost = {
                key: lost_at(listed.gold, listed.functions, trail, each.prediction.patch)
                for key, each in system.results.items()
                if (trail := each.prediction.trail) and (listed := self.dataset.listed[key]).functions is not None
            }
            kept = len(lost)
            for stage in STAGES if lost else ():
                here = [key for key in lost if lost[key] == stage]
                kept -= len(here)
                bars.append(Bar(system.name, stage, kept, len(lost), here, system.name, f"loses {len(here)}"))
        note = "The instances that still have every place of the gold patch after each stage."
        return Figure("funnel", "Funnel", note, bars, "Lost here")

    def _selection(self) -> Figure:
        bars = []
        for system in self.systems:
            graded = {
                key: each
                for key, each in system.results.items()
                if each.prediction.run and each.status in COUNTED and each.resolving is not None
            }
            made = [each.prediction for each in graded.values()]
            if len(graded) < len([key for key in system.having(*COUNTED) if system.results[key].prediction.run]):
                continue  # Those with one group would be all that counts.
            absent = {
                "greedy": all(each.greedy is None for each in made),
                "vote with tests": not any(each.tested for each in made),
            }
            for name, pick in PICKS.items() if graded else ():
                credit = {key: pick(each, each.resolving) for key, each in graded.items() if each.resolving}
                won = [key for key in credit if credit[key]]
                bars += [Bar(system.name, name, sum(credit.values()), len(graded), won, system.name)] * (
                    not absent.get(name)
                )
        note = (
            "Resolved, by the way in which a patch is chosen among the valid ones. A tie of votes counts as its mean."
        )
        return Figure("selection", "Selection", note, bars, "Resolved, or with some luck")

    def _unique(self) -> Figure:
        judged = {
            system.name: set(system.having(*COUNTED))
            for system in self.systems
            if system.kind != "assisted" and system.having(*COUNTED)
        }
        common = set.intersection(*judged.values()) if len(judged) > 1 else set()
        solved = {
            s.name: [key for key in s.having("resolved") if key in common] for s in self.systems if s.name in judged
        }
        solvers = Counter(key for keys in solved.values() for key in keys)
        alone = {name: [key for key in keys if solvers[key] == 1] for name, keys in solved.items()}
        bars = [Bar("", name, len(keys), len(common), keys, name) for name, keys in alone.items() if common]
        note = "Solved by one system alone, of the instances on which all are judged. Assisted runs are left out."
        return Figure("unique", "Only one system", note, sorted(bars, key=lambda bar: -bar.count), "Solved by it alone")

    def _agreement(self) -> Figure:
        bars = []
        for system in self.systems:
            if both := {key: each.agrees for key, each in system.results.items() if each.agrees is not None}:
                differing = [key for key in both if not both[key]]
                bars.append(Bar("", system.name, len(both) - len(differing), len(both), differing, system.name))
        note = "How often Patchbay's grades agree with the verdicts that were imported for the same patches."
        return Figure("agreement", "Published verdicts", note, bars, "Disagreeing")

    def _by_label(self) -> Iterator[Figure]:
        for scheme in (each for each in schemes(self.dataset.home).values() if each.about == "instances"):
            labels = agreed_values(self.dataset.home, scheme)
            for dimension in scheme.dimensions:
                groups = {
                    option: {key for key in labels if labels[key].get(dimension.name) == option}
                    for option in dimension.options
                }
                bars = [
                    bar
                    for option, keys in groups.items()
                    for system in self.systems
                    if (bar := _resolved_share(system, option, keys))
                ]
                name, note = (
                    f"by {scheme.name} {dimension.name}",
                    "Resolved, by the labels on which the annotators agree, or that are settled.",
                )
                yield Figure(name, f"{dimension.name} ({scheme.name})", note, bars, "Resolved", True)


def build_report(dataset: Dataset, ids: Sequence[str], systems: Sequence[str] = ()) -> Report:
    return Report(dataset, results_of(dataset, ids, systems))


def data_version(dataset: Dataset) -> object:
    """Returns a value that changes whenever the stored data may have, so that a caller knows when to build anew."""
    return store_version(dataset.home)


def _resolved_share(system: System, group: str = "", among: set[str] | None = None) -> Bar | None:
    judged = [key for key in system.having(*COUNTED) if among is None or key in among]
    resolved = [key for key in judged if system.results[key].status == "resolved"]
    return Bar(group, system.name, len(resolved), len(judged), resolved, system.name) if judged else None


def _summary(system: System) -> dict[str, object]:
    bar, usages = (
        _resolved_share(system),
        [usage for each in system.results.values() if (usage := each.prediction.usage)],
    )
    costs = [usage.cost for usage in usages if usage.cost is not None]
    shares = [round(each, 4) for each in (bar.share, *bar.interval)] if bar else [None] * 3
    return {
        "system": system.name,
        "kind": system.kind,
        "judged": bar.total if bar else 0,
        **dict(zip(("share", "low", "high"), shares, strict=True)),
        **{status.replace(" ", "_"): len(system.having(status)) for status in get_args(Status)},
        "mean_cost": round(fmean(costs), 4) if costs and len(costs) == len(usages) else None,
        "mean_tokens": round(fmean(usage.tokens for usage in usages)) if usages else None,
    }


def _in_words(row: dict[str, Any]) -> list[object]:
    share = (
        [f"{row['share']:.1%} ({row['resolved']:,} of {row['judged']:,})", f"{row['low']:.1%} to {row['high']:.1%}"]
        if row["judged"]
        else ["", ""]
    )
    cost, tokens = row["mean_cost"], row["mean_tokens"]
    return [
        row["system"],
        *share,
        *(row[status] for status in ("no_patch", "not_applied", "environment", "not_graded")),
        "unknown" if cost is None else dollars(cost),
        "unknown" if tokens is None else f"{tokens:,}",
    ]
