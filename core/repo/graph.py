"""This module builds the dependency graph, in which an edge leads from each file to each file that it imports."""

import json
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from core.repo.facts import analyse_files
from core.repo.languages import Language, is_code, language_of
from core.repo.languages.text import Resolver
from core.repo.paths import is_vendored
from core.repo.snapshot import Snapshot
from core.repo.source import Source

if TYPE_CHECKING:
    from networkx import DiGraph

Edge = tuple[str, str]
"""An Edge holds the path of the importing file, and then that of the imported file."""


def imports_of(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, list[str]]:
    """Returns, for each of the paths, the files that it imports. It does not build the whole graph."""
    imports = {}
    for path, imports_json in analyse_files(snapshot, written_imports, paths):
        resolve = _resolver(snapshot, language_of(path))
        imported: set[str] = set()
        for written in json.loads(imports_json or "[]"):
            imported.update(resolve(path, written))
        imports[path] = sorted(imported - {path})
    return imports


def written_imports(source: Source) -> bytes:
    """Returns a JSON list of the file's imports as they are written, before they are resolved to files."""
    return json.dumps(sorted(set(source.language.imports(source.data)))).encode()


@lru_cache(maxsize=16)
def _resolver(snapshot: Snapshot, language: Language) -> Resolver:
    return language.resolver(snapshot)


@lru_cache(maxsize=4)
def dependency_graph(snapshot: Snapshot) -> "DiGraph[str]":
    """Returns the graph of the snapshot's code files. It is cached, so copy it before changing it."""
    import networkx

    graph: DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(path for path in snapshot.files if is_code(path))
    # Vendored Python is read too, since which tests a patch can affect depends on it.
    paths = [path for path in graph if path.endswith(".py") or not is_vendored(path)]
    for path, imported in imports_of(snapshot, paths).items():
        graph.add_edges_from((path, imported_path) for imported_path in imported)
    return graph


def changed_edges(snapshot: Snapshot, patched: Snapshot) -> tuple[list[Edge], list[Edge]]:
    """Returns the edges that a patch adds, and those that it removes."""
    if patched == snapshot:
        return [], []
    before = set(dependency_graph(snapshot).edges)
    after = set(dependency_graph(patched).edges)
    return sorted(after - before), sorted(before - after)


def plan_tests(snapshot: Snapshot, changed: Collection[str], patched: Snapshot | None = None) -> list[str]:
    """Returns the changed files and all files that depend on them, each after the files that it imports.

    The files of an import cycle are listed together. Where the order is free, files nearer to the change come first.
    """
    import networkx

    patched = patched or snapshot
    graph = dependency_graph(patched).copy()
    graph.add_nodes_from(changed)
    # A file that imported a deleted file is affected too.
    deleted = [path for path in changed if path not in patched.files]
    graph.add_edges_from(dependency_graph(snapshot).in_edges(deleted))

    importers_by_distance = networkx.bfs_layers(graph.reverse(copy=False), list(changed))
    affected = [path for layer in importers_by_distance for path in layer]
    position = {path: index for index, path in enumerate(affected)}

    # A component is an import cycle, or a file that is in no cycle.
    components = networkx.condensation(graph.subgraph(affected))
    members = {
        component: sorted(components.nodes[component]["members"], key=lambda path: position[path])
        for component in components
    }
    order = networkx.lexicographical_topological_sort(
        components.reverse(), key=lambda component: position[members[component][0]]
    )
    return [path for component in order for path in members[component]]
