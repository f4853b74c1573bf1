"""Signals, their weights, and the reasons that follow from the two."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from core.repo.index import Numbers

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WORTH_SAYING = 0.45
REASONS = 3
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Signal:
    values: Numbers
    """For each candidate, mostly from 0 to 1."""
    reason: str | Callable[[int], str] = ""
    """In a maintainer's words; a function gets the candidate's place."""
    telling: float = 1
    """A reason that names something says more than its share of the score."""


Signals = dict[str, Signal]


@cache
def weights_for(what: str) -> Weights:
    """Fitted by `benchmarks.localization`, but for those of the coverage."""
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    return dict(weights[what] | weights["coverage"])


def total(signals: Signals, weights: Weights) -> Numbers:
    return np.asarray(sum(weights.get(name, 0) * signal.values for name, signal in signals.items()))


def chances(totals: Numbers) -> Numbers:
    """They add up to 1."""
    odds = np.exp(totals - totals.max())
    return np.asarray(odds / odds.sum())


def why(signals: Signals, weights: Weights, place: int) -> str:
    parts = {name: weights.get(name, 0) * signal.values[place] * signal.telling for name, signal in signals.items()}
    best = (
        signals[name].reason for name in sorted(parts, key=lambda name: -parts[name]) if parts[name] >= WORTH_SAYING
    )
    reasons = list(dict.fromkeys(filter(None, (each if isinstance(each, str) else each(place) for each in best))))
    said = "; ".join(reasons[:REASONS]) or "little in it points to the issue"
    return said[0].upper() + said[1:]
