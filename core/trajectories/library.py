"""Imported runs in the store, with their outcomes, people's corrections, and their scores once worked out."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from core.errors import InputError
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import storable
from core.store import trajectory_table
from core.store.database import StoreVersion, store_version, transaction
from core.store.trajectory_table import TrajectoryRow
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


def keep(home: Home, trajectory: Trajectory) -> str:
    """A run that is there already keeps its corrections, and its outcome unless this one has any."""
    whose = "" if trajectory.steps else f" {trajectory.model} {trajectory.task}"
    key = hashlib.sha256(f"{trajectory.digest} {trajectory.request}{whose}".encode(errors="replace")).hexdigest()[:12]
    data = {"steps": [*map(asdict, trajectory.steps)], "format": trajectory.format, "request": trajectory.request}
    trajectory_table.add(
        home,
        key,
        name=storable(trajectory.name),
        task=storable(trajectory.task),
        model=storable(trajectory.model),
        passed=trajectory.passed,
        data=storable(json.dumps(data, ensure_ascii=False)),
    )
    return key


def import_found(home: Home, found: Found) -> str:
    """Outcomes that come without runs apply to those that are here. Returns what happened in words."""
    if not found.trajectories and not found.outcomes:
        raise InputError(" ".join(found.problems[:3]) or "There is no run in it.")
    if not found.trajectories:
        rows = trajectory_table.all_runs(home)
        runs = apply_outcomes(
            [Trajectory((), name=row.name, task=row.task, model=row.model) for row in rows], found.outcomes
        )
        judged = {row.id: run for row, run in zip(rows, runs, strict=True) if run.passed is not None}
        for key, run in judged.items():
            describe(home, key, passed=run.passed, task=run.task, model=run.model)
        return f"Gave {count(len(judged), 'run')} an outcome."
    runs = found.with_outcomes()
    with transaction(home):
        keys = [keep(home, run) for run in runs]
        for key, read, run in zip(keys, found.trajectories, runs, strict=True):
            if (read.task, read.model) != (run.task, run.model):  # It may be here already, under its old names.
                _set_task_and_model(home, key, storable(run.task), storable(run.model))
    without = len(set(keys) - {key for key, run in zip(keys, runs, strict=True) if run.passed is not None})
    return f"Imported {count(len(set(keys)), 'run')}." + f" {without:,} came without an outcome." * bool(without)


def describe(home: Home, key: str, *, passed: bool | None, task: str, model: str) -> None:
    """Sets the run's outcome, task and model. The scores of its old and its new task are then worked out again."""
    with transaction(home):
        _set_task_and_model(home, key, task, model)
        trajectory_table.set_outcome(home, key, passed)


def _set_task_and_model(home: Home, key: str, task: str, model: str) -> None:
    if not task.strip() or not model.strip():
        raise InputError("A run needs the names of its task and its model.")
    trajectory_table.set_task_and_model(home, key, task, model)


def correct(home: Home, key: str, step: int, stage: Stage | None) -> None:
    """With None, the program's label stands again."""
    with transaction(home):
        corrections = {place: given for place, given in load(home, key).corrections.items() if place != step}
        trajectory_table.set_corrections(
            home, key, json.dumps(corrections | ({step: stage} if stage in STAGES else {}))
        )


def remove(home: Home, keys: Iterable[str]) -> None:
    with transaction(home):
        for key in keys:
            trajectory_table.delete(home, key)


def load(home: Home, key: str) -> Labelled:
    row = trajectory_table.find(home, key)
    if row is None:
        raise InputError("There is no such run.")
    return _labelled(home, row)


def assessment_of(home: Home, key: str, read: Callable[..., Labelled] | None = None) -> Assessment:
    run = load(home, key)
    passing = trajectory_table.passing_runs(home, run.trajectory.task)
    return assess(run, choose_donors(run, [(read or _labelled)(home, row) for row in passing]))


def listed(home: Home, progress: Progress = UNWATCHED) -> list[Listed]:
    """All, after scoring those whose task has changed."""
    outdated = trajectory_table.outdated_ids_by_task(home, _version())
    total = sum(len(keys) for keys in outdated.values())
    done = 0
    for keys in outdated.values():
        read = cache(_labelled)  # A task may have more passes than are otherwise kept in memory.
        for key in keys:
            progress.report(f"Scoring {count(total, 'run')}", done, total)
            with transaction(home):
                run, found = load(home, key), assessment_of(home, key, read)
                summary = json.dumps([found.score, run.stages, found.lucky_kind(run.trajectory.passed)])
                trajectory_table.set_score(home, key, _version(), summary)
            done += 1
    return _listed(home, store_version(home))


@lru_cache(maxsize=1)
def _listed(home: Home, version: StoreVersion) -> list[Listed]:
    return [
        Listed(row.id, row.name, row.task, row.model, row.passed, *json.loads(row.summary_json))
        for row in trajectory_table.scored_runs(home)
    ]


@lru_cache(maxsize=256)
def _labelled(home: Home, row: TrajectoryRow) -> Labelled:
    data = json.loads(trajectory_table.data_json(home, row.id))
    trajectory = Trajectory(
        tuple(Step(**step) for step in data["steps"]), data["format"], row.name, row.task, row.model, data["request"]
    )
    return Labelled(
        replace(trajectory, passed=row.passed),
        {int(place): stage for place, stage in json.loads(row.corrections_json).items()},
    )


@cache
def _version() -> str:
    """Stored scores are worked out anew when the method changes."""
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()[:12]
