"""This module picks the files to show for a fix: those in the failures' tracebacks, and those that they import."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from core.localize.clues import find_frames
from core.repo.graph import dependency_graph
from core.repo.outline import Element
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.sprints.records import FailedTest

MAX_SHARE_OF_SOURCE = 1 / 5
ALWAYS_ALLOWED_BYTES = 12_000
"""The context may always be this large, since a fifth of a small program may be less than one file."""
MAX_REACHABLE_FILES = 300
SUSPICION_BONUS = 0.15
"""This is added to a file's suspicion if it raised the error, and again if the sprint has changed it."""


def fix_context(
    snapshot: Snapshot,
    failures: Sequence[FailedTest],
    suspicion: Mapping[str, float],
    max_bytes: int,
    changed: Collection[str] = (),
) -> list[str]:
    """Returns the source files that most likely hold the fault, the likeliest first.

    `suspicion` scores files from 0 to 1 by the tests' coverage. Among equals, a file nearer to a traceback comes first.
    """
    in_tracebacks = [path for failure in failures for path, _ in frames_of(snapshot, failure)]
    distances = import_distances(snapshot, [*in_tracebacks, *(failure.file for failure in failures)])
    raised_in = next((path for path in in_tracebacks if not is_test(path)), None)

    def likeliest_first(path: str) -> tuple[float, int, str]:
        bonuses = sum([path == raised_in, path in changed])
        score = suspicion.get(path, 0) + SUSPICION_BONUS * bonuses
        return -score, distances.get(path, len(distances)), path

    candidates = [path for path in {*distances, *suspicion} if path in snapshot.files and not is_test(path)]
    bytes_left = min(max_bytes, _allowed_bytes(snapshot))
    chosen = []
    for path in sorted(candidates, key=likeliest_first):
        size = snapshot.files[path].size
        if size <= bytes_left:
            chosen.append(path)
            bytes_left -= size
    return chosen


def source_bytes(snapshot: Snapshot) -> int:
    """Returns the size of the code without its tests."""
    return sum(snapshot.files[path].size for path in dependency_graph(snapshot) if not is_test(path))


def _allowed_bytes(snapshot: Snapshot) -> int:
    return max(ALWAYS_ALLOWED_BYTES, int(source_bytes(snapshot) * MAX_SHARE_OF_SOURCE))


def import_distances(snapshot: Snapshot, starts: Iterable[str]) -> dict[str, int]:
    """Returns these files and the nearest ones that they import, each with the number of imports that lead to it."""
    import networkx

    graph = dependency_graph(snapshot)
    known_starts = sorted({path for path in starts if path in graph})
    distances: dict[str, int] = {}
    for distance, layer in enumerate(networkx.bfs_layers(graph, known_starts)):
        for path in layer:
            distances[path] = distance
            if len(distances) == MAX_REACHABLE_FILES:
                return distances
    return distances


def frames_of(snapshot: Snapshot, failure: FailedTest) -> list[tuple[str, Element | None]]:
    """Returns the file of each frame in a traceback, and the definition that holds its line. The innermost is first."""
    frames = []
    for frame in reversed(find_frames(failure.detail, snapshot.files)):
        enclosing = snapshot.source(frame.path).outline.around(frame.line)
        frames.append((frame.path, enclosing[-1] if enclosing else None))
    return frames
