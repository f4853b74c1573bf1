"""This module measures how far annotators agree beyond chance, by Fleiss' and Cohen's kappa."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from core.bench.annotation.labels import LabelEntry, group_by_item
from core.bench.annotation.schemes import Scheme
from core.bench.figures import Table

ValueByAnnotator = dict[str, str]


class Kappa(NamedTuple):
    """A Kappa holds the observed share of agreement, and the same share corrected for chance."""

    observed: float
    value: float | None
    """Kappa is not defined if everybody always gave the same value, and is then None."""


@dataclass(frozen=True)
class PairAgreement:
    """A PairAgreement tells how far two annotators agree on one dimension, over the items that both have labelled."""

    annotators: tuple[str, str]
    items: int
    observed: float
    cohen: float | None


@dataclass(frozen=True)
class DimensionAgreement:
    """A DimensionAgreement tells how far the team agrees on one dimension, over the items with two labels or more."""

    dimension: str
    items: int
    observed: float
    fleiss: float | None
    pairs: Sequence[PairAgreement]


def measure_agreement(scheme: Scheme, entries: Iterable[LabelEntry]) -> list[DimensionAgreement]:
    """Returns the agreement on each dimension in which some item has two labels. Only done labels count."""
    entries_by_item = group_by_item(entry for entry in entries if entry.state == "done")
    agreements = []
    for dimension in scheme.dimensions:
        ratings = [_ratings(item_entries, dimension.name) for item_entries in entries_by_item.values()]
        comparable = [item_ratings for item_ratings in ratings if len(item_ratings) > 1]
        if not comparable:
            continue
        kappa = fleiss_kappa([list(item_ratings.values()) for item_ratings in comparable])
        pairs = _pair_agreements(comparable)
        agreements.append(DimensionAgreement(dimension.name, len(comparable), kappa.observed, kappa.value, pairs))
    return agreements


def _ratings(item_entries: Iterable[LabelEntry], dimension: str) -> ValueByAnnotator:
    return {entry.annotator: entry.label.values[dimension] for entry in item_entries if dimension in entry.label.values}


def _pair_agreements(ratings: Iterable[ValueByAnnotator]) -> list[PairAgreement]:
    values_by_pair: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for item_ratings in ratings:
        for first, second in combinations(sorted(item_ratings), 2):
            values_by_pair.setdefault((first, second), []).append((item_ratings[first], item_ratings[second]))
    agreements = []
    for annotators, value_pairs in sorted(values_by_pair.items()):
        kappa = cohen_kappa(value_pairs)
        agreements.append(PairAgreement(annotators, len(value_pairs), kappa.observed, kappa.value))
    return agreements


def cohen_kappa(value_pairs: Sequence[tuple[str, str]]) -> Kappa:
    """Measures the agreement of two annotators. Each pair holds the values that they gave to one item."""
    first_counts = Counter(first for first, _ in value_pairs)
    second_counts = Counter(second for _, second in value_pairs)
    observed = fmean(first == second for first, second in value_pairs)
    by_chance = sum(first_counts[value] * second_counts[value] for value in first_counts) / len(value_pairs) ** 2
    return _correct_for_chance(observed, by_chance)


def fleiss_kappa(values_by_item: Sequence[Sequence[str]]) -> Kappa:
    """Measures the agreement of any number of annotators. Items weigh the same, however many labels each has."""
    counts_by_item = [Counter(values) for values in values_by_item]
    observed = fmean(_share_of_agreeing_pairs(counts) for counts in counts_by_item)
    all_values = {value for counts in counts_by_item for value in counts}
    mean_shares = [fmean(counts[value] / counts.total() for counts in counts_by_item) for value in all_values]
    by_chance = sum(share**2 for share in mean_shares)
    return _correct_for_chance(observed, by_chance)


def _share_of_agreeing_pairs(counts: Counter[str]) -> float:
    """Returns the chance that two different labels of one item have the same value."""
    labels = counts.total()
    agreeing_pairs = sum(count * (count - 1) for count in counts.values())
    return agreeing_pairs / (labels * (labels - 1))


def _correct_for_chance(observed: float, by_chance: float) -> Kappa:
    if by_chance >= 1:
        return Kappa(observed, None)
    return Kappa(observed, (observed - by_chance) / (1 - by_chance))


def overall_table(agreements: Sequence[DimensionAgreement]) -> Table:
    rows = [
        (agreement.dimension, f"{agreement.items:,}", f"{agreement.observed:.1%}", format_kappa(agreement.fleiss))
        for agreement in agreements
    ]
    return Table(("Dimension", "Items", "Agree", "Fleiss' kappa"), rows)


def pairs_table(agreements: Sequence[DimensionAgreement]) -> Table:
    rows = [
        (
            agreement.dimension,
            " and ".join(pair.annotators),
            f"{pair.items:,}",
            f"{pair.observed:.1%}",
            format_kappa(pair.cohen),
        )
        for agreement in agreements
        for pair in agreement.pairs
    ]
    return Table(("Dimension", "Annotators", "Items", "Agree", "Cohen's kappa"), rows)


def format_kappa(kappa: float | None) -> str:
    return "undefined" if kappa is None else f"{kappa:.2f}"
