"""This module turns test coverage into signals: code is suspect if a failing test runs it and few passing ones do."""

import math
from collections.abc import Sequence

import numpy as np

from core.localize.scoring import Signal, Signals
from core.records import Record
from core.repo.outline import Element

HIGH_SUSPICION = 0.5


class Coverage(Record):
    """A Coverage holds the branches that the failing tests take, and how many passing tests take them too."""

    failing: int
    """This is the number of failing tests."""
    branches: tuple[tuple[str, int, int, int], ...]
    """Each branch is its file, its line, the number of failing tests that take it, and that of passing tests."""
    of_example: bool = False
    """The issue's example stands in for the failing tests. Each branch is then the first line of a called function."""

    @property
    def subject(self) -> str:
        return "the example" if self.of_example else "the failing test"

    def file_signals(self, paths: Sequence[str]) -> Signals:
        suspicion = self.of_files()
        return self._signals([suspicion.get(path, 0) for path in paths])

    def of_files(self) -> dict[str, float]:
        """Returns each file's suspicion, from 0 to 1. A file is as suspect as its most suspect branch."""
        return {path: max(by_line.values()) for path, by_line in self._suspicion_of_lines().items()}

    def element_signals(self, elements: Sequence[Element]) -> Signals:
        """Returns the elements' signals. A function is as suspect as its most suspect line; other elements get 0."""
        by_path = self._suspicion_of_lines()
        suspicion = []
        for element in elements:
            by_line = by_path.get(element.path, {})
            if element.kind == "function":
                suspicion.append(max((by_line.get(line, 0) for line in element.lines), default=0))
            else:
                suspicion.append(0)
        return self._signals(suspicion)

    def _suspicion_of_lines(self) -> dict[str, dict[int, float]]:
        """Returns, by path and line, the highest Ochiai score of the line's branches."""
        by_path: dict[str, dict[int, float]] = {}
        for path, line, failing, passing in self.branches:
            ochiai = failing / math.sqrt(self.failing * (failing + passing))
            by_line = by_path.setdefault(path, {})
            by_line[line] = max(by_line.get(line, 0), ochiai)
        return by_path

    def _signals(self, suspicion: list[float]) -> Signals:
        """Returns two signals: whether a failing test runs the candidate at all, and how suspect it is."""
        values = np.array(suspicion, float)
        is_run = np.where(values > 0, 1.0, 0.0)

        def describe(candidate: int) -> str:
            if self.of_example and values[candidate] > HIGH_SUSPICION:
                return "the example calls it where the bug shows"
            if not self.of_example and values[candidate] >= HIGH_SUSPICION:
                return "the failing test runs a part of it that few others do"
            return f"{self.subject} runs it"

        return {"run": Signal(is_run, describe), "suspicion": Signal(values, describe)}
