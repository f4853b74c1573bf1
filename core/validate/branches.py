"""The branches of a Python file through which a test must go to meet a patch's changes."""

import ast
import re
import warnings
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_DECLARES = ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal
_KEEPS_RESULTS = re.compile("cache|memo|lazy|Global|Nonlocal", re.I)


@dataclass(frozen=True)
class _Statement:
    mark: str = field(compare=False)
    own_code: str
    blocks: "list[list[_Statement]]"


def changed_branches(old: bytes, new: bytes, marks: Container[str]) -> list[str] | None:
    """Those of the marks, each `line.column`, that lie before the changes. None if what runs on import differs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            before, after = ast.parse(old), ast.parse(new)
        known = set(re.findall(r"\w+", old.decode(errors="replace")))
        after.body = [node for node in after.body if not _only_adds_a_name(node, known)]
        pairs = zip(_outermost(before), _outermost(after), strict=True)
        branches = [branch for was, now in list(pairs) for branch in _in_function(was, now, marks)]
        sure = branches and all(branches) and ast.dump(before) == ast.dump(after)
    except (SyntaxError, ValueError, RecursionError):
        return None
    return branches if sure else None


def _in_function(was: _Function, now: _Function, marks: Container[str]) -> list[str]:
    """Takes the bodies out of both. An empty mark stands for doubt."""
    # A result that is kept is computed for one test, but answers the later ones too.
    cached = any(_KEEPS_RESULTS.search(ast.dump(each)) for each in was.decorator_list)
    as_a_whole = _KEEPS_RESULTS.search(ast.dump(was)) or _scope_differs(was, now)
    old, new = _take(was, "body"), _take(now, "body")
    if old == new:
        return []
    if cached or not old:
        return [""]
    return [old[0].mark if old[0].mark in marks else ""] if as_a_whole else list(_in_block(old, new, "", marks))


def _in_block(old: list[_Statement], new: list[_Statement], mark: str, marks: Container[str]) -> Iterator[str]:
    """`mark` is the last one passed. What follows a changed statement is reached only by way of it."""
    for was, now in zip(old, new, strict=False):
        mark = was.mark if was.mark in marks else mark
        if was.own_code != now.own_code:
            yield mark
            return
        for inner, changed in zip(was.blocks, now.blocks, strict=True):
            yield from _in_block(inner, changed, mark, marks)
    if len(old) != len(new):
        yield mark


def _take(node: ast.AST, name: str) -> list[_Statement]:
    """Empties a block but for its docstring, which doctests and introspection read without a call."""
    block: list[ast.stmt] = getattr(node, name)
    kept = int(isinstance(node, _Function | ast.ClassDef) and ast.get_docstring(node, clean=False) is not None)
    setattr(node, name, block[:kept])
    statements = []
    for each in block[kept:]:
        parts = [each, *getattr(each, "handlers", ()), *getattr(each, "cases", ())]
        blocks = [_take(part, key) for part in parts for key in ("body", "orelse", "finalbody") if hasattr(part, key)]
        statements.append(_Statement(f"{each.lineno}.{each.col_offset}", ast.dump(each), blocks))
    return statements


def _scope_differs(was: _Function, now: _Function) -> bool:
    """Some changes act without running: a `yield` makes a generator, and an assignment makes a name local."""

    def scope(function: _Function) -> tuple[set[str], list[object]]:
        nodes = list(ast.walk(function))
        named = {getattr(node, "asname", None) or getattr(node, "name", None) or "" for node in nodes}
        stored = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        declared = [getattr(node, "names", "yield") for node in nodes if isinstance(node, _DECLARES)]
        return stored | {name.partition(".")[0] for name in named}, [*declared]

    (bound, declared), (now_bound, now_declared) = scope(was), scope(now)
    used = {node.id for node in ast.walk(was) if isinstance(node, ast.Name)}
    return declared != now_declared or not used.isdisjoint(bound ^ now_bound)


def _only_adds_a_name(node: ast.stmt, known: set[str]) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = [alias.asname or alias.name.partition(".")[0] for alias in node.names]
        return known.isdisjoint(names) and "*" not in names and getattr(node, "module", "") != "__future__"
    return isinstance(node, _Function) and not node.decorator_list and node.name not in known and node.name[:2] != "__"


def _outermost(node: ast.AST) -> Iterator[_Function]:
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, _Function) else _outermost(child)
