"""This module finds the Python functions whose code a patch changes."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from core.repo.snapshot import Snapshot

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class UnpatchedFunction:
    """An UnpatchedFunction is a function or a method as it is without any patch."""

    path: str
    name: str
    """The name is dotted, as in `Class.method`."""
    parameters: tuple[str, ...]
    lines: range
    code: str

    @property
    def id(self) -> str:
        return f"{self.path}:{self.name}"


def changed_functions(unpatched: Snapshot, patched: Snapshot, paths: Iterable[str]) -> list[UnpatchedFunction]:
    """Returns the functions that exist before and after the patch, and differ in more than comments and docstrings."""
    changed = []
    for path in paths:
        new_functions = functions_in(patched, path)
        new_names = {function.name for function in new_functions}
        new_codes = {function.code for function in new_functions}
        changed += [old for old in functions_in(unpatched, path) if old.name in new_names and old.code not in new_codes]
    return changed


@lru_cache(maxsize=128)
def functions_in(snapshot: Snapshot, path: str) -> tuple[UnpatchedFunction, ...]:
    """Returns nothing for a file that is not Python, or whose syntax is newer than this interpreter's."""
    if not path.endswith(".py"):
        return ()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(snapshot.read(path) or b"")
        return tuple(_describe(path, name, node) for name, node in _named_functions(tree, ""))
    except (SyntaxError, ValueError, RecursionError):
        return ()


def _named_functions(node: ast.AST, prefix: str) -> Iterator[tuple[str, _Function]]:
    """A nested function counts as part of the one around it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            yield prefix + child.name, child
        elif isinstance(child, ast.ClassDef):
            yield from _named_functions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _named_functions(child, prefix)


def _describe(path: str, name: str, node: _Function) -> UnpatchedFunction:
    arguments = node.args
    in_order = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    body = node.body if ast.get_docstring(node, clean=False) is None else node.body[1:]
    return UnpatchedFunction(
        path=path,
        name=name,
        parameters=tuple(argument.arg for argument in in_order if argument),
        lines=range(node.lineno, (node.end_lineno or node.lineno) + 1),
        code="\n".join([name, *(ast.dump(part) for part in [arguments, *body])]),
    )
