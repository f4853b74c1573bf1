"""This module runs an analysis over many files, and caches the results by each file's content.

When there is much to read, it uses all cores.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name

from core.home import Home
from core.processes import python_argv
from core.repo import cache
from core.repo.languages import language_of
from core.repo.snapshot import Snapshot
from core.repo.source import Source

BYTES_PER_PROCESS = 6_000_000
"""Another process is worth starting only if it has at least this much to read."""
FILES_PER_BATCH = 200

Analysis = Callable[[Source], bytes]
"""An Analysis is a function in `core.repo` whose result depends only on a file's content and language."""


def analyse_files(snapshot: Snapshot, analysis: Analysis, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Yields each path, in order, with the analysis of its file. The result for a binary file is empty."""
    keys = _cache_keys(snapshot, analysis, paths)
    uncached_keys = cache.lacking(snapshot.home, keys.values())
    # Files with the same content have the same key, so only one of them is read.
    path_of_key = {key: path for path, key in keys.items() if key in uncached_keys}
    _fill_cache_in_parallel(snapshot, analysis, list(path_of_key.values()))
    for first in range(0, len(paths), FILES_PER_BATCH):
        batch = {path: keys[path] for path in paths[first : first + FILES_PER_BATCH]}
        results = cache.look_up(snapshot.home, batch.values())
        uncached_paths = [path for path, key in batch.items() if key not in results]
        results |= _analyse_and_cache(snapshot, analysis, uncached_paths)
        for path, key in batch.items():
            yield path, results[key]


def _cache_keys(snapshot: Snapshot, analysis: Analysis, paths: Sequence[str]) -> dict[str, str]:
    entries = snapshot.entries
    return {path: f"{entries[path].blob} {type(language_of(path)).__name__} {analysis.__name__}" for path in paths}


def _fill_cache_in_parallel(snapshot: Snapshot, analysis: Analysis, paths: list[str]) -> None:
    """Divides the files between this process and some child processes, if there is enough to read.

    A child's failure does no harm, because the caller analyses whatever the cache still lacks.
    """
    entries = snapshot.entries
    total_bytes = sum(entries[path].size for path in paths)
    processes = min(os.cpu_count() or 1, total_bytes // BYTES_PER_PROCESS)
    if processes < 2:
        return
    by_size = sorted(paths, key=lambda path: entries[path].size)
    analysis_name = f"{analysis.__module__}:{analysis.__name__}"
    command = python_argv(fill_cache_in_child, snapshot.home.path, snapshot.tree, analysis_name)
    with ExitStack() as children:
        for child in range(1, processes):
            child_input = children.enter_context(tempfile.TemporaryFile("w+"))
            json.dump(by_size[child::processes], child_input)
            child_input.seek(0)
            children.enter_context(subprocess.Popen(command, stdin=child_input, stderr=subprocess.DEVNULL))
        _fill_cache(snapshot, analysis, by_size[::processes])


def fill_cache_in_child(home: str, tree: str, analysis_name: str) -> None:
    """Runs in a child process, and analyses the paths that it gets as JSON on standard input."""
    snapshot = Snapshot(Home(Path(home)), tree)
    paths = json.loads(input())
    _fill_cache(snapshot, resolve_name(analysis_name), paths)


def _fill_cache(snapshot: Snapshot, analysis: Analysis, paths: Sequence[str]) -> None:
    for first in range(0, len(paths), FILES_PER_BATCH):
        _analyse_and_cache(snapshot, analysis, paths[first : first + FILES_PER_BATCH])


def _analyse_and_cache(snapshot: Snapshot, analysis: Analysis, paths: Sequence[str]) -> dict[str, bytes]:
    """Analyses the files, caches the results, and returns them by their cache keys."""
    keys = _cache_keys(snapshot, analysis, paths)
    results = dict.fromkeys(keys.values(), b"")
    for source in snapshot.sources(paths):
        results[keys[source.path]] = analysis(source)
    if results:
        cache.keep(snapshot.home, results)
    return results
