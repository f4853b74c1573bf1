"""Batches in the store: some instances of a data set, to be run, or graded, or both."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from core.bench.datasets import Dataset
from core.bench.recordings import Recording
from core.llm.model import Usage
from core.records import Record
from core.runs.settings import Settings
from core.wording import count, dollars

GRADING = "Grading"
"""The name of a data set's one batch that runs nothing."""
Tests = Literal["whole", "nearest", "none"]
State = Literal["waiting", "running", "done", "failed"]


class BatchSettings(Record):
    each: Settings = Settings()
    """Of each run. Its caps hold beside the batch's."""
    candidates: tuple[str, ...] = ()
    """The systems whose patches enter each run beside its samples."""
    graded: tuple[str, ...] | None = None
    """The systems to grade after each run. With none, only the environment is checked; with None, nothing is."""
    grade_samples: bool = False
    grade_again: bool = False
    max_cost: float = Field(20, ge=0)
    max_tokens: int | None = Field(None, ge=0)
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1, le=256)
    """So many instances are worked on at once."""
    scheduler: str = ""

    @property
    def method(self) -> object:
        """What must stay the same within a batch, for its results to mean something."""
        model, checks = self.each.model, self.each.checks
        asked = model.name if model.kind == "endpoint" else model.kind
        return asked, self.each.sampling, self.candidates, checks.enabled, checks.nearest_only


@dataclass(frozen=True)
class Item:
    instance: str
    state: State
    run: str | None
    message: str


@dataclass(frozen=True)
class Batch:
    dataset: Dataset
    id: int
    name: str
    settings: BatchSettings
    message: str
    """Why it last stopped before its end."""

    @property
    def makes_runs(self) -> bool:
        return self.name != GRADING

    @property
    def lock(self) -> str:
        """Held by its coordinator."""
        return f"batch-{self.id}"

    def is_running(self) -> bool:
        return self.dataset.home.is_locked(self.lock)

    def items(self) -> list[Item]:
        """What a killed coordinator had in hand waits again."""
        sql = """SELECT instance, iif(state = 'running' AND NOT ?, 'waiting', state), run, message
                 FROM batch_items WHERE batch = ? ORDER BY rowid"""
        return [Item(*row) for row in self.dataset.store.rows(sql, self.is_running(), self.id)]

    def counts(self) -> Counter[State]:
        return Counter(item.state for item in self.items())

    def systems(self) -> list[str]:
        """Those whose results it makes or grades."""
        return [self.name] if self.makes_runs else [*(self.settings.graded or ())]

    def summary(self) -> str:
        counts, spent, settings = self.counts(), self.spent(), self.settings
        states = ", ".join(f"{counts[state]:,} {state}" for state in get_args(State) if counts[state])
        paid = self.makes_runs and settings.each.model.kind == "endpoint"
        blind = " Without a price, only a cap on tokens can hold." * (spent.cost is None)
        return f"{states}." + f" Spent {spent}, of a budget of {dollars(settings.max_cost)}.{blind}" * paid

    def method_in_words(self) -> str:
        settings = self.settings
        if not self.makes_runs:
            return count(len(settings.graded or ()), "system")
        sources = {"endpoint": [settings.each.model.name], "recorded": ["replayed answers"]}.get(
            settings.each.model.kind, []
        )
        others = [f"the patches of {count(len(settings.candidates), 'system')}"] * bool(settings.candidates)
        return " and ".join(sources + others) or "no model"

    def recording(self, instance: str) -> Recording:
        sql = "SELECT recording FROM batch_items WHERE batch = ? AND instance = ?"
        return Recording.model_validate_json(self.dataset.store.rows(sql, self.id, instance)[0][0])

    def usages(self) -> list[Usage]:
        """Of every answer of its runs."""
        sql = "SELECT json_extract(data, '$.usage') FROM batch_items JOIN answers USING (run) WHERE batch = ?"
        return [Usage.model_validate_json(row[0]) for row in self.dataset.store.rows(sql, self.id)]

    def spent(self) -> Usage:
        return sum(self.usages(), Usage())

    def update(self, **columns: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.dataset.store.rows(f"UPDATE batches SET {changes} WHERE id = ?", *columns.values(), self.id)

    def update_item(self, instance: str, **columns: object) -> None:
        sql = f"UPDATE batch_items SET {', '.join(f'{name} = ?' for name in columns)} WHERE batch = ? AND instance = ?"
        self.dataset.store.rows(sql, *columns.values(), self.id, instance)

    def is_stopping(self) -> bool:
        return bool(self.dataset.store.rows("SELECT stopping FROM batches WHERE id = ?", self.id)[0][0])

    def reloaded(self) -> "Batch":
        return batches_of(self.dataset)[self.name]


def batches_of(dataset: Dataset) -> dict[str, Batch]:
    """The newest first."""
    rows = dataset.store.rows(
        "SELECT id, name, settings, message FROM batches WHERE dataset = ? ORDER BY id DESC", dataset.name
    )
    return {
        name: Batch(dataset, key, name, BatchSettings.model_validate_json(settings), message)
        for key, name, settings, message in rows
    }
