"""What a failing test says of where the bug is: code is suspect if that test runs it and few passing ones do."""

import math
from collections.abc import Sequence

import numpy as np

from core.localize.scoring import Signal, Signals
from core.records import Record
from core.repo.outline import Element


class Coverage(Record):
    failing: int
    branches: tuple[tuple[str, int, int, int], ...]
    """Of each that a failing test takes: its file and line, and how many failing and passing tests take it."""

    def file_signals(self, paths: Sequence[str]) -> Signals:
        suspicion = self.of_files()
        return _signals([suspicion.get(path, 0) for path in paths])

    def of_files(self) -> dict[str, float]:
        """Each file is as suspect as its most suspect branch, from 0 to 1."""
        return {path: max(lines.values()) for path, lines in self._suspicion().items()}

    def element_signals(self, elements: Sequence[Element]) -> Signals:
        lines = self._suspicion()
        run = [
            [lines.get(each.path, {}).get(line, 0) for line in each.lines if each.kind == "function"]
            for each in elements
        ]
        return _signals([max(values, default=0) for values in run])

    def _suspicion(self) -> dict[str, dict[int, float]]:
        """By Ochiai's formula."""
        found: dict[str, dict[int, float]] = {}
        for path, line, failing, passing in self.branches:
            lines = found.setdefault(path, {})
            lines[line] = max(lines.get(line, 0), failing / math.sqrt(self.failing * (failing + passing)))
        return found


def _signals(suspicion: list[float]) -> Signals:
    values = np.array(suspicion, float)

    def words(place: int) -> str:
        return "the failing test runs " + ("a part of it that few others do" if values[place] >= 0.5 else "it")

    return {"run": Signal((values > 0).astype(float), words), "suspicion": Signal(values, words)}
