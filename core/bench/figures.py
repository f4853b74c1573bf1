"""Charts as data: each bar is a share, and knows the instances behind it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.tables import as_csv

Z = 1.959964
"""For an interval of 95%."""


class Table(NamedTuple):
    """For reading; its numbers are already in words."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Bar:
    group: str
    label: str
    count: float
    """Not whole where it is the mean over a random choice."""
    total: int
    instances: Sequence[str]
    """Those that it leads to."""
    system: str = ""
    remark: str = ""

    @property
    def share(self) -> float:
        return self.count / self.total

    @property
    def ratio(self) -> str:
        return f"{round(self.count, 1):,g} of {self.total:,}"

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which stays within 0 and 1 and holds for few instances."""
        weight = Z**2 / self.total
        centre = (self.share + weight / 2) / (1 + weight)
        half = math.sqrt(self.share * (1 - self.share) * weight + weight**2 / 4) / (1 + weight)
        return max(0, centre - half), min(1, centre + half)


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    note: str
    bars: Sequence[Bar]
    leads_to: str = "Counted"
    """What a bar's instances are."""
    with_intervals: bool = False

    @property
    def file_name(self) -> str:
        return re.sub(r"\W+", "-", self.name)[:80] + ".csv"

    def table(self) -> Table:
        return Table(
            ("", "", "Share", "", ""),
            [(bar.group, bar.label, f"{bar.share:.1%}", bar.ratio, bar.remark) for bar in self.bars],
        )

    def rows(self) -> list[dict[str, object]]:
        return [
            {"group": bar.group, "label": bar.label, "count": round(bar.count, 2), "total": bar.total}
            | {"share": round(bar.share, 4)}
            | ({"low": round(bar.interval[0], 4), "high": round(bar.interval[1], 4)} if self.with_intervals else {})
            | {"instances": list(bar.instances)}
            for bar in self.bars
        ]


def table_csv(rows: Sequence[dict[str, object]]) -> bytes:
    cells = ([" ".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows)
    return as_csv([*rows[0]] if rows else [], cells)
