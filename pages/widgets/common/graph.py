"""This widget draws a part of the dependency graph: a column of buttons for each distance, and curves between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from core.repo.graph import Edge
from core.repo.neighbourhood import GraphNode
from pages.widgets.common.view import Handlers, show_view

# These are in pixels.
BOX_WIDTH = 204
BOX_HEIGHT = 26
COLUMN_STEP = 254
ROW_STEP = 32
MARGIN = 16
TOP_MARGIN = 44
MAX_BEND = 160

MAX_LABEL_LENGTH = 27
MAX_CENTRED_ROWS = 16
"""Columns are centred within at most this many rows, so that a very long one does not push the others out of sight."""
_PLAIN_LINK = "link-"


@dataclass(frozen=True)
class Box:
    """A Box holds a node and the position of its button."""

    node: GraphNode
    x: int
    y: int

    @property
    def label(self) -> str:
        """The node's path. A long one loses its beginning, since the end says the most."""
        name = self.node.name
        max_length = MAX_LABEL_LENGTH
        if name.endswith("/"):
            max_length -= 4  # A package's button also shows its number of files.
        if len(name) <= max_length:
            return name
        cut_part, _, whole_parts = name[-max_length:].partition("/")
        if not whole_parts:
            return f"…{name[1 - max_length :]}"
        return f"…/{whole_parts}" if cut_part else whole_parts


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
    """Draws the nodes and their links. The nodes named in `filled` are coloured; by default, those in the centre."""
    column_numbers = sorted({node.column for node in nodes})
    columns = [[node for node in nodes if node.column == number] for number in column_numbers]
    centre = [node.name for node in nodes if node.column == 0]
    boxes = _place_boxes(columns)
    curves = []
    for (start, end), edges in links.items():
        style = _link_style(edges, added, removed, is_selected=selected in (start.name, end.name))
        curves.append((_curve(boxes[start], boxes[end]), style))
    curves.sort(key=lambda curve: curve[1] != _PLAIN_LINK)  # Coloured links are drawn last, and so lie on top.
    show_view(
        "graph",
        "graph",
        handlers,
        height=height,
        scroll_to=(len(columns), centre),
        boxes=boxes.values(),
        curves=curves,
        size=_drawing_size(columns),
        box_size=(BOX_WIDTH, BOX_HEIGHT),
        selected=selected,
        filled=centre if filled is None else filled,
    )


def _place_boxes(columns: Sequence[Sequence[GraphNode]]) -> dict[GraphNode, Box]:
    centred_rows = min(max(map(len, columns)), MAX_CENTRED_ROWS)
    boxes = {}
    for column_index, column in enumerate(columns):
        free_rows = max(0, centred_rows - len(column))
        top = TOP_MARGIN + free_rows * ROW_STEP // 2
        for row_index, node in enumerate(column):
            boxes[node] = Box(node, x=MARGIN + column_index * COLUMN_STEP, y=top + row_index * ROW_STEP)
    return boxes


def _drawing_size(columns: Sequence[Sequence[GraphNode]]) -> tuple[int, int]:
    room_for_curves = MAX_BEND if len(columns) == 1 else 30
    width = 2 * MARGIN + (len(columns) - 1) * COLUMN_STEP + BOX_WIDTH + room_for_curves
    height = TOP_MARGIN + max(map(len, columns)) * ROW_STEP + MARGIN
    return width, height


def _link_style(edges: Sequence[Edge], added: Collection[Edge], removed: Collection[Edge], *, is_selected: bool) -> str:
    """Returns the link's class in `view.css`."""
    if any(edge in added for edge in edges):
        return "link-added"
    if any(edge in removed for edge in edges):
        return "link-removed"
    return "link-lit" if is_selected else _PLAIN_LINK


def _curve(start: Box, end: Box) -> str:
    """Returns the SVG path from one box to another. Within a column, it bends out to the right and returns."""
    start_x = start.x + BOX_WIDTH
    start_y = start.y + BOX_HEIGHT // 2
    end_y = end.y + BOX_HEIGHT // 2
    if start.x == end.x:
        bend_x = start_x + min(MAX_BEND, 14 + abs(end_y - start_y) // 2)
        end_x = start_x + 2
    else:
        bend_x = (start_x + end.x) // 2
        end_x = end.x - 2
    return f"M{start_x} {start_y} C{bend_x} {start_y} {bend_x} {end_y} {end_x} {end_y}"
