"""Drawing a neighbourhood: a column of buttons for each distance, and curves between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from core.repo.graph import Edge
from core.repo.neighbourhood import GraphNode
from pages.widgets.common.view import Handlers, view

WIDTH, HEIGHT, ACROSS, DOWN, MARGIN = 204, 26, 254, 32, 16
LABEL_LENGTH = 27
MAX_BEND = 160


@dataclass(frozen=True)
class Box:
    node: GraphNode
    x: int
    y: int

    @property
    def label(self) -> str:
        """The end of a path says the most."""
        name, room = self.node.name, LABEL_LENGTH - 4 * self.node.name.endswith("/")
        if len(name) <= room:
            return name
        cut, _, whole_parts = name[-room:].partition("/")
        return f"…/{whole_parts}" if cut and whole_parts else whole_parts or f"…{name[1 - room :]}"


def show_graph(
    nodes: Sequence[GraphNode],
    links: Mapping[tuple[GraphNode, GraphNode], Sequence[Edge]],
    handlers: Handlers,
    *,
    selected: str | None,
    added: Collection[Edge],
    removed: Collection[Edge],
    height: int,
    filled: Collection[str] | None = None,
) -> None:
    """Unless others are named, the files in the centre are `filled`."""
    columns = [[node for node in nodes if node.column == each] for each in sorted({node.column for node in nodes})]
    # A column that the user has unfolded past the window must not push the others out of sight.
    tallest = max(map(len, columns))
    boxes = {
        node: Box(node, MARGIN + across * ACROSS, 44 + DOWN * down + DOWN * max(0, min(tallest, 16) - len(column)) // 2)
        for across, column in enumerate(columns)
        for down, node in enumerate(column)
    }
    curves = []
    for (start, end), edges in links.items():
        change = "added" if any(e in added for e in edges) else "removed" if any(e in removed for e in edges) else ""
        lit = "lit" if selected in (start.name, end.name) else ""
        curves.append((_curve(boxes[start], boxes[end]), f"link-{change or lit}"))
    size = (
        2 * MARGIN + (len(columns) - 1) * ACROSS + WIDTH + (MAX_BEND if len(columns) == 1 else 30),
        44 + tallest * DOWN + MARGIN,
    )
    view(
        *("graph", "graph", handlers),
        height=height,
        scroll_to=(len(columns), [node.name for node in nodes if node.column == 0]),
        boxes=boxes.values(),
        curves=sorted(curves, key=lambda curve: curve[1] != "link-"),
        size=size,
        box_size=(WIDTH, HEIGHT),
        selected=selected,
        filled=[node.name for node in nodes if node.column == 0] if filled is None else filled,
    )


def _curve(start: Box, end: Box) -> str:
    x, y, to_y = start.x + WIDTH, start.y + HEIGHT // 2, end.y + HEIGHT // 2
    if start.x == end.x:
        bend = x + min(MAX_BEND, 14 + abs(to_y - y) // 2)
        return f"M{x} {y} C{bend} {y} {bend} {to_y} {x + 2} {to_y}"
    return f"M{x} {y} C{(x + end.x) // 2} {y} {(x + end.x) // 2} {to_y} {end.x - 2} {to_y}"
