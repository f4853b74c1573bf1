"""Reading many files, each content only once, and on all cores when there is much to read."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name

from core.home import Home
from core.processes import calling
from core.repo import cache
from core.repo.languages import language_of
from core.repo.snapshot import Snapshot
from core.repo.source import Source

BYTES_PER_PROCESS = 6_000_000
"""With less to read than this, another process is not worth its start."""
BATCH = 200

Reader = Callable[[Source], bytes]
"""A function in `core.repo` whose result depends on a file's content and language alone."""


def facts(snapshot: Snapshot, reader: Reader, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """For each path in order, what the reader makes of its file. That is empty for a binary file."""
    keys = _keys(snapshot, reader, paths)
    lacking = cache.lacking(snapshot.home, keys.values())
    _share_out(snapshot, reader, list({key: path for path, key in keys.items() if key in lacking}.values()))
    for first in range(0, len(paths), BATCH):
        batch = {path: keys[path] for path in paths[first : first + BATCH]}
        known = cache.look_up(snapshot.home, batch.values())
        known |= _read(snapshot, reader, [path for path, key in batch.items() if key not in known])
        yield from ((path, known[key]) for path, key in batch.items())


def _keys(snapshot: Snapshot, reader: Reader, paths: Sequence[str]) -> dict[str, str]:
    entries = snapshot.entries
    return {path: f"{entries[path].blob} {type(language_of(path)).__name__} {reader.__name__}" for path in paths}


def _share_out(snapshot: Snapshot, reader: Reader, paths: list[str]) -> None:
    """Only a head start: whatever a helper leaves undone is read afterwards."""
    entries = snapshot.entries
    processes = min(os.cpu_count() or 1, sum(entries[path].size for path in paths) // BYTES_PER_PROCESS)
    if processes < 2:
        return
    paths.sort(key=lambda path: entries[path].size)
    command = calling(read_share, snapshot.home.path, snapshot.tree, f"{reader.__module__}:{reader.__name__}")
    with ExitStack() as helpers:
        for share in range(1, processes):
            given = helpers.enter_context(tempfile.TemporaryFile("w+"))
            json.dump(paths[share::processes], given)
            given.seek(0)
            helpers.enter_context(subprocess.Popen(command, stdin=given, stderr=subprocess.DEVNULL))
        _read_all(snapshot, reader, paths[::processes])


def read_share(home: str, tree: str, reader: str) -> None:
    """In a helper's process, which gets its paths on standard input."""
    _read_all(Snapshot(Home(Path(home)), tree), resolve_name(reader), json.loads(input()))


def _read_all(snapshot: Snapshot, reader: Reader, paths: Sequence[str]) -> None:
    for first in range(0, len(paths), BATCH):
        _read(snapshot, reader, paths[first : first + BATCH])


def _read(snapshot: Snapshot, reader: Reader, paths: Sequence[str]) -> dict[str, bytes]:
    keys = _keys(snapshot, reader, paths)
    found = dict.fromkeys(keys.values(), b"")
    found |= {keys[source.path]: reader(source) for source in snapshot.sources(paths)}
    if found:
        cache.keep(snapshot.home, found)
    return found
