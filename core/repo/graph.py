"""The dependency graph: an edge leads from each file to each file that it imports."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from core.repo.languages import is_code, language_of
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

if TYPE_CHECKING:
    from networkx import DiGraph


@dataclass(frozen=True)
class Neighbourhood:
    imported: list[str]
    """What the files import."""
    importers: list[str]
    """What imports them."""
    dependents: list[str]
    """Everything that depends on them, directly or not."""
    edges: list[tuple[str, str]]


@lru_cache(maxsize=4)
def dependency_graph(snapshot: Snapshot) -> "DiGraph[str]":
    import networkx

    paths = [path for path in snapshot.files if is_code(path)]
    finders = {language: language.import_finder(paths) for language in set(map(language_of, paths))}
    graph: DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(paths)
    for source in snapshot.sources(paths):
        imported = finders[source.language](source.path, source.data)
        graph.add_edges_from((source.path, path) for path in sorted(imported))
    return graph


def neighbourhood(snapshot: Snapshot, files: Collection[str]) -> Neighbourhood:
    import networkx

    graph = dependency_graph(snapshot)
    centre = [path for path in files if path in graph]

    def others(paths: set[str]) -> list[str]:
        return sorted(paths - set(centre), key=lambda path: (is_test(path), path))

    return Neighbourhood(
        imported=others({path for file in centre for path in graph.successors(file)}),
        importers=others({path for file in centre for path in graph.predecessors(file)}),
        dependents=others({path for file in centre for path in networkx.ancestors(graph, file)}),
        edges=sorted({*graph.out_edges(centre), *graph.in_edges(centre)}),
    )
