"""This module holds charts and tables as data, so that the pages and the commands can each draw them their own way."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.formats.tables import as_csv

Z_95 = 1.959964
"""This many standard deviations on either side of the mean hold 95% of a normal distribution."""


class Table(NamedTuple):
    """A Table holds cells that are ready to be shown, with their numbers already formatted."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Bar:
    """A Bar is one share in a chart: `count` of `total`."""

    group: str
    label: str
    count: float
    """The count is a fraction where it is the mean over a random choice."""
    total: int
    instances: Sequence[str]
    """A click on the bar lists these instances. The figure's `instances_caption` says what they have in common."""
    system: str = ""
    remark: str = ""

    @property
    def share(self) -> float:
        return self.count / self.total

    @property
    def ratio(self) -> str:
        """Returns the share as text, such as "3 of 4"."""
        return f"{round(self.count, 1):,g} of {self.total:,}"

    @property
    def interval(self) -> tuple[float, float]:
        """Returns Wilson's 95% interval of the share, which stays within 0 and 1 and holds for few instances."""
        weight = Z_95**2 / self.total
        centre = (self.share + weight / 2) / (1 + weight)
        half_width = math.sqrt(self.share * (1 - self.share) * weight + weight**2 / 4) / (1 + weight)
        return max(0, centre - half_width), min(1, centre + half_width)


@dataclass(frozen=True)
class Figure:
    """A Figure is a bar chart. Its `name` identifies it in files and JSON, and its `title` is shown to people."""

    name: str
    title: str
    note: str
    bars: Sequence[Bar]
    instances_caption: str = "Counted"
    """The caption says what the instances of a bar are, such as "Lost here"."""
    with_intervals: bool = False
    by_annotation: bool = False
    """This is true if the chart splits the results by one dimension of an annotation scheme."""

    @property
    def file_name(self) -> str:
        return re.sub(r"\W+", "-", self.name)[:80] + ".csv"

    def table(self) -> Table:
        rows = [(bar.group, bar.label, f"{bar.share:.1%}", bar.ratio, bar.remark) for bar in self.bars]
        return Table(("", "", "Share", "", ""), rows)

    def rows(self) -> list[dict[str, object]]:
        """Returns one row for each bar, for an export as CSV or JSON."""
        return [self._row(bar) for bar in self.bars]

    def _row(self, bar: Bar) -> dict[str, object]:
        row: dict[str, object] = {
            "group": bar.group,
            "label": bar.label,
            "count": round(bar.count, 2),
            "total": bar.total,
            "share": round(bar.share, 4),
        }
        if self.with_intervals:
            low, high = bar.interval
            row["low"] = round(low, 4)
            row["high"] = round(high, 4)
        row["instances"] = list(bar.instances)
        return row


def table_csv(rows: Sequence[dict[str, object]]) -> bytes:
    """Returns rows that all have the same keys as CSV. A list in a cell is joined by spaces."""
    header = list(rows[0]) if rows else []
    return as_csv(header, ([_csv_cell(value) for value in row.values()] for row in rows))


def _csv_cell(value: object) -> object:
    return " ".join(value) if isinstance(value, list) else value
