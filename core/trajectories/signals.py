"""The signals that depend only on the sequence of stages."""

import math
from collections.abc import Hashable, Sequence
from itertools import pairwise

from core.trajectories.labels import STAGES

SMOOTHING = 0.01
_ORDER: dict[str, int] = {stage: place for place, stage in enumerate(STAGES)}


def coherence(stages: Sequence[str], signatures: Sequence[Hashable]) -> float:
    """The share of changes of stage that go forward, less the share of steps that repeat the two before them."""
    if len(stages) < 2:
        return 1
    moves = [_ORDER[after] > _ORDER[before] for before, after in pairwise(stages) if before != after]
    return (sum(moves) / len(moves) if moves else 1) * (1 - len(retries(signatures)) / (len(stages) - 1))


def retries(signatures: Sequence[Hashable]) -> list[int]:
    return [at for at in range(2, len(signatures)) if signatures[at] == signatures[at - 1] == signatures[at - 2]]


def profile(stages: Sequence[str]) -> list[list[float]]:
    """The shares of the stages in each third. The last third takes the rest."""
    size = max(1, len(stages) // 3)
    thirds = stages[:size], stages[size : 2 * size], stages[2 * size :]
    return [
        [(third.count(stage) + SMOOTHING) / (len(third) + SMOOTHING * len(STAGES)) for stage in STAGES]
        for third in thirds
    ]


def temporal(run: Sequence[str], path: Sequence[str]) -> float:
    if not run or not path:
        return 0
    return 1 - sum(map(_jensen_shannon, profile(run), profile(path))) / 3


def _jensen_shannon(first: list[float], second: list[float]) -> float:
    pairs = zip(first, second, strict=True)
    return sum(p * math.log2(2 * p / (p + q)) + q * math.log2(2 * q / (p + q)) for p, q in pairs) / 2
