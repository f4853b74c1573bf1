"""Finds the runs in files and folders, and recognises each format by its content.

A file that cannot be read is reported, and does not stop the others.
"""

import glob
import json
import os
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from core.errors import InputError
from core.formats.tables import json_values, read_file, read_json, read_text
from core.server.policy import permitted_path
from core.trajectories.formats import FORMATS
from core.trajectories.formats.values import FieldError, lookup
from core.trajectories.outcomes import ReportedOutcome, apply_outcomes, read_outcomes
from core.trajectories.trajectory import Trajectory

MAX_FILE_BYTES = 1_000_000_000
MAX_FILES = 200_000
MAX_STEPS = 10_000
_SUFFIXES = (".json", ".jsonl", ".traj", ".csv", ".tsv")
_INSTANCE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]{0,99}__[A-Za-z0-9][\w.-]{0,99}?-\d+")  # django__django-11099
_CONTINUATION_MARK = re.compile(r"\.cont-\d+")  # The ".cont-1" of "trajectory.cont-1.json".
_XML_TAG = re.compile(r"</?\w+>")


@dataclass
class TrajectoryFiles:
    """This collects what some files hold: runs, outcomes, and a message for each file that could not be read."""

    trajectories: list[Trajectory] = field(default_factory=list)
    outcomes: list[ReportedOutcome] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, name: str, data: bytes) -> None:
        """Reads one file of runs or of outcomes."""
        try:
            if _holds_outcomes(name, data):
                self.outcomes += read_outcomes(data, name)
            else:
                self.trajectories += read_trajectories(data, name)
        except InputError as error:
            self.problems.append(str(error))

    def with_outcomes(self) -> list[Trajectory]:
        """Returns the runs with the outcomes applied. If one is ambiguous, none is applied and a problem is added."""
        try:
            return apply_outcomes(self.trajectories, self.outcomes)
        except InputError as error:
            self.problems.append(str(error))
            return self.trajectories


def find_trajectories(paths: Iterable[Path], found: TrajectoryFiles | None = None) -> TrajectoryFiles:
    """Reads these files, and the files in these folders. What they hold is added to `found`, if that is given."""
    found = found or TrajectoryFiles()
    for given_path in paths:
        path = permitted_path(given_path)
        files = _files_in(path) if path.is_dir() else [path]
        for file in _without_continuations(files):
            name = file.relative_to(path.parent).as_posix()
            first_new = len(found.trajectories)
            try:
                data = _sdk_folder_as_json(file) if file.is_dir() else read_file(file, MAX_FILE_BYTES)
                found.add(name, data)
                new_runs = found.trajectories[first_new:]
                found.trajectories[first_new:] = [_with_harbor_files(run, file) for run in new_runs]
            except InputError as error:
                found.problems.append(str(error))
    return found


def read_trajectories(data: bytes, name: str) -> list[Trajectory]:
    """Returns the runs in a file. There is one, unless the file has a run on each line or a list of runs."""
    values = json_values(read_text(data, name, MAX_FILE_BYTES), name)
    if not values:
        raise InputError(f"{name} is empty.")
    content = values[0] if len(values) == 1 else values
    if run := _read_any_format(content, name):
        return [run]
    runs = []
    if isinstance(content, list):
        for number, item in enumerate(content, 1):
            if run := _read_any_format(item, f"{name}:{number}"):
                runs.append(run)
    if not runs:
        raise InputError(f"{name} is in no format that Patchbay reads: {', '.join(FORMATS)}.")
    return runs


def _holds_outcomes(name: str, data: bytes) -> bool:
    """Returns whether a file is a table or a harness's report. A run may quote a report, but has far more objects."""
    if name.lower().endswith((".csv", ".tsv")):
        return True
    return b'"resolved_ids"' in data[:1_000_000] and data.count(b"{") < 5


def _read_any_format(value: Any, name: str) -> Trajectory | None:
    """Returns the run that the first fitting reader makes of a JSON value, or None if no format fits."""
    for format_name, read in FORMATS.items():
        try:
            run = read(value)
        except FieldError as error:
            raise InputError(f"{name} looks like {format_name}, but {error}.") from error
        except RecursionError as error:
            raise InputError(f"{name} looks like {format_name}, but it is nested too deeply.") from error
        if run is None:
            continue
        if len(run.steps) > MAX_STEPS:
            raise InputError(f"{name} has over {MAX_STEPS:,} steps.")
        return replace(run, format=format_name, name=name, task=_task_of(run, name), model=run.model or "unknown")
    return None


def _task_of(run: Trajectory, name: str) -> str:
    """Returns a name for a run's task, from the first of these that it has.

    1. A SWE-bench instance id, in the stated task or else in the file's name.
    2. The stated task.
    3. The request, so that runs which were asked in the same words share a task.
    4. The file's name.
    """
    if instance_id := _INSTANCE_ID.search(run.task or name):
        return instance_id[0]
    if run.task:
        return run.task
    request_words = _XML_TAG.sub("", run.request[:2000]).split()
    if request_words:
        opening = " ".join(request_words)[:40]
        checksum = zlib.crc32(run.request.encode(errors="replace"))
        return f"{opening} ({checksum:08x})"
    return PurePosixPath(name).stem


def _files_in(folder: Path) -> list[Path]:
    """Returns the files under a folder that may hold runs or outcomes, apart from hidden ones.

    A conversation of the OpenHands SDK is a folder, and is listed as if it were one file.
    """
    files = []
    for parent, subfolders, names in os.walk(folder):
        if "base_state.json" in names and "events" in subfolders:
            files.append(Path(parent))
            subfolders.clear()  # This keeps `os.walk` from entering them.
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            if name.lower().endswith(_SUFFIXES) and not name.startswith(".") and Path(parent, name).is_file():
                files.append(Path(parent, name))
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} has over {MAX_FILES:,} files. Is this the right folder?")
    return files


def _without_continuations(files: list[Path]) -> list[Path]:
    """Drops each file that continues another of these files. It is read together with that one."""
    all_files = set(files)

    def continues_another(file: Path) -> bool:
        return ".cont-" in file.name and file.with_name(_CONTINUATION_MARK.sub("", file.name)) in all_files

    return [file for file in files if not continues_another(file)]


def _sdk_folder_as_json(folder: Path) -> bytes:
    """Joins the files of an OpenHands SDK conversation into one document."""
    state = read_json(read_file(folder / "base_state.json"), "base_state.json")
    events = [read_json(read_file(file), file.name) for file in sorted(folder.glob("events/event-*.json"))]
    return json.dumps({"agent": lookup(state, "agent"), "events": events}).encode()


def _with_harbor_files(run: Trajectory, file: Path) -> Trajectory:
    """Adds what a Harbor trial keeps outside its ATIF file: the continuations of a long run, and the reward."""
    if run.format != "ATIF":
        return run
    continuations = file.parent.glob(f"{glob.escape(file.stem)}.cont-*.json")
    # Sorting by length first puts cont-10 after cont-9.
    for continuation in sorted(continuations, key=lambda path: (len(path.name), path.name)):
        continued = read_trajectories(read_file(continuation, MAX_FILE_BYTES), continuation.name)[0]
        run = replace(run, steps=run.steps + continued.steps)
    if file.parent.name == "agent":
        reward_file = file.parents[1] / "verifier" / "reward.txt"
        if reward_file.is_file():
            reward = read_text(read_file(reward_file), reward_file.name).strip()
            run = replace(run, passed=reward in ("1", "1.0"))
    return run
