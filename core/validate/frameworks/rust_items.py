"""This module reads a Rust file as a tree of items, and tells which of them are tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from tree_sitter import Node

from core.repo.languages.parsed import text_of
from core.repo.languages.rust import Rust

Span = tuple[int, int]
"""A Span holds the offsets of the first byte, and of the byte after the last."""

INNER_DOCS = "inner_docs"
"""This is the kind of the item that stands for the `//!` comments of a file or a module."""
TEST_ATTRIBUTE = re.compile(r"#\[\s*(\w+::)*(test|bench|rstest|test_case|quickcheck|proptest|\w+_test)\s*[\](]")
_ONLY_IN_TESTS = re.compile(r"#!?\[cfg\((?:all\((?:(?:[^()]|\([^()]*\))*,)?(?:doc)?test[,)]|(?:doc)?test\))")
"""This matches `#[cfg(test)]` and `#[cfg(all(unix,test))]`, once their spaces are removed."""
_NAME_OF_TESTS = re.compile(r"(\w+_)?tests?|tests?_\w+")
_DOC_COMMENT = re.compile(r"(///(?!/)|/\*\*(?![*/])|//!|/\*!)")
_DOC_ATTRIBUTE = re.compile(r"#!?\[(cfg_attr\([^\]]*,\s*)?doc\s*=")
_BODIES = ("declaration_list", "field_declaration_list", "enum_variant_list")
_LISTS_OF_ITEMS = ("source_file", "declaration_list")
_RUST = Rust()


@dataclass(frozen=True)
class Item:
    """An Item is a file, a module, a function, a field or their like. Its span takes in its attributes and docs."""

    kind: str
    name: str
    span: Span
    attributes: tuple[str, ...] = ()
    docs: tuple[Span, ...] = ()
    is_test_code: bool = False
    is_public: bool = False
    body: Span | None = None
    """This is where further items can stand: within the braces, and after any inner attributes."""
    children: tuple["Item", ...] = ()

    @property
    def is_test_function(self) -> bool:
        return self.kind == "function_item" and any(TEST_ATTRIBUTE.match(text) for text in self.attributes)

    @property
    def is_named_for_tests(self) -> bool:
        return self.kind == "mod_item" and not self.is_public and _NAME_OF_TESTS.fullmatch(self.name) is not None

    @property
    def holds_test_functions(self) -> bool:
        return any(child.is_test_function for child in self.children)

    def descendants(self, outer: tuple["Item", ...] = ()) -> Iterator[tuple[tuple["Item", ...], "Item"]]:
        """Yields each item within this one, with the items between the two."""
        for child in self.children:
            yield outer, child
            yield from child.descendants((*outer, child))


@lru_cache(maxsize=4096)
def read_items(data: bytes) -> Item:
    """Returns the item of a whole file. What the grammar cannot read is an item of the kind `ERROR`."""
    root = _RUST.parse(data)
    if root.is_error:
        return Item("source_file", "", (0, len(data)), children=(Item("ERROR", "", (0, len(data))),))
    children, start = _items_in(root, 0)
    return Item(
        kind="source_file",
        name="",
        span=(0, len(data)),
        is_test_code=_has_inner_test_attribute(root),
        body=(start, len(data)),
        children=children,
    )


def _items_in(container: Node, start: int) -> tuple[tuple[Item, ...], int]:
    """Returns the items in a file or a body, and the offset after its inner attributes and docs."""
    items: list[Item] = []
    inner_docs = []
    leading: list[Node] = []
    first_offset = start
    for node in container.named_children:
        is_comment = node.type.endswith("comment")
        if node.type == "inner_attribute_item" or (is_comment and text_of(node).startswith(("//!", "/*!"))):
            start = node.end_byte
            if _is_doc(node):
                inner_docs.append((node.start_byte, node.end_byte))
        elif node.type == "attribute_item" or (is_comment and _is_doc(node)):
            leading.append(node)
        elif node.type == "empty_statement" and items and items[-1].span[1] == node.start_byte:
            items[-1] = _extended(items[-1], node.end_byte)  # This semicolon ends a macro's call.
        elif not is_comment:
            items.append(_item_of(node, leading, may_be_test=container.type in _LISTS_OF_ITEMS))
            leading = []
    return (Item(INNER_DOCS, "", (first_offset, first_offset), docs=tuple(inner_docs)), *items), start


def _extended(item: Item, end: int) -> Item:
    return replace(item, span=(item.span[0], end))


def _item_of(node: Node, leading: list[Node], *, may_be_test: bool) -> Item:
    attributes = tuple(text_of(part) for part in leading if part.type == "attribute_item")
    children: tuple[Item, ...] = ()
    body = None
    braces = node.child_by_field_name("body")
    if braces and braces.type in _BODIES:
        children, start = _items_in(braces, braces.start_byte + 1)
        body = (start, braces.end_byte - 1)
    is_macro_call = node.type == "expression_statement"
    item = Item(
        kind="macro_invocation" if is_macro_call else node.type,
        name=_name_of(node),
        span=((leading[0] if leading else node).start_byte, node.end_byte),
        attributes=attributes,
        docs=tuple((part.start_byte, part.end_byte) for part in leading if _is_doc(part)),
        is_public=any(child.type == "visibility_modifier" for child in node.children),
        body=body,
        children=children,
    )
    is_only_in_tests = any(map(_is_only_in_tests, attributes)) or (braces and _has_inner_test_attribute(braces))
    is_module_of_tests = item.is_named_for_tests and item.holds_test_functions
    is_test_code = item.is_test_function or bool(is_only_in_tests) or is_module_of_tests
    return replace(item, is_test_code=may_be_test and is_test_code)


def _name_of(node: Node) -> str:
    """An `impl` is named by its type and trait, and an item without a name by its first line."""
    if node.type == "impl_item":
        return " as ".join(text_of(part) for part in map(node.child_by_field_name, ("type", "trait")) if part)
    name = node.child_by_field_name("name")
    return text_of(name).removeprefix("r#") if name else text_of(node).partition("\n")[0]


def _is_doc(node: Node) -> bool:
    text = text_of(node)
    return bool(_DOC_COMMENT.match(text) or _DOC_ATTRIBUTE.match(text))


def _is_only_in_tests(attribute: str) -> bool:
    return _ONLY_IN_TESTS.match("".join(attribute.split())) is not None


def _has_inner_test_attribute(container: Node) -> bool:
    attributes = [node for node in container.named_children if node.type == "inner_attribute_item"]
    return any(_is_only_in_tests(text_of(node)) for node in attributes)
