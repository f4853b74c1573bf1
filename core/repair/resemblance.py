"""This module measures how much two patches have in common. It gives a part of a vote where the code is not equal.

Right patches tend to be alike, while each wrong one is wrong in its own way.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import mean

from core.repo.diffs import read_diff

NEARBY_LINES = 5
_TOKEN = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class _Footprint:
    """A _Footprint says what a patch writes and removes, and where."""

    tokens: frozenset[tuple[str, str]]
    """These are the words and signs of the changed lines, each with the sign of its line."""
    places: frozenset[tuple[str, int]]
    """These are the old lines near the changes, each with its path."""


@lru_cache(maxsize=4096)
def resemblance(first: bytes, second: bytes) -> float:
    """Returns a number from 0, for diffs that share neither a token nor a place, to 1."""
    one = _footprint(first)
    other = _footprint(second)
    return mean([_shared_part(one.tokens, other.tokens), _shared_part(one.places, other.places)])


@lru_cache(maxsize=512)
def _footprint(patch: bytes) -> _Footprint:
    tokens: set[tuple[str, str]] = set()
    places: set[tuple[str, int]] = set()
    for file in read_diff(patch):
        for hunk, lines_above in zip(file.hunks, file.lines_above_hunks, strict=True):
            number = lines_above
            for line in hunk:
                number = line.old or number
                if line.sign != " ":
                    tokens.update((line.sign, token) for token in _TOKEN.findall(line.text))
                    places.update((file.path, near) for near in range(number - NEARBY_LINES, number + NEARBY_LINES + 1))
    return _Footprint(frozenset(tokens), frozenset(places))


def _shared_part(first: frozenset[object], second: frozenset[object]) -> float:
    in_either = len(first | second)
    return len(first & second) / in_either if in_either else 0.0
