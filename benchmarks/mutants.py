"""A mutant is a snapshot with one small wrong edit. The benchmarks use mutants as faults, and as extra candidates."""

import ast
import random
from collections.abc import Iterator, Sequence

from core.repo.snapshot import Snapshot


def mutants(snapshot: Snapshot, paths: Sequence[str], seed: int = 0) -> Iterator[Snapshot]:
    """Yields mutants in a seeded random order. Each changes one expression in a function of these files."""
    sites = []
    for path in paths:
        for node in _nodes_in_functions(snapshot.source(path).data):
            sites += [(path, expression, template) for expression, template in _mutations(node)]
    random.Random(seed).shuffle(sites)
    for path, expression, template in sites:
        if expression.lineno != expression.end_lineno:
            continue
        lines = list(snapshot.source(path).raw_lines)
        line = lines[expression.lineno - 1]
        start, end = expression.col_offset, expression.end_col_offset
        lines[expression.lineno - 1] = line[:start] + template % line[start:end] + line[end:]
        yield snapshot.with_files({path: b"".join(lines)})


def _nodes_in_functions(source: bytes) -> Iterator[ast.AST]:
    for function in ast.walk(ast.parse(source)):
        if isinstance(function, ast.FunctionDef):
            for statement in function.body:
                yield from ast.walk(statement)


def _mutations(node: ast.AST) -> Iterator[tuple[ast.expr, bytes]]:
    """Yields the node's expression that can be mutated, and a template in which %s stands for its present text."""
    if isinstance(node, ast.If | ast.IfExp):
        yield node.test, b"not (%s)"
    elif isinstance(node, ast.Return) and node.value:
        yield node.value, b"(%s, None)[1]"
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield node, b"(%s + 1)"
