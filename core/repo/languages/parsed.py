"""A language that tree-sitter parses. Its file supplies the grammar and two queries; the rest follows from those."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Literal, cast

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from core.repo.languages.text import Language
from core.repo.outline import Element, Outline

VALUE_LINES = 3
"""How much of a long assignment or comment a skeleton shows."""

_Kind = Literal["class", "function", "variable"]
_Match = dict[str, list[Node]]
_PAIRS = {"(": ")", "[": "]", "{": "}"}


class Parsed(Language):
    grammar: str
    """As `module.function`."""
    outline_query: str
    """Captures a @class, @function or @variable with its @name, and perhaps its @owner and @body; or a @comment."""
    import_query = ""
    """Captures each @import."""
    wrappers: tuple[str, ...] = ()
    """Nodes that belong to the definition inside them, as its decorators do."""
    directives: tuple[bytes, ...] = ()
    """How the comments start that change what the program means."""

    def outline(self, path: str, text: str) -> Outline:
        root = self.parse(text.encode())
        elements: list[Element] = []
        skeleton: set[int] = set()
        scopes: list[tuple[Node, Element]] = []
        for kind, node, match in self._parts(root):
            while scopes and scopes[-1][0].end_byte <= node.start_byte:
                scopes.pop()
            local = any(scope.kind == "function" for _, scope in scopes)
            if kind in ("class", "function"):
                element = self._element(path, scopes[-1][1].name if scopes else "", cast(_Kind, kind), node, match)
                scopes.append((node, element))
                elements.append(element)
                skeleton.update(() if local else range(element.start, element.header[1] + 1))
            elif not local:
                first, last = _lines(node)
                skeleton.update(range(first, min(last, first + VALUE_LINES - 1) + 1))
                if kind == "variable":
                    elements.append(self._element(path, scopes[-1][1].name if scopes else "", "variable", node, match))
        outline = Outline(tuple(elements), frozenset(skeleton)) if elements else super().outline(path, text)
        return replace(outline, parses=not root.has_error)

    def _parts(self, root: Node) -> list[tuple[str, Node, _Match]]:
        """In the file's order. Where two patterns find one name, the earlier pattern counts."""
        parts = {}
        for _, match in sorted(QueryCursor(self._outline_query).matches(root), key=lambda found: -found[0]):
            kind = next(kind for kind in ("class", "function", "variable", "comment") if kind in match)
            parts[match.get("name", match[kind])[0].start_byte] = kind, match[kind][0], match
        return sorted(parts.values(), key=lambda part: (part[1].start_byte, -part[1].end_byte))

    def _element(self, path: str, scope: str, kind: _Kind, node: Node, match: _Match) -> Element:
        whole = node
        while whole.parent and whole.parent.type in self.wrappers:
            whole = whole.parent
        start, end = _lines(whole)
        named = match["name"][0].start_point.row + 1
        name = ".".join(filter(None, [scope, *(text_of(part) for part in [*match.get("owner", ()), *match["name"]])]))
        body = match["body"][0].start_point.row + 1 if "body" in match else named
        return Element(path=path, start=start, end=end, name=name, kind=kind, header=(named, max(named, body)))

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        """Macros and new syntax defeat a grammar. In a file that has them, only the brackets are checked."""
        old, new = self.parse(before), self.parse(after)
        if not new.has_error:
            return None
        if old.has_error:
            return "unbalanced brackets" if _balance(new) not in (_balance(old), [0, 0, 0]) else None
        fault = next((node for node, _ in _walk(new) if node.is_error or node.is_missing), new)
        return f"{f'missing {fault.type}' if fault.is_missing else 'invalid syntax'} (line {fault.start_point.row + 1})"

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        """The tree in prefix order, with each node's depth, so that equal tokens mean an equal tree."""
        tokens = []
        for node, depth in _walk(self.parse(data), whole=("string", "comment")):
            if self.matters(node, docstrings):
                tokens.append(b"%d %s" % (depth, self.spelling(node)))
        return b"\0".join(tokens)

    def matters(self, node: Node, docstrings: bool) -> bool:
        if node.type.endswith("comment"):
            return (node.text or b"").startswith(self.directives)
        return not (node.type == "," and node.next_sibling and node.next_sibling.type in _PAIRS.values())

    def spelling(self, node: Node) -> bytes:
        whole = node.child_count == 0 or "string" in node.type or "comment" in node.type
        return node.text or b"" if whole else node.type.encode()

    def imports(self, data: bytes) -> Iterable[str]:
        return [text_of(node).strip("\"'`") for node in self.imported_nodes(data)]

    def imported_nodes(self, data: bytes) -> list[Node]:
        return QueryCursor(self._import_query).captures(self.parse(data)).get("import", [])

    def parse(self, data: bytes) -> Node:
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


def _lines(node: Node) -> tuple[int, int]:
    """A node that takes its line break along, as `#define` does, does not reach the next line."""
    return node.start_point.row + 1, max(node.start_point.row + 1, node.end_point.row + bool(node.end_point.column))


def _walk(root: Node, whole: tuple[str, ...] = ()) -> Iterator[tuple[Node, int]]:
    """Each node and its depth, but not the parts of those whose type has one of the words in `whole`."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if not any(word in node.type for word in whole):
            pending += [(child, depth + 1) for child in reversed(node.children)]


def _balance(root: Node) -> list[int]:
    written = [node.type for node, _ in _walk(root, whole=("string",)) if not node.is_missing]
    return [written.count(opening) - written.count(closing) for opening, closing in _PAIRS.items()]
