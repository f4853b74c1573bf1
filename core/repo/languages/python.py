"""This module outlines, checks and normalises Python files."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from tree_sitter import Node

from core.repo.languages.parsed import Parsed
from core.repo.languages.python_backport import backport
from core.repo.languages.python_features import Feature
from core.repo.languages.python_imports import PythonModules, scan_imports
from core.repo.languages.text import Resolver, Tree

_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
_HAS_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Python(Parsed):
    """Python's outlines come from tree-sitter, which also reads syntax that is newer than the running interpreter's.

    The syntax check and `normalise` use the interpreter, and fall back to tree-sitter where it cannot read a file.
    The syntax check accepts what any version up to 3.15 accepts. The tests show what the project's version makes of it.
    """

    grammar = "tree_sitter_python.language"
    # This matches `def total` and `class Cart` at any depth, and `RATE = ` or `RATE: ` at the top level.
    definition = re.compile(rb"\n(?:[ \t]*+(?:async )?(?:def|class) +(\w+)|(\w++) ?[=:] )")
    wrappers = ("decorated_definition",)
    outline_query = """
        (class_definition name: (_) @name ":" @body) @class
        (function_definition name: (_) @name ":" @body) @function
        (assignment left: [(identifier) @name (pattern_list (identifier) @name) (tuple_pattern (identifier) @name)])
            @variable
        (type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @variable
        [(comment) (assignment)] @comment
    """

    def encoding(self, data: bytes) -> str:
        try:
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
        except SyntaxError:
            return super().encoding(data)

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        error = self._error_in_every_version(after)
        if error is None or self._error_in_every_version(before) is None:
            return error
        # The compiler cannot read the file at all. It may be a template, or Python 2.
        return super().new_syntax_error(before, after)

    def _error_in_every_version(self, data: bytes) -> str | None:
        if _compile_error(data) is None:
            return None
        return _compile_error(backport(data, self.parse(data)).code)

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(data)
            if not docstrings:
                _remove_docstrings(tree)
            return ast.dump(tree).encode(errors="backslashreplace")
        except _PARSE_ERRORS:
            if self.parse(data).has_error:
                return data  # A faulty tree may lose the indentation, so two programs could look the same.
            return super().normalise(data, docstrings=docstrings)

    def is_significant(self, node: Node, docstrings: bool) -> bool:
        if node.type in ("comment", "line_continuation"):
            return False
        return docstrings or not _is_bare_string(node)

    def imports(self, data: bytes) -> Iterable[str]:
        return scan_imports(data)

    def resolver(self, tree: Tree) -> Resolver:
        return PythonModules(tree.files).resolve


@dataclass(frozen=True)
class Reading:
    """A Reading holds a syntax tree for static checks. Newer syntax is rewritten in it, on the same lines."""

    tree: ast.Module
    rewritten_features: frozenset[Feature] = frozenset()
    type_parameters: frozenset[str] = frozenset()
    """The code defines these names, though the tree does not show it."""


def read_any_version(code: bytes) -> Reading | None:
    """Parses code that may be written for a newer Python than this one. Returns None if it does not parse."""
    if tree := parse(code):
        return Reading(tree)
    rewritten = backport(code, Python().parse(code))
    if tree := parse(rewritten.code):
        return Reading(tree, rewritten.features, rewritten.type_parameters)
    return None


def parse(code: bytes | str) -> ast.Module | None:
    """Returns the code's syntax tree, or None if it does not parse. It hides the warnings that old code causes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except _PARSE_ERRORS:
        return None


def _remove_docstrings(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, _HAS_DOCSTRING) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]


def _is_bare_string(node: Node) -> bool:
    """Tells whether the node is a statement that consists of one string, as a docstring does, or is that string."""
    statement = node.parent if node.type == "string" and node.parent else node
    if statement.type != "expression_statement" or [child.type for child in statement.children] != ["string"]:
        return False
    runs_code = any(part.type == "interpolation" for part in statement.children[0].children)
    return not runs_code


def _compile_error(data: bytes) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "<candidate>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except _PARSE_ERRORS as error:
        return str(error) or "nested too deeply"
    return None
