"""The context for a fix: the files that the failures' tracebacks point to, and what the graph leads to from there."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

from core.localize.clues import find_frames
from core.repo.graph import dependency_graph
from core.repo.outline import Element
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.sprints.records import Failure

SHARE = 1 / 5
"""Of the source, at most."""
SMALL_BYTES = 12_000
"""So much is always allowed, since a fifth of a small program may be less than one file."""
NEAREST_FILES = 300
HINT = 0.15
"""Added to the suspicion of the file that raised, and of one that the sprint has changed."""


def fix_context(
    snapshot: Snapshot,
    failures: Sequence[Failure],
    suspicion: Mapping[str, float],
    room: int,
    changed: Collection[str] = (),
) -> list[str]:
    """Source files, likeliest first. `suspicion` is what a watched run of the tests makes of each, from 0 to 1."""
    framed = [path for failure in failures for path, _ in frames_of(snapshot, failure)]
    near = reachable(snapshot, [*framed, *(failure.file for failure in failures)])
    raised_in = next((path for path in framed if not is_test(path)), None)

    def unlikelihood(path: str) -> tuple[float, int, str]:
        signs = suspicion.get(path, 0) + HINT * ((path == raised_in) + (path in changed))
        return -signs, near.get(path, len(near)), path

    left, chosen = min(room, allowance(snapshot)), list[str]()
    for path in sorted({*near, *suspicion} & snapshot.files.keys(), key=unlikelihood):
        if not is_test(path) and snapshot.files[path].size <= left:
            chosen.append(path)
            left -= snapshot.files[path].size
    return chosen


def source_bytes(snapshot: Snapshot) -> int:
    return sum(snapshot.files[path].size for path in dependency_graph(snapshot) if not is_test(path))


def allowance(snapshot: Snapshot) -> int:
    return max(SMALL_BYTES, int(source_bytes(snapshot) * SHARE))


def reachable(snapshot: Snapshot, starts: Iterable[str]) -> dict[str, int]:
    """The nearest files that these import, directly or not, each with its distance."""
    import networkx

    graph = dependency_graph(snapshot)
    layers = enumerate(networkx.bfs_layers(graph, sorted({path for path in starts if path in graph})))
    return dict(islice(((path, distance) for distance, layer in layers for path in layer), NEAREST_FILES))


def frames_of(snapshot: Snapshot, failure: Failure) -> list[tuple[str, Element | None]]:
    """Innermost first: each one's file, and the definition that holds its line."""
    return [
        (frame.path, next(reversed(snapshot.source(frame.path).outline.around(frame.line)), None))
        for frame in reversed(find_frames(failure.detail, snapshot.files))
    ]
