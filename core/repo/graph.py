"""The dependency graph: an edge leads from each file to each file that it imports."""

import json
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from core.repo.facts import facts
from core.repo.languages import Language, is_code, language_of
from core.repo.languages.text import Resolver
from core.repo.paths import is_test, is_vendored
from core.repo.snapshot import Snapshot
from core.repo.source import Source

if TYPE_CHECKING:
    from networkx import DiGraph

Edge = tuple[str, str]


def imports_of(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, list[str]]:
    """The files that each of these imports. Only they are read, and each content only once."""
    imported = {}
    for path, written in facts(snapshot, written_imports, paths):
        resolve = _resolver(snapshot, language_of(path))
        imported[path] = sorted({file for each in json.loads(written or "[]") for file in resolve(path, each)} - {path})
    return imported


def written_imports(source: Source) -> bytes:
    return json.dumps(sorted(set(source.language.imports(source.data)))).encode()


@lru_cache(maxsize=16)
def _resolver(snapshot: Snapshot, language: Language) -> Resolver:
    return language.resolver(snapshot)


@lru_cache(maxsize=4)
def dependency_graph(snapshot: Snapshot) -> "DiGraph[str]":
    import networkx

    graph: DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(path for path in snapshot.files if is_code(path))
    # Vendored Python is read too, since which tests a patch can affect depends on it.
    paths = [path for path in graph if path.endswith(".py") or not is_vendored(path)]
    graph.add_edges_from((path, file) for path, files in imports_of(snapshot, paths).items() for file in files)
    return graph


def changed_edges(snapshot: Snapshot, patched: Snapshot) -> tuple[list[Edge], list[Edge]]:
    """The edges that a patch adds, and those that it removes."""
    if patched == snapshot:
        return [], []
    before, after = (set(dependency_graph(side).edges) for side in (snapshot, patched))
    return sorted(after - before), sorted(before - after)


def plan_tests(snapshot: Snapshot, changed: Collection[str], patched: Snapshot | None = None) -> list[str]:
    """The changed files and all that depend on them, each after those that it imports. A cycle stands together."""
    import networkx

    graph = dependency_graph(patched or snapshot).copy()
    graph.add_nodes_from(changed)
    before = dependency_graph(snapshot)  # What imported a file that the patch deletes is affected too.
    graph.add_edges_from(before.in_edges([path for path in changed if path not in (patched or snapshot).files]))
    affected = [path for layer in networkx.bfs_layers(graph.reverse(copy=False), list(changed)) for path in layer]
    nearness = {path: place for place, path in enumerate(affected)}
    cycles = networkx.condensation(graph.subgraph(affected))
    members = {cycle: sorted(cycles.nodes[cycle]["members"], key=nearness.__getitem__) for cycle in cycles}
    order = networkx.lexicographical_topological_sort(cycles.reverse(), key=lambda cycle: nearness[members[cycle][0]])
    return [path for cycle in order for path in members[cycle]]


def belongs_to_tests(snapshot: Snapshot, path: str) -> bool:
    """A path such as `django/test/client.py` only looks so: its package imports it."""
    import networkx

    doubtful = (
        is_test(path) and "/" in path and not any(name in f"/{path}" for name in ("/tests", "/test_", "/conftest"))
    )
    if not doubtful or path not in (graph := dependency_graph(snapshot)):
        return is_test(path)
    package = path.partition("/")[0] + "/"
    return not any(user.startswith(package) and not is_test(user) for user in networkx.ancestors(graph, path))
