"""Fitting the weights of a ranking, so that each repository is judged by weights that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.localize.scoring import Weights, softmax
from core.repo.index import NumberArray

PENALTY = 0.5
HOPELESS = 0.003
"""A right answer with a smaller chance than this is more likely out of reach than a lesson."""
ROUNDS = 30


@dataclass(frozen=True)
class Case:
    instance: str
    repository: str
    candidates: list[str]
    signals: dict[str, NumberArray]
    gold: set[str]

    def totals(self, weights: Weights) -> NumberArray:
        return np.asarray(sum(weights.get(name, 0) * values for name, values in self.signals.items()))

    def ranked(self, weights: Weights) -> list[str]:
        return [self.candidates[place] for place in np.argsort(-self.totals(weights), stable=True)]

    def found(self, weights: Weights, top: int) -> bool:
        return self.gold <= set(self.ranked(weights)[:top])


def fit(cases: Sequence[Case], names: Sequence[str], fixed: Weights) -> dict[str, float]:
    """Newton's method on the likelihood of the gold candidates. No weight is negative, so each can be a reason."""
    rows = [
        (np.column_stack([case.signals[name] for name in names]), case.totals(fixed), gold)
        for case in cases
        if (gold := [place for place, candidate in enumerate(case.candidates) if candidate in case.gold])
    ]
    weights = np.zeros(len(names))
    for done in range(ROUNDS):
        slope, curve = PENALTY * weights, PENALTY * np.eye(len(names))
        for values, offset, gold in rows:
            chance = softmax(values @ weights + offset)
            expected, trust = chance @ values, chance[gold].sum() / (chance[gold].sum() + HOPELESS * (done > 3))
            slope += trust * (expected - values[gold].mean(axis=0))
            curve += trust * ((values.T * chance) @ values - np.outer(expected, expected))
        free = (weights > 0) | (slope < 0)
        step = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
        weights[free] = np.maximum(0, weights[free] - step / max(1, np.abs(step).max(initial=0) / 2))
        if done > 5 and np.abs(step).max(initial=0) < 0.01:
            break
    return {**fixed, **dict(zip(names, weights.round(2).tolist(), strict=True))}


def left_out(cases: Sequence[Case], names: Sequence[str], fixed: Weights) -> dict[str, Weights]:
    """For each repository, the weights that the others give."""
    repositories = {case.repository for case in cases}
    return {one: fit([case for case in cases if case.repository != one], names, fixed) for one in repositories}


def shares_found(cases: Sequence[Case], weights: dict[str, Weights], tops: Sequence[int]) -> str:
    found = [np.mean([case.found(weights[case.repository], top) for case in cases]) for top in tops]
    return " / ".join(f"{100 * share:.1f}" for share in found)
