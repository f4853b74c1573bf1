"""These functions fit the weights of a ranking, and judge each repository by weights that were fitted without it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.localize.scoring import Weights, softmax
from core.repo.index import NumberArray

L2_PENALTY = 1.0
HOPELESS_CHANCE = 0.003
"""A case whose gold candidates get a smaller chance than this is probably out of reach, and counts for little."""
EQUAL_ROUNDS = 4
"""In the first rounds every case counts fully, since the chances mean little until the weights have moved."""
MIN_ROUNDS = 7
MAX_ROUNDS = 30
MAX_STEP = 2
CONVERGED_STEP = 0.01


@dataclass(frozen=True)
class RankingCase:
    """A RankingCase holds one issue's files or functions, their signals, and the gold ones, which the fix changed."""

    instance: str
    repository: str
    candidates: list[str]
    signals: dict[str, NumberArray]
    """Each signal has one value for each candidate."""
    gold: set[str]
    importance: float = 1
    """This is how much the case counts in fitting."""

    def totals(self, weights: Weights) -> NumberArray:
        return np.asarray(sum(weights.get(name, 0) * values for name, values in self.signals.items()))

    def ranked(self, weights: Weights) -> list[str]:
        return [self.candidates[place] for place in np.argsort(-self.totals(weights), stable=True)]

    def has_gold_in_top(self, weights: Weights, top: int) -> bool:
        return not self.gold.isdisjoint(self.ranked(weights)[:top])


@dataclass(frozen=True)
class _TrainingCase:
    values: NumberArray
    """This matrix has a row for each candidate, and a column for each signal whose weight is fitted."""
    fixed_totals: NumberArray
    gold_places: list[int]
    importance: float


def fit(cases: Sequence[RankingCase], names: Sequence[str], fixed: Weights) -> dict[str, float]:
    """Returns the `fixed` weights, and weights for the signals `names` that make the gold candidates most likely.

    It uses Newton's method. No weight may be negative, so that each signal can be shown as a reason for a rank.
    """
    training_cases = _training_cases(cases, names, fixed)
    weights = np.zeros(len(names))
    for round_number in range(1, MAX_ROUNDS + 1):
        hopeless_chance = HOPELESS_CHANCE if round_number > EQUAL_ROUNDS else 0
        gradient, hessian = _derivatives(training_cases, weights, hopeless_chance)
        can_move = (weights > 0) | (gradient < 0)  # A weight at zero may only rise.
        step = np.linalg.solve(hessian[np.ix_(can_move, can_move)], gradient[can_move])
        largest_step = np.abs(step).max(initial=0)
        limited_step = step / max(1, largest_step / MAX_STEP)
        weights[can_move] = np.maximum(0, weights[can_move] - limited_step)
        if round_number >= MIN_ROUNDS and largest_step < CONVERGED_STEP:
            break
    fitted = dict(zip(names, weights.round(2).tolist(), strict=True))
    return {**fixed, **fitted}


def _training_cases(cases: Sequence[RankingCase], names: Sequence[str], fixed: Weights) -> list[_TrainingCase]:
    """Leaves out the cases that have no gold candidate, since nothing can be learnt from them."""
    training_cases = []
    for case in cases:
        gold_places = [place for place, candidate in enumerate(case.candidates) if candidate in case.gold]
        if gold_places:
            values = np.column_stack([case.signals[name] for name in names])
            training_cases.append(_TrainingCase(values, case.totals(fixed), gold_places, case.importance))
    return training_cases


def _derivatives(
    cases: Sequence[_TrainingCase], weights: NumberArray, hopeless_chance: float
) -> tuple[NumberArray, NumberArray]:
    """Returns the gradient and the Hessian of the loss: the negative log-likelihood of any gold, and a penalty."""
    gradient = L2_PENALTY * weights
    hessian = L2_PENALTY * np.eye(len(weights))
    for case in cases:
        chances = softmax(case.values @ weights + case.fixed_totals)
        expected_values = chances @ case.values
        gold_chance = chances[case.gold_places].sum()
        expected_gold_values = chances[case.gold_places] @ case.values[case.gold_places] / gold_chance
        influence = case.importance * gold_chance / (gold_chance + hopeless_chance)
        gradient += influence * (expected_values - expected_gold_values)
        hessian += influence * ((case.values.T * chances) @ case.values - np.outer(expected_values, expected_values))
    return gradient, hessian


def fit_leaving_out(cases: Sequence[RankingCase], names: Sequence[str], fixed: Weights) -> dict[str, Weights]:
    """Returns, for each repository, the weights that are fitted on all the other repositories."""
    weights: dict[str, Weights] = {}
    for repository in {case.repository for case in cases}:
        other_cases = [case for case in cases if case.repository != repository]
        weights[repository] = fit(other_cases, names, fixed)
    return weights


def hit_rates(cases: Sequence[RankingCase], weights: dict[str, Weights], tops: Sequence[int]) -> str:
    """Returns the percentage of cases that have some gold in each top, such as "54.7 / 74.0 / 80.7"."""
    shares = [np.mean([case.has_gold_in_top(weights[case.repository], top) for case in cases]) for top in tops]
    return " / ".join(f"{100 * share:.1f}" for share in shares)
