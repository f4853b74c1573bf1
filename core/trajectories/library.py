"""The library stores imported runs of agents, with their outcomes, people's corrections, and their scores."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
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
from core.trajectories.files import TrajectoryFiles
from core.trajectories.labels import STAGES, StepStage
from core.trajectories.outcomes import apply_outcomes
from core.trajectories.reference import LabelledRun, choose_donors
from core.trajectories.trajectory import Step, Trajectory
from core.wording import count

_RunReader = Callable[[Home, TrajectoryRow], LabelledRun]


@dataclass(frozen=True)
class ScoredRun:
    """A ScoredRun holds what a list shows of a run in the library. `stages` has one letter for each step."""

    id: str
    name: str
    task: str
    model: str
    passed: bool | None
    score: float | None
    """The score is None while the task has too few other passing runs to compare with."""
    stages: str
    lucky_kind: str | None

    @property
    def tier(self) -> str | None:
        return tier(self.score, self.passed)

    def matches(self, search: str) -> bool:
        """Tells whether the run's description has every word of the search, in any letter case and order."""
        description = f"{self.task} {self.model} {self.tier or ''} {self.lucky_kind or ''} {self.name}".casefold()
        return all(word in description for word in search.casefold().split())


def import_found(home: Home, found: TrajectoryFiles) -> str:
    """Stores the runs that were found, and returns a message that says what was imported.

    Outcomes that come without any runs are applied to the runs that are in the library.
    """
    if found.trajectories:
        return _import_runs(home, found)
    if found.outcomes:
        return _import_outcomes(home, found)
    raise InputError(" ".join(found.problems[:3]) or "There is no run in it.")


def describe_run(home: Home, run_id: str, *, passed: bool | None, task: str, model: str) -> None:
    """Sets the run's outcome, task and model. The scores of its old and its new task are then worked out again."""
    with transaction(home):
        _set_task_and_model(home, run_id, task, model)
        trajectory_table.set_outcome(home, run_id, passed)


def correct_stage(home: Home, run_id: str, step: int, stage: StepStage | None) -> None:
    """Overrides the stage of one step. Given None, it removes the override, so that the automatic label applies."""
    with transaction(home):
        corrections = dict(load_run(home, run_id).corrections)
        corrections.pop(step, None)
        if stage is not None and stage in STAGES:
            corrections[step] = stage
        trajectory_table.set_corrections(home, run_id, json.dumps(corrections))


def remove_runs(home: Home, run_ids: Iterable[str]) -> None:
    with transaction(home):
        for run_id in run_ids:
            trajectory_table.delete(home, run_id)


def load_run(home: Home, run_id: str) -> LabelledRun:
    """Returns the run with its steps labelled, and with people's corrections applied."""
    row = trajectory_table.find(home, run_id)
    if row is None:
        raise InputError("There is no such run.")
    return _read_run(home, row)


def assessment_of(home: Home, run_id: str) -> Assessment:
    """Assesses the run against the other passing runs of its task."""
    return _assess_in_library(home, load_run(home, run_id), _read_run)


def list_scored_runs(home: Home, progress: Progress = UNWATCHED) -> list[ScoredRun]:
    """Returns all runs, sorted by task and name. It first scores those whose task has changed."""
    _update_scores(home, progress)
    return _scored_runs(home, store_version(home))


def others_of_task(run: ScoredRun, runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Returns the other runs of the same task, with the highest score first."""
    others = [other for other in runs if other.task == run.task and other != run]
    return sorted(others, key=lambda other: other.score or 0, reverse=True)


def _import_runs(home: Home, found: TrajectoryFiles) -> str:
    all_ids = set()
    ids_with_outcome = set()
    runs = found.with_outcomes()
    with transaction(home):
        for as_read, run in zip(found.trajectories, runs, strict=True):
            run_id = _add_run(home, run)
            if as_read.task != run.task or as_read.model != run.model:
                # A file of outcomes has renamed the run, which may be stored already under its old names.
                _set_task_and_model(home, run_id, storable(run.task), storable(run.model))
            all_ids.add(run_id)
            if run.passed is not None:
                ids_with_outcome.add(run_id)
    message = f"Imported {count(len(all_ids), 'run')}."
    if without_outcome := len(all_ids - ids_with_outcome):
        message += f" {without_outcome:,} came without an outcome."
    return message


def _import_outcomes(home: Home, found: TrajectoryFiles) -> str:
    rows = trajectory_table.all_runs(home)
    # Outcomes are matched by name, task and model, so the steps are not loaded.
    stubs = [Trajectory(steps=(), name=row.name, task=row.task, model=row.model) for row in rows]
    judged = 0
    for row, run in zip(rows, apply_outcomes(stubs, found.outcomes), strict=True):
        if run.passed is not None:
            describe_run(home, row.id, passed=run.passed, task=run.task, model=run.model)
            judged += 1
    return f"Gave {count(judged, 'run')} an outcome."


def _add_run(home: Home, trajectory: Trajectory) -> str:
    """Stores the run and returns its id. One that is there keeps its corrections, and its outcome unless given one."""
    run_id = _run_id(trajectory)
    data = {
        "steps": [asdict(step) for step in trajectory.steps],
        "format": trajectory.format,
        "request": trajectory.request,
    }
    trajectory_table.add(
        home,
        run_id,
        name=storable(trajectory.name),
        task=storable(trajectory.task),
        model=storable(trajectory.model),
        passed=trajectory.passed,
        data=storable(json.dumps(data, ensure_ascii=False)),
    )
    return run_id


def _run_id(trajectory: Trajectory) -> str:
    """Returns an id that is made from the run's content, so that a run that is imported twice is stored once."""
    content = f"{trajectory.digest} {trajectory.request}"
    if not trajectory.steps:
        # Runs without steps would otherwise all be the same.
        content += f" {trajectory.model} {trajectory.task}"
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]


def _set_task_and_model(home: Home, run_id: str, task: str, model: str) -> None:
    if not task.strip() or not model.strip():
        raise InputError("A run needs the names of its task and its model.")
    trajectory_table.set_task_and_model(home, run_id, task, model)


def _update_scores(home: Home, progress: Progress) -> None:
    outdated_by_task = trajectory_table.outdated_ids_by_task(home, _scorer_version())
    total = sum(len(run_ids) for run_ids in outdated_by_task.values())
    done = 0
    for run_ids in outdated_by_task.values():
        # A task may have more passing runs than `_read_run` caches, so each task gets a cache without a limit.
        read_run = cache(_read_run)
        for run_id in run_ids:
            progress.report(f"Scoring {count(total, 'run')}", done, total)
            _update_score(home, run_id, read_run)
            done += 1


def _update_score(home: Home, run_id: str, read_run: _RunReader) -> None:
    with transaction(home):
        run = load_run(home, run_id)
        assessment = _assess_in_library(home, run, read_run)
        summary = [assessment.score, run.stages, assessment.lucky_kind(run.trajectory.passed)]
        trajectory_table.set_score(home, run_id, _scorer_version(), json.dumps(summary))


def _assess_in_library(home: Home, run: LabelledRun, read_run: _RunReader) -> Assessment:
    passing_runs = [read_run(home, row) for row in trajectory_table.passing_runs(home, run.trajectory.task)]
    return assess(run, choose_donors(run, passing_runs))


@lru_cache(maxsize=1)
def _scored_runs(home: Home, version: StoreVersion) -> list[ScoredRun]:
    """Reads the list of runs. `version` is only part of the cache's key, so that any write makes it read again."""
    runs = []
    for row in trajectory_table.scored_runs(home):
        score, stages, lucky_kind = json.loads(row.summary_json)
        runs.append(ScoredRun(row.id, row.name, row.task, row.model, row.passed, score, stages, lucky_kind))
    return runs


@lru_cache(maxsize=256)
def _read_run(home: Home, row: TrajectoryRow) -> LabelledRun:
    """Loads and labels the run's steps. The row holds all that can change, so a cached result is never stale."""
    data = json.loads(trajectory_table.data_json(home, row.id))
    trajectory = Trajectory(
        steps=tuple(Step(**step) for step in data["steps"]),
        format=data["format"],
        name=row.name,
        task=row.task,
        model=row.model,
        request=data["request"],
        passed=row.passed,
    )
    corrections = {int(step): stage for step, stage in json.loads(row.corrections_json).items()}
    return LabelledRun(trajectory, corrections)


@cache
def _scorer_version() -> str:
    """Returns a hash of this package's source, so that stored scores are worked out again when the method changes."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(source).hexdigest()[:12]
