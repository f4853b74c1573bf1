"""Scoring runs straight from their files, without the store."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.trajectories.assessment import Assessment, assess
from core.trajectories.files import Found, find_trajectories
from core.trajectories.reference import Labelled, choose_donors
from core.trajectories.trajectory import Trajectory
from core.wording import some


def score_files(
    path: Path, references: Sequence[Path], outcomes: Sequence[Path]
) -> tuple[list[tuple[Labelled, Assessment]], list[str]]:
    """Each run with its assessment, and what the user should know.

    A file among the references is taken at the user's word. From a folder, and from the scored runs themselves, donors
    are drawn among the task's passes.
    """
    given, notes = _read(*outcomes).outcomes, list[str]()

    def runs_in(each: Path) -> list[Trajectory]:
        found = _read(each)
        if not found.trajectories:
            raise InputError(f"There is no run in {each}.")
        found.outcomes += given
        runs = found.with_outcomes()
        notes.extend(found.problems)
        return runs

    runs = [*map(Labelled, runs_in(path))]
    named = [Labelled(run) for each in references if not each.is_dir() for run in runs_in(each)]
    pool = [Labelled(run) for each in references if each.is_dir() for run in runs_in(each)]
    if pool and all(each.trajectory.passed is None for each in pool):  # Whoever names such a folder vouches for it.
        pool = [Labelled(replace(each.trajectory, passed=True)) for each in pool]
    by_task: dict[str, list[Labelled]] = {}
    for each in pool or runs * (not named):
        by_task.setdefault(each.trajectory.task, []).append(each)
    if failed := [each.trajectory.name for each in named if each.trajectory.passed is False]:
        notes.append(f"A reference should have passed, but {some(failed)} did not.")
    if {each.trajectory.digest for each in named} & {each.trajectory.digest for each in runs}:
        notes.append("A run is left out of its own reference.")
    return [
        (run, assess(run, [*named, *choose_donors(run, by_task.get(run.trajectory.task, []))])) for run in runs
    ], notes


def _read(*paths: Path) -> Found:
    """A bad file stops the command, unless it is one of many in a folder."""
    found = find_trajectories(paths)
    if found.problems and not (found.trajectories and all(path.is_dir() for path in paths)):
        raise InputError(found.problems[0])
    return found
