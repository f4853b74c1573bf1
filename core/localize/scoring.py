"""This module adds weighted signals up into scores, and explains a score by the signals that contribute most."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from core.repo.index import NumberArray

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MIN_CONTRIBUTION = 0.45
"""A signal's reason is given only if the product of its weight, its value and its `telling` is at least this."""
MAX_REASONS = 3
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Signal:
    """A Signal is one kind of evidence, measured for every file or element that is being ranked."""

    values: NumberArray
    """There is one value for each candidate, mostly from 0 to 1."""
    reason: str | Callable[[int], str] = ""
    """This says the evidence in a maintainer's words. If it is a function, it takes the candidate's index."""
    telling: float = 1
    """This factor favours the reason in an explanation, and does not change the score.

    A reason that names something, such as "it defines round_up", tells the reader more than a vague one.
    """

    def reason_for(self, candidate: int) -> str:
        return self.reason if isinstance(self.reason, str) else self.reason(candidate)


Signals = dict[str, Signal]


def penalty(applies: NumberArray, amount: NumberArray | float = 1.0) -> Signal:
    """Returns a signal that lowers the score of the candidates that `applies` marks. It gives no reason."""
    return Signal(np.where(applies, -amount, 0.0))


@cache
def weights_for(ranking: str) -> Weights:
    """Returns the weights of one ranking in `weights.json`, together with those of the optional signals.

    `benchmarks.localization` fits the rankings' weights, but not those of the coverage.
    """
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    return dict(weights[ranking] | weights["embeddings"] | weights["coverage"])


def weighted_total(signals: Signals, weights: Weights) -> NumberArray:
    """Returns each candidate's weighted sum of the signals. A signal that has no weight does not count."""
    return np.asarray(sum(weights.get(name, 0) * signal.values for name, signal in signals.items()))


def unweighted_total(signals: Signals) -> NumberArray:
    """Returns each candidate's plain sum of the signals, which is good enough to pick the files to look at closely."""
    return np.asarray(np.sum([signal.values for signal in signals.values()], axis=0))


def softmax(totals: NumberArray) -> NumberArray:
    """Returns the softmax of the totals: scores in the same order that add up to 1."""
    odds = np.exp(totals - totals.max())
    return np.asarray(odds / odds.sum())


def explain_score(signals: Signals, weights: Weights, candidate: int) -> str:
    """Returns the strongest reasons for a candidate's score, as in "The issue names it; it changes often"."""
    contributions = {
        name: weights.get(name, 0) * signal.values[candidate] * signal.telling for name, signal in signals.items()
    }
    reasons = []
    for name in sorted(contributions, key=lambda name: -contributions[name]):
        if contributions[name] >= MIN_CONTRIBUTION:
            reason = signals[name].reason_for(candidate)
            if reason and reason not in reasons:
                reasons.append(reason)
    sentence = "; ".join(reasons[:MAX_REASONS]) or "little in it points to the issue"
    return sentence[0].upper() + sentence[1:]
