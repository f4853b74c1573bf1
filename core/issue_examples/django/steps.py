"""A ParsedStep is one statement of a script. The rules of this package turn one list of steps into another."""

import ast
import builtins
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from core.issue_examples.python_statements import source_statements
from core.issue_examples.python_syntax import parse

_PREDEFINED = frozenset((*dir(builtins), "__file__"))


@dataclass(frozen=True, eq=False)
class ParsedStep:
    """A ParsedStep holds a statement's code, what the issue says of it, and the names that it binds and reads."""

    code: str
    reported: str = ""
    expected: str = ""

    @cached_property
    def node(self) -> ast.stmt:
        """This tree is shared, so a rule that changes one must parse its own."""
        return parse(self.code).body[0]

    @cached_property
    def defined(self) -> frozenset[str]:
        symbols = self._scope.get_symbols()
        return frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported())

    @cached_property
    def used(self) -> frozenset[str]:
        """These are the global names that the statement reads, also within the functions that it defines."""
        return frozenset(_global_names(self._scope)) - _PREDEFINED

    @cached_property
    def _scope(self) -> symtable.SymbolTable:
        with warnings.catch_warnings(action="ignore"):
            return symtable.symtable(self.code, "example", "exec")

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    def rewritten(self, transformer: ast.NodeTransformer) -> "ParsedStep":
        """Returns the changed step. One that the transformer leaves alone keeps the reporter's layout."""
        code = ast.unparse(ast.fix_missing_locations(transformer.visit(parse(self.code))))
        return self if code == ast.unparse(self.node) else replace(self, code=code)


def _global_names(scope: symtable.SymbolTable) -> Iterator[str]:
    for symbol in scope.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or scope.get_type() == "module"):
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _global_names(inner)


def read_steps(script: str) -> list[ParsedStep]:
    return [ParsedStep(statement.code) for statement in source_statements(script)]


def defined_names(steps: Iterable[ParsedStep]) -> set[str]:
    return {name for step in steps for name in step.defined}


def undefined_names(steps: list[ParsedStep]) -> list[str]:
    return sorted({name for step in steps for name in step.used} - defined_names(steps))


def nodes_of(steps: Iterable[ParsedStep]) -> Iterator[ast.AST]:
    for step in steps:
        yield from ast.walk(step.node)


def last_name(node: ast.AST | None) -> str:
    """Returns `CharField` for `CharField`, `models.CharField` and `models.CharField()`, and else an empty string."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def assigned_name(node: ast.AST) -> str:
    """Returns `x` for `x = 1`, and an empty string for any other kind of statement."""
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        return node.targets[0].id
    return ""


def string_in(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_ellipsis(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def keyword_value(call: ast.Call, name: str) -> ast.expr | None:
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
