"""The part of the dependency graph around some files, in columns, with packages folded until it can be read."""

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
class Node:
    name: str
    """A file's path, or a package's with a slash at its end."""
    files: tuple[str, ...]
    column: int
    """So many imports away: below zero towards what imports the centre, above towards what it imports."""


def neighbourhood(
    graph: "DiGraph[str]", centre: Collection[str], depth: int, unfolded: Collection[str] = ()
) -> tuple[list[Node], dict[tuple[Node, Node], list[Edge]]]:
    """The nodes, and the imports that each link stands for. A file in a cycle stands on both sides."""
    import networkx

    columns = {0: [path for path in centre if path in graph]}
    for sign, side in ((1, graph), (-1, graph.reverse(copy=False))):
        layers = islice(networkx.bfs_layers(side, columns[0]), 1, depth + 1)
        columns |= {sign * distance: layer for distance, layer in enumerate(layers, 1)}
    nodes = [Node(path, (path,), 0) for path in columns.pop(0)]
    for column, paths in columns.items():
        nodes += [Node(name, tuple(files), column) for name, files in sorted(_folded(paths, unfolded).items())]
    node_of = {(node.column, path): node for node in nodes for path in node.files}
    links = defaultdict(list)
    for (column, path), node in node_of.items():
        for imported in graph.successors(path):
            if other := node_of.get((column + 1, imported)) or (node_of.get((0, imported)) if column == 0 else None):
                links[node, other].append((path, imported))
    return nodes, links


def in_one_column(
    graph: "DiGraph[str]", paths: Collection[str]
) -> tuple[list[Node], dict[tuple[Node, Node], list[Edge]]]:
    """These files and a few of their neighbours, each above all that it imports. A cycle stands together."""
    import networkx

    beside = sorted({other for path in paths for other in networkx.all_neighbors(graph, path)} - {*paths})
    shown = graph.subgraph([*paths, *beside[:NODES_PER_COLUMN]])
    cycles = networkx.condensation(shown)
    order = networkx.lexicographical_topological_sort(cycles, key=lambda cycle: min(cycles.nodes[cycle]["members"]))
    nodes = {path: Node(path, (path,), 0) for cycle in order for path in sorted(cycles.nodes[cycle]["members"])}
    return [*nodes.values()], {(nodes[start], nodes[end]): [(start, end)] for start, end in shown.edges}


def _folded(paths: Iterable[str], unfolded: Collection[str]) -> dict[str, list[str]]:
    """Opens the packages that hold something in `unfolded`, then the smallest, while the column has room."""
    groups = _opened("", sorted(paths))
    while packages := {name: _opened(name, files) for name, files in groups.items() if name.endswith("/")}:
        wanted = [name for name in packages if any(each.startswith(name) for each in unfolded)]
        name = min(wanted or packages, key=lambda name: (len(packages[name]), name))
        if not wanted and len(packages[name]) > 1 and len(groups) + len(packages[name]) - 1 > NODES_PER_COLUMN:
            break
        del groups[name]
        groups |= packages[name]
    return groups


def _opened(package: str, paths: list[str]) -> dict[str, list[str]]:
    parts = defaultdict(list)
    for path in paths:
        parts[package + "".join(path.removeprefix(package).partition("/")[:2])].append(path)
    return {name if len(files) > 1 else files[0]: files for name, files in parts.items()}
