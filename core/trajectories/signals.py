"""Computes the two signals of the score that need only the order of the steps: coherence and the temporal profile."""

import math
from collections.abc import Hashable, Sequence
from itertools import pairwise

from core.trajectories.labels import STAGES

SMOOTHING = 0.01
"""This is added to each count of a stage, so that no share is zero."""
_STAGE_ORDER: dict[str, int] = {stage: index for index, stage in enumerate(STAGES)}


def coherence(stages: Sequence[str], signatures: Sequence[Hashable]) -> float:
    """Returns the share of stage changes that go forward, times the share of steps that are not retries."""
    if len(stages) < 2:
        return 1
    changes = [(before, after) for before, after in pairwise(stages) if before != after]
    forward_changes = sum(_STAGE_ORDER[after] > _STAGE_ORDER[before] for before, after in changes)
    forward_share = forward_changes / len(changes) if changes else 1
    retry_share = len(retry_indexes(signatures)) / (len(stages) - 1)
    return forward_share * (1 - retry_share)


def retry_indexes(signatures: Sequence[Hashable]) -> list[int]:
    """Returns the indexes of the steps that repeat both of the two steps before them."""
    return [
        index
        for index in range(2, len(signatures))
        if signatures[index] == signatures[index - 1] == signatures[index - 2]
    ]


def stage_profile(stages: Sequence[str]) -> list[list[float]]:
    """Returns the share of each stage in each third of a run. The last third takes any remainder."""
    size = max(1, len(stages) // 3)
    thirds = [stages[:size], stages[size : 2 * size], stages[2 * size :]]
    return [_stage_shares(third) for third in thirds]


def temporal_similarity(run: Sequence[str], path: Sequence[str]) -> float:
    """Returns how alike the profiles of two sequences of stages are, from 0 to 1."""
    if not run or not path:
        return 0
    pairs_of_thirds = zip(stage_profile(run), stage_profile(path), strict=True)
    divergences = [_jensen_shannon(run_third, path_third) for run_third, path_third in pairs_of_thirds]
    return 1 - sum(divergences) / len(divergences)


def _stage_shares(stages: Sequence[str]) -> list[float]:
    total = len(stages) + SMOOTHING * len(STAGES)
    return [(stages.count(stage) + SMOOTHING) / total for stage in STAGES]


def _jensen_shannon(first: list[float], second: list[float]) -> float:
    """Returns the Jensen-Shannon divergence of two distributions, in bits."""
    terms = []
    for first_share, second_share in zip(first, second, strict=True):
        mean = (first_share + second_share) / 2
        terms.append(first_share * math.log2(first_share / mean) + second_share * math.log2(second_share / mean))
    return sum(terms) / 2
