"""This module rewrites the f-strings of Python 3.12 and the t-strings of 3.14 as code that Python 3.11 can read."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from core.repo.languages.python_features import NESTED_F_STRING, T_STRING, Feature

_PREFIX = re.compile(rb"[A-Za-z]*")
_FIELD_TYPES = ("interpolation", "format_expression")


class Rewrite(NamedTuple):
    """A Rewrite replaces the bytes from `start` to `end`, which belong to one feature of the language."""

    start: int
    end: int
    replacement: bytes
    feature: Feature


def string_rewrites(root: Node, code: bytes) -> Iterator[Rewrite]:
    """Yields rewrites that turn each such string into a set of its expressions: `t"{a} {b}"` becomes `{(a),(b),}`.

    A string that no version of Python accepts is left as it is, so that it remains a syntax error.
    """
    for literal in _literals(root):
        parts = [node for node in literal.children if node.type == "string"] or [literal]
        prefixes = [_prefix(part, code).lower() for part in parts]
        if all(b"t" in prefix for prefix in prefixes):
            feature = T_STRING
        elif any(b"t" in prefix for prefix in prefixes):
            continue  # A t-string cannot be joined to another kind of string.
        elif any(b"f" in prefix for prefix in prefixes) and not _is_expression(literal.text or b""):
            feature = NESTED_F_STRING
        else:
            continue
        if _is_expression(b" ".join(_with_empty_fields(part, code) for part in parts)):
            yield from _as_set(literal, parts, code, feature)


def _literals(root: Node) -> Iterator[Node]:
    """Yields each string, also those inside others. Adjacent strings, which Python joins, are yielded as one."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "concatenated_string":
            pending += [child for part in node.children for child in part.children]
        else:
            pending += node.children
        if node.type in ("string", "concatenated_string") and not node.has_error:
            yield node


def _prefix(string: Node, code: bytes) -> bytes:
    match = _PREFIX.match(code, string.start_byte)
    return match[0] if match else b""


def _is_expression(code: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(f"({code.decode(errors='replace')})")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _with_empty_fields(string: Node, code: bytes) -> bytes:
    """Returns a string as an f-string without its expressions: `f"a {0!r}"` for `t"a {b!r:>{width}}"`."""
    prefix = _prefix(string, code)
    pieces = [prefix.lower().replace(b"t", b"f")]
    position = string.start_byte + len(prefix)
    for field in string.children:
        if field.type in _FIELD_TYPES:
            conversion = b"".join(child.text or b"" for child in field.children if child.type == "type_conversion")
            pieces += [code[position : field.start_byte], b"{0", conversion, b"}"]
            position = field.end_byte
    return b"".join([*pieces, code[position : string.end_byte]])


def _as_set(literal: Node, parts: list[Node], code: bytes, feature: Feature) -> Iterator[Rewrite]:
    """Yields a rewrite for the text before, between and after the expressions. Each keeps its line breaks."""
    position = literal.start_byte
    opening = b"{"
    for part in parts:
        for expression in _expressions(part):
            line_breaks = b"\n" * code.count(b"\n", position, expression.start_byte)
            yield Rewrite(position, expression.start_byte, opening + line_breaks + b"(", feature)
            position = expression.end_byte
            opening = b"),"
    line_breaks = b"\n" * code.count(b"\n", position, literal.end_byte)
    yield Rewrite(position, literal.end_byte, opening + line_breaks + b"}", feature)


def _expressions(parent: Node) -> Iterator[Node]:
    """Yields the expressions in a string's braces, with those in a format such as `:>{width}`."""
    for child in parent.children:
        if child.type in _FIELD_TYPES and (expression := child.child_by_field_name("expression")):
            yield expression
        if child.type in (*_FIELD_TYPES, "format_specifier"):
            yield from _expressions(child)
