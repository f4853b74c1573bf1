"""Imported runs in the store, with their outcomes, people's corrections, and their scores once worked out."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from core.errors import InputError
from core.progress import UNWATCHED, Progress
from core.records import storable
from core.runs.store import Store
from core.trajectories.assessment import Assessment, assess, tier
from core.trajectories.files import Found
from core.trajectories.labels import STAGES, Stage
from core.trajectories.outcomes import apply_outcomes
from core.trajectories.reference import Labelled, choose_donors
from core.trajectories.trajectory import Step, Trajectory
from core.wording import count


@dataclass(frozen=True)
class Listed:
    id: str
    name: str
    task: str
    model: str
    passed: bool | None
    score: float | None
    stages: str
    lucky_kind: str | None

    @property
    def tier(self) -> str | None:
        return tier(self.score, self.passed)

    def matches(self, search: str) -> bool:
        about = f"{self.task} {self.model} {self.tier or ''} {self.lucky_kind or ''} {self.name}"
        return all(word in about.casefold() for word in search.casefold().split())


def keep(store: Store, trajectory: Trajectory) -> str:
    """A run that is there already keeps its corrections, and its outcome unless this one has any."""
    whose = "" if trajectory.steps else f" {trajectory.model} {trajectory.task}"
    key = hashlib.sha256(f"{trajectory.digest} {trajectory.request}{whose}".encode(errors="replace")).hexdigest()[:12]
    data = {"steps": [*map(asdict, trajectory.steps)], "format": trajectory.format, "request": trajectory.request}
    texts = trajectory.name, trajectory.task, trajectory.model, json.dumps(data, ensure_ascii=False)
    with store.transaction():
        _outdate(store, key)
        store.rows(
            """INSERT INTO trajectories (id, passed, name, task, model, data) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET passed = coalesce(excluded.passed, passed)""",
            *(key, trajectory.passed, *(storable(text) for text in texts)),
        )
        _outdate(store, key)
    return key


def import_found(store: Store, found: Found) -> str:
    """Outcomes that come without runs apply to those that are here. Returns what happened in words."""
    if not found.trajectories and not found.outcomes:
        raise InputError(" ".join(found.problems[:3]) or "There is no run in it.")
    if not found.trajectories:
        rows = store.rows("SELECT id, name, task, model FROM trajectories")
        runs = apply_outcomes(
            [Trajectory((), name=name, task=task, model=model) for _, name, task, model in rows], found.outcomes
        )
        judged = {row["id"]: run for row, run in zip(rows, runs, strict=True) if run.passed is not None}
        for key, run in judged.items():
            describe(store, key, passed=run.passed, task=run.task, model=run.model)
        return f"Gave {count(len(judged), 'run')} an outcome."
    runs = found.with_outcomes()
    with store.transaction():
        keys = [keep(store, run) for run in runs]
        for key, read, run in zip(keys, found.trajectories, runs, strict=True):
            if (read.task, read.model) != (run.task, run.model):  # It may be here already, under its old names.
                describe(store, key, task=storable(run.task), model=storable(run.model))
    without = len(set(keys) - {key for key, run in zip(keys, runs, strict=True) if run.passed is not None})
    return f"Imported {count(len(set(keys)), 'run')}." + f" {without:,} came without an outcome." * bool(without)


def describe(store: Store, key: str, **columns: object) -> None:
    """Set its `passed`, `task` or `model`. The scores of its task follow."""
    if not all(str(value).strip() for value in columns.values()):
        raise InputError("A run needs the names of its task and its model.")
    with store.transaction():
        _outdate(store, key)
        store.rows(
            f"UPDATE trajectories SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?",
            *columns.values(),
            key,
        )
        _outdate(store, key)


def correct(store: Store, key: str, step: int, stage: Stage | None) -> None:
    """With None, the program's label stands again."""
    with store.transaction():
        corrections = {place: given for place, given in load(store, key).corrections.items() if place != step}
        describe(store, key, corrections=json.dumps(corrections | ({step: stage} if stage in STAGES else {})))


def remove(store: Store, keys: Iterable[str]) -> None:
    with store.transaction():
        for key in keys:
            _outdate(store, key)
            store.rows("DELETE FROM trajectories WHERE id = ?", key)


def load(store: Store, key: str) -> Labelled:
    row = store.row("SELECT name, task, model, passed, corrections FROM trajectories WHERE id = ?", key)
    if row is None:
        raise InputError("There is no such run.")
    return _labelled(store, key, *row)


def assessment_of(store: Store, key: str, read: Callable[..., Labelled] | None = None) -> Assessment:
    run, sql = load(store, key), "SELECT id, name, task, model, passed, corrections FROM trajectories"
    passing = store.rows(f"{sql} WHERE task = ? AND passed", run.trajectory.task)
    return assess(run, choose_donors(run, [(read or _labelled)(store, *row) for row in passing]))


def listed(store: Store, progress: Progress = UNWATCHED) -> list[Listed]:
    """All, after scoring those whose task has changed."""
    stale = store.rows("SELECT id, task FROM trajectories WHERE scored_by IS NOT ? ORDER BY task", _version())
    for _, of_task in groupby(enumerate(stale), key=lambda each: each[1]["task"]):
        read = cache(_labelled)  # A task may have more passes than are otherwise kept in memory.
        for done, (key, _) in of_task:
            progress.report(f"Scoring {count(len(stale), 'run')}", done, len(stale))
            with store.transaction():
                run, found = load(store, key), assessment_of(store, key, read)
                summary = json.dumps([found.score, run.stages, found.lucky_kind(run.trajectory.passed)])
                store.rows("UPDATE trajectories SET scored_by = ?, summary = ? WHERE id = ?", _version(), summary, key)
    return _listed(store, store.stamp())


@lru_cache(maxsize=1)
def _listed(store: Store, stamp: object) -> list[Listed]:
    rows = store.rows(
        "SELECT id, name, task, model, passed, summary FROM trajectories WHERE summary IS NOT NULL ORDER BY task, name"
    )
    return [
        Listed(key, name, task, model, _outcome(passed), *json.loads(summary))
        for key, name, task, model, passed, summary in rows
    ]


@lru_cache(maxsize=256)
def _labelled(
    store: Store, key: str, name: str, task: str, model: str, passed: int | None, corrections: str
) -> Labelled:
    data = json.loads(store.rows("SELECT data FROM trajectories WHERE id = ?", key)[0][0])
    trajectory = Trajectory(
        tuple(Step(**step) for step in data["steps"]), data["format"], name, task, model, data["request"]
    )
    return Labelled(
        replace(trajectory, passed=_outcome(passed)),
        {int(place): stage for place, stage in json.loads(corrections).items()},
    )


def _outcome(stored: int | None) -> bool | None:
    return None if stored is None else bool(stored)


def _outdate(store: Store, key: str) -> None:
    sql = """UPDATE trajectories SET scored_by = NULL
             WHERE scored_by IS NOT NULL AND task = (SELECT task FROM trajectories WHERE id = ?)"""
    store.rows(sql, key)


@cache
def _version() -> str:
    """Stored scores are worked out anew when the method changes."""
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()[:12]
