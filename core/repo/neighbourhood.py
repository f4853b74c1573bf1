"""This module lays out the dependency graph around some files in columns. It folds packages to keep a column short."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from core.repo.graph import Edge

if TYPE_CHECKING:
    from networkx import DiGraph

NODES_PER_COLUMN = 16


@dataclass(frozen=True)
class GraphNode:
    """This is one box in a drawing of the graph: a file, or a package that is folded."""

    name: str
    """The name is a file's path, or a package's path with a slash at its end."""
    files: tuple[str, ...]
    column: int
    """The centre is column 0. The files that import it are in column -1, those that it imports in 1, and so on."""


Links = dict[tuple[GraphNode, GraphNode], list[Edge]]
"""This maps each arrow between two boxes to the imports that it stands for."""


def neighbourhood(
    graph: "DiGraph[str]", centre: Collection[str], depth: int, unfolded: Collection[str] = ()
) -> tuple[list[GraphNode], Links]:
    """Returns the nodes within `depth` imports of the centre, and their links. A file in a cycle is on both sides."""
    centre_paths = [path for path in centre if path in graph]
    columns = {}
    for distance, paths in _layers(graph, centre_paths, depth):
        columns[distance] = paths
    for distance, paths in _layers(graph.reverse(copy=False), centre_paths, depth):
        columns[-distance] = paths

    nodes = [GraphNode(path, (path,), 0) for path in centre_paths]
    for column, paths in columns.items():
        groups = _fold_packages(paths, unfolded)
        nodes += [GraphNode(name, tuple(files), column) for name, files in sorted(groups.items())]
    return nodes, _links_between(graph, nodes)


def _layers(graph: "DiGraph[str]", start: list[str], depth: int) -> Iterable[tuple[int, list[str]]]:
    """Returns each distance from 1 to `depth`, with the files that are so many edges from the start."""
    import networkx

    return islice(enumerate(networkx.bfs_layers(graph, start)), 1, depth + 1)


def _links_between(graph: "DiGraph[str]", nodes: list[GraphNode]) -> Links:
    """Returns the imports that lead from one column to the next, and those within the centre."""
    node_at = {(node.column, path): node for node in nodes for path in node.files}
    links = defaultdict(list)
    for (column, path), node in node_at.items():
        for imported in graph.successors(path):
            target = node_at.get((column + 1, imported))
            if target is None and column == 0:
                target = node_at.get((0, imported))
            if target is not None:
                links[node, target].append((path, imported))
    return links


def lay_out_in_one_column(graph: "DiGraph[str]", paths: Collection[str]) -> tuple[list[GraphNode], Links]:
    """Lays out these files and a few of their neighbours in one column, each above the files that it imports.

    The files of an import cycle are listed together.
    """
    import networkx

    neighbours = {neighbour for path in paths for neighbour in networkx.all_neighbors(graph, path)} - set(paths)
    shown = graph.subgraph([*paths, *sorted(neighbours)[:NODES_PER_COLUMN]])
    # A component is an import cycle, or a file that is in no cycle.
    components = networkx.condensation(shown)
    members = {component: sorted(components.nodes[component]["members"]) for component in components}
    order = networkx.lexicographical_topological_sort(components, key=lambda component: members[component][0])
    nodes = {path: GraphNode(path, (path,), 0) for component in order for path in members[component]}
    links = {(nodes[importer], nodes[imported]): [(importer, imported)] for importer, imported in shown.edges}
    return list(nodes.values()), links


def _fold_packages(paths: Iterable[str], unfolded: Collection[str]) -> dict[str, list[str]]:
    """Groups a column's files into nodes, and returns the files by each node's name.

    All packages start folded. Those that hold something in `unfolded` are opened first. Then the smallest are opened,
    while the column has room.
    """
    groups = _children_of("", sorted(paths))
    while True:
        children = {name: _children_of(name, files) for name, files in groups.items() if name.endswith("/")}
        if not children:
            return groups
        requested = [name for name in children if any(path.startswith(name) for path in unfolded)]
        package = min(requested or children, key=lambda name: (len(children[name]), name))
        added_nodes = len(children[package]) - 1
        overflows = added_nodes > 0 and len(groups) + added_nodes > NODES_PER_COLUMN
        if overflows and not requested:
            return groups
        del groups[package]
        groups |= children[package]


def _children_of(package: str, paths: list[str]) -> dict[str, list[str]]:
    """Groups a package's files by its direct children. A subpackage with only one file is shown as that file."""
    children = defaultdict(list)
    for path in paths:
        child, slash, _ = path.removeprefix(package).partition("/")
        children[package + child + slash].append(path)
    groups = {}
    for name, files in children.items():
        shown_name = name if len(files) > 1 else files[0]
        groups[shown_name] = files
    return groups
