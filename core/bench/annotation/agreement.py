"""How far annotators agree beyond chance."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from core.bench.annotation.labels import Entry, by_item
from core.bench.annotation.schemes import Scheme
from core.bench.figures import Table


@dataclass(frozen=True)
class Pair:
    annotators: tuple[str, str]
    items: int
    observed: float
    cohen: float | None


@dataclass(frozen=True)
class Agreement:
    dimension: str
    items: int
    """Those with two labels or more."""
    observed: float
    fleiss: float | None
    pairs: Sequence[Pair]


def agreement(scheme: Scheme, entries: Iterable[Entry]) -> list[Agreement]:
    items, found = by_item(entry for entry in entries if entry.state == "done").values(), []
    for name in (dimension.name for dimension in scheme.dimensions):
        given = [
            {each.annotator: each.label.values[name] for each in item if name in each.label.values} for item in items
        ]
        if given := [by_person for by_person in given if len(by_person) > 1]:
            tables: dict[tuple[str, str], list[tuple[str, str]]] = {}
            for by_person in given:
                for first, second in combinations(sorted(by_person), 2):
                    tables.setdefault((first, second), []).append((by_person[first], by_person[second]))
            pairs = [Pair(who, len(both), *cohen(both)) for who, both in sorted(tables.items())]
            found.append(Agreement(name, len(given), *fleiss([[*each.values()] for each in given]), pairs))
    return found


def overall_table(found: Sequence[Agreement]) -> Table:
    rows = [(each.dimension, f"{each.items:,}", f"{each.observed:.1%}", kappa_in_words(each.fleiss)) for each in found]
    return Table(("Dimension", "Items", "Agree", "Fleiss' kappa"), rows)


def pairs_table(found: Sequence[Agreement]) -> Table:
    rows = [
        (
            each.dimension,
            " and ".join(pair.annotators),
            f"{pair.items:,}",
            f"{pair.observed:.1%}",
            kappa_in_words(pair.cohen),
        )
        for each in found
        for pair in each.pairs
    ]
    return Table(("Dimension", "Annotators", "Items", "Agree", "Cohen's kappa"), rows)


def kappa_in_words(kappa: float | None) -> str:
    return "undefined" if kappa is None else f"{kappa:.2f}"


def cohen(pairs: Sequence[tuple[str, str]]) -> tuple[float, float | None]:
    """The observed agreement, and Cohen's kappa."""
    first, second = (Counter(column) for column in zip(*pairs, strict=True))
    chance = sum(first[value] * second[value] for value in first) / len(pairs) ** 2
    return _beyond(fmean(one == other for one, other in pairs), chance)


def fleiss(items: Sequence[Sequence[str]]) -> tuple[float, float | None]:
    """The observed agreement, and Fleiss' kappa. Items weigh the same, however many labels each has."""
    counts = [Counter(values) for values in items]
    observed = fmean(sum(n * (n - 1) for n in each.values()) / (each.total() * (each.total() - 1)) for each in counts)
    values = {value for each in counts for value in each}
    return _beyond(observed, sum(fmean(each[value] / each.total() for each in counts) ** 2 for value in values))


def _beyond(observed: float, chance: float) -> tuple[float, float | None]:
    """Where everybody always gave the one value, kappa is not defined."""
    return observed, (observed - chance) / (1 - chance) if chance < 1 else None
