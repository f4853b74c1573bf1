"""This module finds the branches of a Python file that a test must take to reach a patch's changes.

A branch is named by its mark, the `line.column` of its first statement. The probe plants those marks.
"""

import ast
import re
import warnings
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_KEEPS_RESULTS = re.compile("cache|memo|lazy|Global|Nonlocal", re.I)
"""This finds, in an `ast.dump`, a sign that results outlive a call: `@lru_cache`, say, or a `global` statement."""
_NO_MARK = ""
"""This stands in for the mark of a change when it is not known which tests reach that change."""


@dataclass(frozen=True)
class _Statement:
    """A _Statement holds a statement's code apart from its nested blocks. Its position does not affect equality."""

    mark: str = field(compare=False)
    own_code: str
    blocks: "list[list[_Statement]]"


def changed_branches(old: bytes, new: bytes, marks: Container[str]) -> list[str] | None:
    """Returns the last of the `marks` that a test passes on its way to each change.

    Returns None if the marks do not show which tests are affected, as when code that runs on import differs, or when
    a file's syntax is newer than this interpreter's.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            old_tree = ast.parse(old)
            new_tree = ast.parse(new)
        old_words = set(re.findall(r"\w+", old.decode(errors="replace")))
        new_tree.body = [node for node in new_tree.body if not _only_adds_a_name(node, old_words)]
        function_pairs = list(zip(_outermost_functions(old_tree), _outermost_functions(new_tree), strict=True))
        branches = []
        for old_function, new_function in function_pairs:
            branches += _changed_branches_of_function(old_function, new_function, marks)
        if not branches or _NO_MARK in branches:
            return None
        # The loop has removed the functions' bodies, so what is left of the trees is what runs on import.
        if ast.dump(old_tree) != ast.dump(new_tree):
            return None
    except (SyntaxError, ValueError, RecursionError):  # `zip` raises ValueError if a function was added or removed.
        return None
    return branches


def _changed_branches_of_function(old: _Function, new: _Function, marks: Container[str]) -> list[str]:
    """Returns the marks that lead to a function's changes, and removes the body from both versions of it."""
    # A kept result is computed for one test, but later tests use it without passing any mark.
    is_cached = any(_KEEPS_RESULTS.search(ast.dump(decorator)) for decorator in old.decorator_list)
    affects_every_call = bool(_KEEPS_RESULTS.search(ast.dump(old))) or _scope_differs(old, new)
    old_body = _remove_block(old, "body")
    new_body = _remove_block(new, "body")
    if old_body == new_body:
        return []
    if is_cached or not old_body:
        return [_NO_MARK]
    if affects_every_call:
        entry_mark = old_body[0].mark
        return [entry_mark if entry_mark in marks else _NO_MARK]
    return list(_changed_branches_of_block(old_body, new_body, _NO_MARK, marks))


def _changed_branches_of_block(
    old: list[_Statement], new: list[_Statement], last_mark: str, marks: Container[str]
) -> Iterator[str]:
    """Yields the marks that lead to a block's changes. `last_mark` is the last one before the block."""
    for old_statement, new_statement in zip(old, new, strict=False):
        if old_statement.mark in marks:
            last_mark = old_statement.mark
        if old_statement.own_code != new_statement.own_code:
            yield last_mark
            return  # A test reaches the rest of the block only through this statement.
        for old_block, new_block in zip(old_statement.blocks, new_statement.blocks, strict=True):
            yield from _changed_branches_of_block(old_block, new_block, last_mark, marks)
    if len(old) != len(new):
        yield last_mark


def _remove_block(node: ast.AST, block_name: str) -> list[_Statement]:
    """Removes the statements from one of a node's blocks, and returns them.

    A docstring stays, because doctests and introspection read it without calling the function.
    """
    block: list[ast.stmt] = getattr(node, block_name)
    has_docstring = isinstance(node, _Function | ast.ClassDef) and ast.get_docstring(node, clean=False) is not None
    first_removed = 1 if has_docstring else 0
    setattr(node, block_name, block[:first_removed])
    statements = []
    for statement in block[first_removed:]:
        clauses = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
        inner_blocks = [
            _remove_block(clause, name)
            for clause in clauses
            for name in ("body", "orelse", "finalbody")
            if hasattr(clause, name)
        ]
        statements.append(_Statement(f"{statement.lineno}.{statement.col_offset}", ast.dump(statement), inner_blocks))
    return statements


def _scope_differs(old: _Function, new: _Function) -> bool:
    """Returns whether a change acts without being run: a `yield` makes a generator, an assignment a local name."""
    if _declarations(old) != _declarations(new):
        return True
    names_used = {node.id for node in ast.walk(old) if isinstance(node, ast.Name)}
    names_bound_in_only_one = _bound_names(old) ^ _bound_names(new)
    return not names_used.isdisjoint(names_bound_in_only_one)


def _declarations(function: _Function) -> list[list[str]]:
    """Returns the names of each `global` and `nonlocal` statement, and `["yield"]` for each `yield`."""
    declarations = []
    for node in ast.walk(function):
        if isinstance(node, ast.Global | ast.Nonlocal):
            declarations.append(node.names)
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            declarations.append(["yield"])
    return declarations


def _bound_names(function: _Function) -> set[str]:
    """Returns the names that a function assigns, deletes, imports, defines, captures or catches an exception as."""
    names = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.MatchMapping) and node.rest:
            names.add(node.rest)
        else:
            name = getattr(node, "asname", None) or getattr(node, "name", None)
            if isinstance(name, str):  # The name of a `type` statement is a node, which the walk reaches too.
                names.add(name.partition(".")[0])  # `import os.path` binds `os`.
    return names


def _only_adds_a_name(node: ast.stmt, old_words: set[str]) -> bool:
    """Returns whether a statement is an import or a plain function whose name the old file never mentions."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = [alias.asname or alias.name.partition(".")[0] for alias in node.names]
        is_future_import = getattr(node, "module", "") == "__future__"
        return old_words.isdisjoint(names) and "*" not in names and not is_future_import
    if isinstance(node, _Function):
        is_special = node.name.startswith("__")  # Python itself calls a module's `__getattr__`.
        return node.name not in old_words and not node.decorator_list and not is_special
    return False


def _outermost_functions(node: ast.AST) -> Iterator[_Function]:
    """Yields the functions and methods that are not nested in another function."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function):
            yield child
        else:
            yield from _outermost_functions(child)
