"""Small wrong edits, to top up a set of recorded candidates."""

import ast
import random
from collections.abc import Iterator, Sequence

from core.repo.snapshot import Snapshot


def mutants(snapshot: Snapshot, paths: Sequence[str], seed: int = 0) -> Iterator[Snapshot]:
    """Each changes one expression in a function of these files, in a seeded random order."""
    sites = [
        (path, *site)
        for path in paths
        for function in ast.walk(ast.parse(snapshot.source(path).data))
        if isinstance(function, ast.FunctionDef)
        for statement in function.body
        for node in ast.walk(statement)
        for site in _changes(node)
    ]
    random.Random(seed).shuffle(sites)
    for path, node, template in sites:
        lines = list(snapshot.source(path).raw_lines)
        if node.lineno == node.end_lineno:
            line, start, end = lines[node.lineno - 1], node.col_offset, node.end_col_offset
            lines[node.lineno - 1] = line[:start] + template % line[start:end] + line[end:]
            yield snapshot.with_files({path: b"".join(lines)})


def _changes(node: ast.AST) -> Iterator[tuple[ast.expr, bytes]]:
    if isinstance(node, ast.If | ast.IfExp):
        yield node.test, b"not (%s)"
    elif isinstance(node, ast.Return) and node.value:
        yield node.value, b"(%s, None)[1]"
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield node, b"(%s + 1)"
