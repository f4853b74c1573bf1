"""Whether runs passed, from a table or from the report of the official SWE-bench harness."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core.errors import InputError, located
from core.harness_reports import models_named_by, verdicts_in
from core.tables import Row, read_table, text_of, truth_of
from core.trajectories.trajectory import Trajectory

_VERDICTS = ("resolved", "passed", "outcome", "success", "resolved_ids")
_FILES, _TASKS = ("file", "path", "trajectory", "trajectory_id", "name"), ("instance_id", "task_id", "task")


@dataclass(frozen=True)
class Outcome:
    """Of the run in a file; or without one, of a task's run, by a model if that is named."""

    passed: bool
    source: str
    file: str = ""
    task: str = ""
    model: str = ""


def read_outcomes(data: bytes, name: str) -> list[Outcome]:
    found: list[Outcome] = []
    for number, row in enumerate(read_table(data, name, _VERDICTS), 1):
        with located(f"{name}, row {number}"):
            found += _in_report(row, name) if "resolved_ids" in row else _in_row(row, name)
    if not found:
        raise InputError(f"{name} gives no outcome. It needs a column resolved, and file or instance_id.")
    return found


def apply_outcomes(trajectories: Sequence[Trajectory], outcomes: Sequence[Outcome]) -> list[Trajectory]:
    """An outcome that names a file also gives that run its task and its model, if it has them."""
    runs, by_file, by_task = list(trajectories), dict[str, list[int]](), dict[str, list[int]]()
    for place, run in enumerate(runs):
        by_file.setdefault(_stem(run.name), []).append(place)
        by_task.setdefault(run.task, []).append(place)
    folders = {folder for run in runs for folder in _folders(run.name)}
    owners = {owner for run in runs for owner in _owners(run)}
    for outcome in outcomes:
        places = by_file.get(_stem(outcome.file), []) if outcome.file else by_task.get(outcome.task, [])
        # Where several runs fit, the folder, the task or the model tells them apart.
        if (folder := PurePosixPath(outcome.file).parent.parts) in folders:
            places = [each for each in places if folder in _folders(runs[each].name)]
        places = [each for each in places if runs[each].task == outcome.task] or places
        about = {outcome.model} if outcome.model else models_named_by(outcome.source) & owners
        own = [each for each in places if about & _owners(runs[each])]
        places = own if about and not outcome.file else own or places
        if len(places) > 1:
            what = outcome.file or outcome.task
            raise InputError(
                f"{outcome.source}: {len(places)} runs fit {what}. Give the outcomes in a CSV with a column file."
            )
        for place in places:
            run = runs[place]
            runs[place] = replace(
                run, passed=outcome.passed, task=outcome.task or run.task, model=outcome.model or run.model
            )
    return runs


def _folders(name: str) -> set[tuple[str, ...]]:
    """Every way to name its folder, from the last part to the whole path."""
    parts = PurePosixPath(name).parent.parts
    return {parts[start:] for start in range(len(parts))}


def _owners(run: Trajectory) -> set[str]:
    """Runs that do not name their model are often kept in a folder that does."""
    return {run.model, *PurePosixPath(run.name).parent.parts}


def _in_report(report: Row, name: str) -> list[Outcome]:
    verdicts = verdicts_in(report, name).items()
    return [Outcome(verdict == "resolved", name, task=task) for task, verdict in verdicts if verdict != "environment"]


def _in_row(row: Row, name: str) -> list[Outcome]:
    passed = truth_of(row, next((column for column in _VERDICTS if column in row), ""))
    file, task = text_of(row, *_FILES).replace("\\", "/"), text_of(row, *_TASKS)
    if passed is not None and not file and not task:
        raise InputError("it has no file and no instance_id.")
    return [] if passed is None else [Outcome(passed, name, file, task, text_of(row, "system", "model"))]


def _stem(name: str) -> str:
    return re.sub(r"(\.(traj|jsonl?))+$", "", PurePosixPath(name).name)
