"""The context for a fix: the files that the failures' tracebacks point to, and what the graph leads to from there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
HOPS = 4
DECAY = 0.7


def fix_context(snapshot: Snapshot, failures: Sequence[Failure], room: int, changed: Iterable[str] = ()) -> list[str]:
    """Source files, likeliest first. Of those that a failure can reach, the changed ones are the first suspects."""
    source = sum(snapshot.files[path].size for path in dependency_graph(snapshot) if not is_test(path))
    left, chosen = min(room, max(SMALL_BYTES, int(source * SHARE))), list[str]()
    weights, suspects = _weights(snapshot, failures), set(changed)
    # What a file is worth, for the room that it takes.
    for path in sorted(
        weights, key=lambda path: (path not in suspects, -weights[path] / (snapshot.files[path].size + 2000) ** 0.5)
    ):
        if not is_test(path) and snapshot.files[path].size <= left:
            chosen.append(path)
            left -= snapshot.files[path].size
    return chosen


def reachable(snapshot: Snapshot, starts: Iterable[str]) -> dict[str, int]:
    """The nearest files that these import, directly or not, each with its distance."""
    import networkx

    graph = dependency_graph(snapshot)
    layers = enumerate(networkx.bfs_layers(graph, sorted(path for path in starts if path in graph)))
    return dict(islice(((path, distance) for distance, layer in layers for path in layer), NEAREST_FILES))


def frames_of(snapshot: Snapshot, failure: Failure) -> list[tuple[str, Element | None]]:
    """Innermost first: each one's file, and the definition that holds its line."""
    return [
        (frame.path, next(reversed(snapshot.source(frame.path).outline.around(frame.line)), None))
        for frame in reversed(find_frames(failure.detail, snapshot.files))
    ]


def _weights(snapshot: Snapshot, failures: Sequence[Failure]) -> dict[str, float]:
    """Weight flows from the frames to the definitions whose names they use, within what they import."""
    graph, files, flow = dependency_graph(snapshot), defaultdict[str, float](float), defaultdict[Element, float](float)
    failures = [failure for failure in failures if failure.detail]
    in_file = Counter(failure.file for failure in failures)
    for failure in failures:
        for depth, (path, element) in enumerate(frames_of(snapshot, failure)):
            weight = 1 / in_file[failure.file] / (1 + depth)
            files[path] += weight
            if element:
                flow[element] += weight
    near = reachable(snapshot, {*files, *in_file})
    defined = defaultdict[str, list[Element]](list)
    for source in snapshot.sources(near):
        files[source.path] += 0.05 * 0.3 ** near[source.path]
        for element in source.outline.elements:
            defined[element.short_name].append(element)
    for _ in range(HOPS):
        flow, before = defaultdict(float), flow
        for element, weight in before.items():
            lines = snapshot.source(element.path).lines[element.start - 1 : element.end]
            seen = {element.path, *(graph.successors(element.path) if element.path in graph else ())}
            names = set(re.findall(r"[A-Za-z_]\w*", "\n".join(lines))) - {element.short_name}
            used = [
                [each for each in defined[name] if each.path in seen] or defined[name]
                for name in sorted(names)
                if name in defined
            ]
            for meanings in used:
                for meant in meanings:
                    flow[meant] += DECAY * weight / len(used) / len(meanings)
        for element, weight in flow.items():
            files[element.path] += weight
    return files
