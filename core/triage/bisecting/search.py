"""This module chooses which commits of a line to try. It knows them only by their positions, oldest first."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from core.triage.bisecting.records import StepResult

GROWTH = 4
"""While there is no range yet, each step goes this many times as far as the one before."""
MAX_GUESSES_FOR_A_RANGE = 24
MAX_GUESSES_AMONG_SKIPPED = 12
"""A guess is a step for which no result speaks, such as one between two skipped commits."""
_NEAR = 16
"""Guesses favour the newer commits, but hardly tell the newest this many apart."""


class Range(NamedTuple):
    """A Range is two positions whose results are clear and differ. No position between them has a clear result."""

    older: int
    newer: int

    @property
    def size(self) -> int:
        """Returns the number of commits that can have made the change."""
        return self.newer - self.older


class _Gap(NamedTuple):
    """A _Gap is two positions that have been tried, with only untried ones between them."""

    older: int
    newer: int
    results: set[StepResult]

    @property
    def width(self) -> int:
        return self.newer - self.older

    @property
    def middle(self) -> int:
        return (self.older + self.newer) // 2


class LineSearch:
    """A LineSearch finds where the result changes along one line. It tries no position twice."""

    def __init__(self, length: int, try_position: Callable[[int, str, int], StepResult]) -> None:
        """`try_position` takes a position, the purpose of the step, and the size of the range or else 0."""
        self.last = length - 1
        self.results: dict[int, StepResult] = {}
        self._try_position = try_position

    def visit(self, position: int, purpose: str) -> StepResult:
        if position not in self.results:
            found = self.range
            self.results[position] = self._try_position(position, purpose, found.size if found else 0)
        return self.results[position]

    @property
    def clear_positions(self) -> list[int]:
        return sorted(position for position, result in self.results.items() if result != "skipped")

    @property
    def range(self) -> Range | None:
        """Returns the newest range in which the result changes, if one is known."""
        for older, newer in reversed(list(pairwise(self.clear_positions))):
            if self.results[older] != self.results[newer]:
                return Range(older, newer)
        return None

    def find_range(self) -> None:
        """Looks for a second result, if only one has been seen. The last position must have been tried."""
        clear = self.clear_positions
        if self.range or not clear:
            return
        if self.results[self.last] == "skipped":
            self._take_growing_steps(clear[-1], self.last)
            self._search_gaps(first=clear[-1])
        elif self.results[self.last] == "reproduces":
            self._take_growing_steps(clear[0], 0)
            self._search_gaps(first=0)
        else:  # The bug may have come and gone after an older commit that does not have it.
            self._take_growing_steps(self.last, 0)
            self._search_gaps(first=0)

    def _take_growing_steps(self, start: int, end: int) -> None:
        position = start
        distance = 1
        while position != end and not self.range:
            position = min(start + distance, end) if end > start else max(start - distance, end)
            self.visit(position, "Looking ahead" if end > start else "Looking back")
            distance *= GROWTH

    def _search_gaps(self, first: int) -> None:
        """Looks where the example stops running, and then wherever the growing steps may have passed over a result."""
        guesses = 0
        while not self.range:
            gaps = [gap for gap in self._gaps(first, self.last) if gap.results != {"reproduces"}]
            if edges := [gap for gap in gaps if len(gap.results) > 1]:
                self.visit(edges[-1].middle, "Looking where it stops running")
                continue
            most_guesses = MAX_GUESSES_FOR_A_RANGE
            if all(gap.results == {"skipped"} for gap in gaps):
                most_guesses = MAX_GUESSES_AMONG_SKIPPED
            if not gaps or guesses >= most_guesses:
                return
            likeliest = max(gaps, key=lambda gap: gap.width / (self.last - gap.newer + _NEAR))
            self.visit(likeliest.middle, "Looking in between")
            guesses += 1

    def narrow(self) -> Range | None:
        """Halves the range until it is one commit, or until skipped commits hide the rest."""
        guesses = 0
        while found := self.range:
            gaps = self._gaps(found.older, found.newer)
            beside_a_result = [gap for gap in gaps if gap.results != {"skipped"}]
            if not beside_a_result:
                guesses += 1
            if not gaps or (not beside_a_result and guesses > MAX_GUESSES_AMONG_SKIPPED):
                return found
            widest = max(beside_a_result or gaps, key=lambda gap: gap.width)
            self.visit(widest.middle, "Narrowing")
        return None

    def _gaps(self, first: int, last: int) -> list[_Gap]:
        tried = sorted(position for position in self.results if first <= position <= last)
        return [
            _Gap(older, newer, {self.results[older], self.results[newer]})
            for older, newer in pairwise(tried)
            if newer - older > 1
        ]
