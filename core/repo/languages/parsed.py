"""This module holds the base class of the languages that tree-sitter parses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Literal, NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from core.repo.languages.text import Language
from core.repo.outline import Element, Outline

VALUE_LINES = 3
"""A skeleton shows this many lines of a long assignment or comment."""

_ElementKind = Literal["class", "function", "variable"]
_MatchKind = _ElementKind | Literal["comment"]
_MATCH_KINDS: tuple[_MatchKind, ...] = ("class", "function", "variable", "comment")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class _OutlineMatch(NamedTuple):
    """This is a definition or a comment that the outline query matched."""

    kind: _MatchKind
    node: Node
    captures: dict[str, list[Node]]


class _Scope(NamedTuple):
    """This is a class or a function that encloses other definitions."""

    element: Element
    end_byte: int


class Parsed(Language):
    """This is a language that tree-sitter parses. A subclass supplies the grammar, two queries and a resolver."""

    grammar: str
    """This names the function that returns the grammar, as `module.function`."""
    outline_query: str
    """This query captures each @class, @function and @variable with its @name, and perhaps its @owner and @body.

    It captures as a @comment whatever else belongs in the skeleton.
    """
    import_query = ""
    """This query captures each @import."""
    wrappers: tuple[str, ...] = ()
    """A node of one of these types belongs to the definition inside it, as `export` does to a function."""
    directives: tuple[bytes, ...] = ()
    """A comment that starts with one of these changes what the program means, as `//go:build` does."""
    beyond_grammar: re.Pattern[bytes] | None = None
    """A line that matches this may be right although the grammar rejects it, so only its brackets are checked."""

    def outline(self, path: str, text: str) -> Outline:
        root = self.parse(text.encode())
        elements: list[Element] = []
        skeleton: set[int] = set()
        scopes: list[_Scope] = []
        for match in self._outline_matches(root):
            while scopes and scopes[-1].end_byte <= match.node.start_byte:
                scopes.pop()
            is_local = any(scope.element.kind == "function" for scope in scopes)
            scope_name = scopes[-1].element.name if scopes else ""
            if match.kind == "class" or match.kind == "function":
                element = self._element_of(path, scope_name, match.kind, match)
                elements.append(element)
                scopes.append(_Scope(element, match.node.end_byte))
                if not is_local:
                    skeleton.update(range(element.start, element.header[1] + 1))
            elif not is_local:
                first, last = _first_and_last_line(match.node)
                skeleton.update(range(first, last + 1)[:VALUE_LINES])
                if match.kind == "variable":
                    elements.append(self._element_of(path, scope_name, match.kind, match))
        outline = Outline(tuple(elements), frozenset(skeleton)) if elements else super().outline(path, text)
        return replace(outline, parses=not root.has_error)

    def _outline_matches(self, root: Node) -> list[_OutlineMatch]:
        """Returns the matches in the file's order, outermost first. If two patterns match one name, the first wins."""
        matches = QueryCursor(self._outline_query).matches(root)  # Each is a pattern's index and its captures.
        by_position = {}
        # The earlier patterns are taken last, so that they overwrite the later ones.
        for _, captures in sorted(matches, key=lambda match: -match[0]):
            kind = next(kind for kind in _MATCH_KINDS if kind in captures)
            node = captures[kind][0]
            name_node = captures["name"][0] if "name" in captures else node
            by_position[name_node.start_byte] = _OutlineMatch(kind, node, captures)
        return sorted(by_position.values(), key=lambda match: (match.node.start_byte, -match.node.end_byte))

    def _element_of(self, path: str, scope_name: str, kind: _ElementKind, match: _OutlineMatch) -> Element:
        outermost = match.node
        while outermost.parent and outermost.parent.type in self.wrappers:
            outermost = outermost.parent
        start, end = _first_and_last_line(outermost)

        captures = match.captures
        name_nodes = captures.get("owner", []) + captures["name"]
        name_parts = [scope_name, *map(self.name_of, name_nodes)]
        name = ".".join(part for part in name_parts if part)

        name_line = _first_line(captures["name"][0])
        body_line = _first_line(captures["body"][0]) if "body" in captures else name_line
        header = (name_line, max(name_line, body_line))
        return Element(path=path, start=start, end=end, name=name, kind=kind, header=header)

    def name_of(self, node: Node) -> str:
        """Returns the part of an element's dotted name that a @name or an @owner stands for."""
        return text_of(node)

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        """Returns the syntax error that an edit introduced, or None.

        Macros and new syntax can defeat a grammar. If the file did not parse before, only its brackets are checked.
        """
        old_root = self.parse(before)
        new_root = self.parse(after)
        if not new_root.has_error:
            return None
        if old_root.has_error:
            unclosed = _unclosed_brackets(new_root)
            if any(unclosed) and unclosed != _unclosed_brackets(old_root):
                return "unbalanced brackets"
            return None
        fault = next((node for node, _ in _walk(new_root) if node.is_error or node.is_missing), new_root)
        line = b"".join(after.split(b"\n")[_first_line(fault) - 1 : _first_line(fault)])
        if self.beyond_grammar and self.beyond_grammar.search(line) and not any(_unclosed_brackets(new_root)):
            return None
        problem = f"missing {fault.type}" if fault.is_missing else "invalid syntax"
        return f"{problem} (line {_first_line(fault)})"

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        """Lists the syntax tree's nodes in prefix order, each with its depth, so that equal lists mean equal trees."""
        tokens = []
        for node, depth in _walk(self.parse(data), leaf_types=("string", "comment")):
            if self.is_significant(node, docstrings):
                tokens.append(b"%d %s" % (depth, self.token_of(node)))
        return b"\0".join(tokens)

    def is_significant(self, node: Node, docstrings: bool) -> bool:
        """Tells whether `normalise` keeps a node. It drops trailing commas, and comments that are not directives."""
        if node.type.endswith("comment"):
            return (node.text or b"").startswith(self.directives)
        if node.type == "," and node.next_sibling:
            return node.next_sibling.type not in _BRACKETS.values()
        return True

    def token_of(self, node: Node) -> bytes:
        """Returns what `normalise` writes for a node: the text of a leaf, a string or a comment, or else its type."""
        if node.child_count == 0 or "string" in node.type or "comment" in node.type:
            return node.text or b""
        return node.type.encode()

    def imports(self, data: bytes) -> Iterable[str]:
        return [text_of(node).strip("\"'`") for node in self.imported_nodes(data)]

    def imported_nodes(self, data: bytes) -> list[Node]:
        """Returns the nodes that the import query captures."""
        return QueryCursor(self._import_query).captures(self.parse(data)).get("import", [])

    def parse(self, data: bytes) -> Node:
        """Returns the root of the file's syntax tree."""
        return Parser(self._grammar).parse(data).root_node

    @cached_property
    def _grammar(self) -> tree_sitter.Language:
        module, _, function = self.grammar.partition(".")
        return tree_sitter.Language(getattr(import_module(module), function)())

    @cached_property
    def _outline_query(self) -> Query:
        return Query(self._grammar, self.outline_query)

    @cached_property
    def _import_query(self) -> Query:
        return Query(self._grammar, self.import_query)


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _first_line(node: Node) -> int:
    return node.start_point.row + 1


def _first_and_last_line(node: Node) -> tuple[int, int]:
    first = _first_line(node)
    last = node.end_point.row + 1
    # A node that includes its line break, as `#define` does, ends in column 0 of a line that is not its own.
    if node.end_point.column == 0:
        last -= 1
    return first, max(first, last)


def _walk(root: Node, leaf_types: tuple[str, ...] = ()) -> Iterator[tuple[Node, int]]:
    """Yields each node and its depth, in prefix order. It does not enter a node whose type contains a leaf type."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if not any(leaf_type in node.type for leaf_type in leaf_types):
            pending += [(child, depth + 1) for child in reversed(node.children)]


def _unclosed_brackets(root: Node) -> list[int]:
    """Returns, for each kind of bracket, how many more are opened than closed outside strings."""
    types = [node.type for node, _ in _walk(root, leaf_types=("string",)) if not node.is_missing]
    return [types.count(opening) - types.count(closing) for opening, closing in _BRACKETS.items()]
