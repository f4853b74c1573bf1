"""This module reads the doctest examples of a Python file without running it.

It uses tree-sitter, so the file may be written for a newer Python than Patchbay's own.
"""

import ast
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from core.repo.languages.parsed import text_of
from core.repo.languages.python import Python

_PYTHON = Python()
_DEFINITIONS = ("class_definition", "function_definition")


def doctests_in(source: bytes) -> dict[str, str]:
    """Maps the dotted name of each class or function that has doctest examples to those examples. It never raises.

    The module's own name is the empty string. Each example, with its expected output, is one paragraph without
    indentation, and one blank line separates two of them. Definitions of the same name share an entry.
    """
    if b">>>" not in source:
        return {}
    examples_by_name: dict[str, list[str]] = {}
    for name, body in _bodies(_PYTHON.parse(_as_utf8(source))):
        if examples := _examples(_docstring(body)):
            examples_by_name.setdefault(name, []).extend(examples)
    return {name: "\n\n".join(examples) for name, examples in examples_by_name.items()}


def _as_utf8(source: bytes) -> bytes:
    try:
        return source.decode(_PYTHON.encoding(source)).encode()
    except (LookupError, ValueError):
        return source


def _bodies(root: Node) -> Iterator[tuple[str, Node]]:
    """Yields the dotted name and the body of the module and of each class and function, in the file's order."""
    yield "", root
    pending = [("", root)]
    while pending:
        name, node = pending.pop()
        if node.type in _DEFINITIONS and (body := node.child_by_field_name("body")):
            own_name = text_of(node.child_by_field_name("name"))
            name = f"{name}.{own_name}" if name else own_name
            yield name, body
        pending += [(name, child) for child in reversed(node.named_children)]


def _docstring(body: Node) -> str:
    """Returns the value of the string that a body starts with, or an empty string."""
    first = next((child for child in body.named_children if child.type != "comment"), None)
    if first is None or first.type != "expression_statement":
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text_of(first))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ""
    return value if isinstance(value, str) else ""


def _examples(docstring: str) -> list[str]:
    """Returns a docstring's examples. A docstring that doctest rejects is returned as one example, since it fails."""
    if ">>>" not in docstring:
        return []
    import doctest  # It imports pdb and unittest, which most commands do not need.

    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError:
        return ["\n".join(line for line in docstring.split("\n") if line.strip())]
    paragraphs = []
    for example in examples:
        source = example.source.removesuffix("\n").replace("\n", "\n... ")
        paragraphs.append(f">>> {source}\n{example.want}".removesuffix("\n"))
    return paragraphs
