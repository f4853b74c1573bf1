"""This module makes steps of the statements that tree-sitter has found in a script."""

from tree_sitter import Node

from core.issue_examples.claim_comments import claims_in
from core.issue_examples.example import Step


def steps_of_nodes(statements: list[Node], source: bytes, comment_mark: str) -> list[Step]:
    steps = []
    for code, following in texts_of_nodes(statements, source):
        reported, expected = claims_in(following, comment_mark)
        steps.append(Step(code, reported, expected))
    return steps


def texts_of_nodes(statements: list[Node], source: bytes) -> list[tuple[str, list[str]]]:
    """Returns each statement's code, with the rest of its last line and the lines up to the next statement."""
    next_starts = [node.start_byte for node in statements[1:]] + [len(source)]
    texts = []
    for node, next_start in zip(statements, next_starts, strict=False):
        end = _end_of_code(node)
        following = source[end:next_start].decode(errors="replace").lstrip("; \t").split("\n")
        texts.append((source[node.start_byte : end].decode(errors="replace"), following))
    return texts


def _end_of_code(node: Node) -> int:
    """A statement without a semicolon may have the comment at the end of its line as its last part."""
    while parts := [child for child in node.children if child.type != "comment" and child.end_byte > child.start_byte]:
        if parts[-1].end_byte < node.end_byte and node.children[-1].type != "comment":
            break
        node = parts[-1]
    return node.end_byte


def first_error_line(root: Node) -> int:
    node = root
    while faulty := [child for child in node.children if child.has_error]:
        node = faulty[0]
    return node.start_point.row + 1
