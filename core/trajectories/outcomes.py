"""Reads whether runs passed, from a table or a report of the SWE-bench harness, and matches that to the runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core.errors import InputError, located
from core.formats.harness_reports import possible_model_names, verdicts_in
from core.formats.tables import Row, cell_boolean, cell_text, read_table
from core.trajectories.trajectory import Trajectory

_VERDICT_COLUMNS = ("resolved", "passed", "outcome", "success", "resolved_ids")
_FILE_COLUMNS = ("file", "path", "trajectory", "trajectory_id", "name")
_TASK_COLUMNS = ("instance_id", "task_id", "task")
_TRAJECTORY_SUFFIXES = re.compile(r"(\.(traj|jsonl?))+$")  # The ".traj.json" of "run.traj.json".


@dataclass(frozen=True)
class ReportedOutcome:
    """A ReportedOutcome says whether one run passed. It names the run by its file, or else by its task and model."""

    passed: bool
    source: str
    """This is the name of the table or report that the outcome came from."""
    file: str = ""
    task: str = ""
    model: str = ""


def read_outcomes(data: bytes, name: str) -> list[ReportedOutcome]:
    outcomes: list[ReportedOutcome] = []
    for number, row in enumerate(read_table(data, name, _VERDICT_COLUMNS), 1):
        with located(f"{name}, row {number}"):
            is_harness_report = "resolved_ids" in row
            outcomes += _outcomes_in_report(row, name) if is_harness_report else _outcomes_in_row(row, name)
    if not outcomes:
        raise InputError(f"{name} gives no outcome. It needs a column resolved, and file or instance_id.")
    return outcomes


def apply_outcomes(trajectories: Sequence[Trajectory], outcomes: Sequence[ReportedOutcome]) -> list[Trajectory]:
    """Returns the runs with their outcomes. An outcome that states a task or a model also gives those to its run."""
    matcher = _OutcomeMatcher(trajectories)
    for outcome in outcomes:
        matcher.apply(outcome)
    return matcher.runs


class _OutcomeMatcher:
    """An _OutcomeMatcher indexes some runs, and gives each outcome to the one run that it is about."""

    def __init__(self, trajectories: Sequence[Trajectory]) -> None:
        self.runs = list(trajectories)
        self._indexes_by_stem: dict[str, list[int]] = {}
        self._indexes_by_task: dict[str, list[int]] = {}
        for index, run in enumerate(self.runs):
            self._indexes_by_stem.setdefault(_stem(run.name), []).append(index)
            self._indexes_by_task.setdefault(run.task, []).append(index)
        self._all_folders = {folder for run in self.runs for folder in _folder_suffixes(run)}
        self._all_models = {model for run in self.runs for model in _possible_models(run)}

    def apply(self, outcome: ReportedOutcome) -> None:
        """Updates the run that fits. An outcome that fits none is ignored, and one that fits several raises."""
        indexes = self._indexes_that_fit(outcome)
        if len(indexes) > 1:
            raise InputError(
                f"{outcome.source}: {len(indexes)} runs fit {outcome.file or outcome.task}. "
                "Give the outcomes in a CSV with a column file."
            )
        if indexes:
            run = self.runs[indexes[0]]
            task = outcome.task or run.task
            model = outcome.model or run.model
            self.runs[indexes[0]] = replace(run, passed=outcome.passed, task=task, model=model)

    def _indexes_that_fit(self, outcome: ReportedOutcome) -> list[int]:
        """Looks runs up by the outcome's file or task, and narrows them down by folder, then task, then model."""
        if outcome.file:
            indexes = self._indexes_by_stem.get(_stem(outcome.file), [])
        else:
            indexes = self._indexes_by_task.get(outcome.task, [])

        folder = PurePosixPath(outcome.file).parent.parts
        if folder in self._all_folders:
            indexes = [index for index in indexes if folder in _folder_suffixes(self.runs[index])]

        of_same_task = [index for index in indexes if self.runs[index].task == outcome.task]
        indexes = of_same_task or indexes

        models = {outcome.model} if outcome.model else possible_model_names(outcome.source) & self._all_models
        of_same_model = [index for index in indexes if models & _possible_models(self.runs[index])]
        if models and not outcome.file:
            return of_same_model  # If that model's run is missing, another model's must not get its outcome.
        return of_same_model or indexes


def _folder_suffixes(run: Trajectory) -> set[tuple[str, ...]]:
    """Returns every way to name a run's folder: "a/b/run.json" gives ("a", "b") and ("b",)."""
    parts = PurePosixPath(run.name).parent.parts
    return {parts[start:] for start in range(len(parts))}


def _possible_models(run: Trajectory) -> set[str]:
    """Returns a run's model and its folders, since a run that names no model is often kept in a folder that does."""
    return {run.model, *PurePosixPath(run.name).parent.parts}


def _outcomes_in_report(report: Row, name: str) -> list[ReportedOutcome]:
    return [
        ReportedOutcome(passed=verdict == "resolved", source=name, task=task)
        for task, verdict in verdicts_in(report, name).items()
        if verdict != "environment"
    ]


def _outcomes_in_row(row: Row, name: str) -> list[ReportedOutcome]:
    """Returns the row's outcome, or none if its verdict is empty."""
    verdict_column = next((column for column in _VERDICT_COLUMNS if column in row), "")
    passed = cell_boolean(row, verdict_column)
    if passed is None:
        return []
    file = cell_text(row, *_FILE_COLUMNS).replace("\\", "/")
    task = cell_text(row, *_TASK_COLUMNS)
    if not file and not task:
        raise InputError("it has no file and no instance_id.")
    return [ReportedOutcome(passed, source=name, file=file, task=task, model=cell_text(row, "system", "model"))]


def _stem(name: str) -> str:
    return _TRAJECTORY_SUFFIXES.sub("", PurePosixPath(name).name)
