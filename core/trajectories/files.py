"""Finding the runs in files and folders, by their content. A file that cannot be read stops no other."""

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
from core.policy import permitted_path
from core.tables import json_values, read_file, read_json, read_text
from core.trajectories.formats import FORMATS
from core.trajectories.formats.values import at
from core.trajectories.outcomes import Outcome, apply_outcomes, read_outcomes
from core.trajectories.trajectory import Trajectory

MAX_FILE_BYTES = 1_000_000_000
MAX_FILES = 200_000
MAX_STEPS = 10_000
_SUFFIXES = (".json", ".jsonl", ".traj", ".csv", ".tsv")
_INSTANCE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]{0,99}__[A-Za-z0-9][\w.-]{0,99}?-\d+")


@dataclass
class Found:
    trajectories: list[Trajectory] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, name: str, data: bytes) -> None:
        try:
            if name.lower().endswith((".csv", ".tsv")) or (
                b'"resolved_ids"' in data[:1_000_000] and data.count(b"{") < 5
            ):
                self.outcomes += read_outcomes(data, name)
            else:
                self.trajectories += read_trajectories(data, name)
        except InputError as error:
            self.problems.append(str(error))

    def with_outcomes(self) -> list[Trajectory]:
        """The files of outcomes among them apply to the runs among them."""
        try:
            return apply_outcomes(self.trajectories, self.outcomes)
        except InputError as error:
            self.problems.append(str(error))
            return self.trajectories


def find_trajectories(paths: Iterable[Path], found: Found | None = None) -> Found:
    found = found or Found()
    for path in map(permitted_path, paths):
        files = _files_in(path) if path.is_dir() else [path]
        continuations = {
            file
            for file in files
            if ".cont-" in file.name and file.with_name(re.sub(r"\.cont-\d+", "", file.name)) in files
        }
        for file in (each for each in files if each not in continuations):
            name, known = file.relative_to(path.parent).as_posix(), len(found.trajectories)
            try:
                found.add(name, _conversation(file) if file.is_dir() else read_file(file, MAX_FILE_BYTES))
                found.trajectories[known:] = [_with_neighbours(each, file) for each in found.trajectories[known:]]
            except InputError as error:
                found.problems.append(str(error))
    return found


def read_trajectories(data: bytes, name: str) -> list[Trajectory]:
    """One, unless the file has a run on each line, or a list of runs."""
    values = json_values(read_text(data, name, MAX_FILE_BYTES), name)
    if not values:
        raise InputError(f"{name} is empty.")
    whole = values[0] if len(values) == 1 else values
    if one := _recognised(whole, name):
        return [one]
    several = (
        [_recognised(each, f"{name}:{number}") for number, each in enumerate(whole, 1)]
        if isinstance(whole, list)
        else []
    )
    if not any(several):
        raise InputError(f"{name} is in no format that Patchbay reads: {', '.join(FORMATS)}.")
    return [each for each in several if each]


def _recognised(value: Any, name: str) -> Trajectory | None:
    for kind, read in FORMATS.items():
        try:
            trajectory = read(value)
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
            lacks = f"a field {error} is missing" if isinstance(error, KeyError) else "a field has the wrong type"
            raise InputError(f"{name} looks like {kind}, but {lacks}.") from error
        if trajectory and len(trajectory.steps) > MAX_STEPS:
            raise InputError(f"{name} has over {MAX_STEPS:,} steps.")
        if trajectory:
            named = _INSTANCE_ID.search(trajectory.task or name)
            task = named[0] if named else trajectory.task or _task_from(trajectory.request, name)
            return replace(trajectory, format=kind, name=name, task=task, model=trajectory.model or "unknown")
    return None


def _task_from(request: str, name: str) -> str:
    """Runs that were asked in the same words are of one task."""
    words = " ".join(re.sub(r"</?\w+>", "", request[:2000]).split())
    return f"{words[:40]} ({zlib.crc32(request.encode(errors='replace')):08x})" if words else PurePosixPath(name).stem


def _files_in(folder: Path) -> dict[Path, None]:
    """A conversation of the OpenHands SDK is a folder, and counts as one file."""
    files: dict[Path, None] = {}
    for parent, folders, names in os.walk(folder):
        if "base_state.json" in names and "events" in folders:
            files[Path(parent)], folders[:] = None, []
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES) and name[0] != ".")
        files |= dict.fromkeys(path for path in paths if path.is_file())
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} has over {MAX_FILES:,} files. Is this the right folder?")
    return files


def _conversation(folder: Path) -> bytes:
    state = read_json(read_file(folder / "base_state.json"), "base_state.json")
    events = [read_json(read_file(file), file.name) for file in sorted(folder.glob("events/event-*.json"))]
    return json.dumps({"agent": at(state, "agent"), "events": events}).encode()


def _with_neighbours(trajectory: Trajectory, file: Path) -> Trajectory:
    """A Harbor trial keeps a long run's continuations beside it, and its reward in another folder."""
    if trajectory.format != "ATIF":
        return trajectory
    for part in sorted(
        file.parent.glob(f"{glob.escape(file.stem)}.cont-*.json"), key=lambda each: (len(each.name), each.name)
    ):
        more = read_trajectories(read_file(part, MAX_FILE_BYTES), part.name)[0]
        trajectory = replace(trajectory, steps=trajectory.steps + more.steps)
    if file.parent.name == "agent" and (reward := file.parents[1] / "verifier" / "reward.txt").is_file():
        trajectory = replace(trajectory, passed=read_text(read_file(reward), reward.name).strip() in ("1", "1.0"))
    return trajectory
