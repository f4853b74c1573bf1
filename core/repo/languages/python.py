"""Python. Outlines come from tree-sitter, which reads syntax newer than the running interpreter's."""

import ast
import io
import tokenize
import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Literal

import tree_sitter_python
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor

from core.repo.languages.python_imports import PythonImports
from core.repo.languages.text import ImportFinder, Language
from core.repo.outline import Element, Outline

VALUE_LINES = 3
"""How much of a long assignment a skeleton shows."""

_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_HAS_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Python(Language):
    def encoding(self, data: bytes) -> str:
        try:
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
        except SyntaxError:
            return super().encoding(data)

    def outline(self, path: str, text: str) -> Outline:
        root = _parse(text.encode())
        elements: list[Element] = []
        skeleton: set[int] = set()
        scopes: list[tuple[Node, Element]] = []
        found = QueryCursor(_outline_query()).captures(root).get("part", [])
        for node in sorted(found, key=lambda node: node.start_byte):
            while scopes and scopes[-1][0].end_byte <= node.start_byte:
                scopes.pop()
            prefix = f"{scopes[-1][1].name}." if scopes else ""
            local = any(scope.kind == "function" for _, scope in scopes)
            if node.type.endswith("_definition"):
                element = _definition(path, prefix, node)
                scopes.append((node, element))
                elements.append(element)
                skeleton.update(() if local else range(element.start, element.header[1] + 1))
            elif not local:
                first, last = node.start_point.row + 1, node.end_point.row + 1
                skeleton.update(range(first, min(last, first + VALUE_LINES - 1) + 1))
                elements += [
                    Element(path=path, start=first, end=last, name=name, kind="variable", header=(first, first))
                    for name in (prefix + target for target in _targets(node))
                ]
        outline = Outline(tuple(elements), frozenset(skeleton)) if elements else super().outline(path, text)
        return replace(outline, parses=not root.has_error)

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        error = _compile_error(after)
        if error is None or _compile_error(before) is None:
            return error
        # This interpreter cannot read the file at all, perhaps for its newer syntax.
        return "invalid syntax" if _parse(after).has_error and not _parse(before).has_error else None

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(data)
            for node in () if docstrings else ast.walk(tree):
                if isinstance(node, _HAS_DOCSTRING) and ast.get_docstring(node, clean=False) is not None:
                    del node.body[0]
            return ast.dump(tree).encode(errors="backslashreplace")
        except _UNREADABLE:
            return b"\0".join(_tokens(_parse(data), docstrings))

    def import_finder(self, paths: Collection[str]) -> ImportFinder:
        return PythonImports(paths).of


@cache
def _grammar() -> Grammar:
    return Grammar(tree_sitter_python.language())


@cache
def _outline_query() -> Query:
    parts = "(function_definition) (class_definition) (assignment) (type_alias_statement) (comment)"
    return Query(_grammar(), f"[{parts}] @part")


def _parse(data: bytes) -> Node:
    return Parser(_grammar()).parse(data).root_node


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _definition(path: str, prefix: str, node: Node) -> Element:
    decorated = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    colon = next((child for child in node.children if child.type == ":"), node)
    kind: Literal["class", "function"] = "class" if node.type == "class_definition" else "function"
    return Element(
        path=path,
        start=decorated.start_point.row + 1,
        end=node.end_point.row + 1,
        name=prefix + _text(node.child_by_field_name("name")),
        kind=kind,
        header=(node.start_point.row + 1, colon.start_point.row + 1),
    )


def _targets(node: Node) -> list[str]:
    left = node.child_by_field_name("left")
    if left is None:
        return []
    names = left.named_children if left.type in ("pattern_list", "tuple_pattern") else [left]
    return [_text(name).partition("[")[0] for name in names if name.type in ("identifier", "type")]


def _compile_error(data: bytes) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "<candidate>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except _UNREADABLE as error:
        return str(error) or "nested too deeply"
    return None


def _tokens(root: Node, docstrings: bool) -> Iterator[bytes]:
    """The tree in prefix order, with each node's depth, so that equal tokens mean an equal tree."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        bare_string = node.type == "expression_statement" and [c.type for c in node.children] == ["string"]
        if node.type in ("comment", "line_continuation") or (bare_string and not docstrings):
            continue
        leaf = node.child_count == 0 or node.type == "string_content"
        yield b"%d %s" % (depth, node.text or b"" if leaf else node.type.encode())
        pending += [] if leaf else [(child, depth + 1) for child in reversed(node.children)]
