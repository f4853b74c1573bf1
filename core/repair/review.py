"""What can be said against a patch without running it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from core.repair.invented import invented_names
from core.repo.diffs import read_diff
from core.repo.graph import belongs_to_tests
from core.repo.languages.python import parse
from core.repo.snapshot import Snapshot
from core.wording import some

_COMPILED = (".c", ".cc", ".cpp", ".h", ".pxd", ".pyx", ".rs")


@dataclass(frozen=True)
class Review:
    undefined: tuple[str, ...]
    """Names that neither the file nor Python defines."""
    warnings: tuple[str, ...]
    statements: dict[str, tuple[int, ...]]
    """The first line of each statement that the patch adds or changes, by file."""


@lru_cache(maxsize=512)
def review(snapshot: Snapshot, patched: Snapshot) -> Review:
    files = read_diff(snapshot.diff(patched))
    tests = [file.path for file in files if belongs_to_tests(snapshot, file.path)]
    undefined, said, statements = list[str](), [f"It edits the tests: {some(tests)}."] if tests else [], {}
    for file in (file for file in files if file.path.endswith(".py") and not file.deleted and file.path not in tests):
        new, old = patched.read(file.path) or b"", snapshot.read(file.path) or b""
        if (tree := parse(new)) is None:
            continue
        added = {line.new for hunk in file.hunks for line in hunk if line.sign == "+" and line.new}
        nodes = [
            node
            for node in ast.walk(tree)
            if getattr(node, "lineno", 0) in added or getattr(node, "end_lineno", 0) in added
        ]
        undefined += sorted(undefined_names(new) - undefined_names(old))
        said += _swallowed_exceptions(nodes, added)
        said += invented_names(snapshot, file.path, tree, nodes, added)
        statements[file.path] = _statements(tree, added)
    compiled = [file.path for file in files if file.path.endswith(_COMPILED)]
    if compiled and any(path in snapshot.entries for path in ("setup.py", "pyproject.toml")):
        said.append(f"Unless the test command compiles it, the tests miss its change to {some(compiled)}.")
    named = [f"It uses “{name}”, which is not defined." for name in undefined]
    return Review(tuple(undefined), tuple(dict.fromkeys([*named, *said])), statements)


@lru_cache(maxsize=16)
def undefined_names(data: bytes) -> frozenset[str]:
    from pyflakes.checker import Checker
    from pyflakes.messages import UndefinedName

    tree = parse(data) or ast.Module([], [])
    for node in ast.walk(tree):  # Annotations need not be evaluated.
        for field in ("annotation", "returns"):
            if getattr(node, field, None) is not None:
                setattr(node, field, ast.copy_location(ast.Constant(None), getattr(node, field)))
    return frozenset(
        str(message.message_args[0])
        for message in Checker(tree, "__init__.py").messages
        if isinstance(message, UndefinedName)
    )


def _swallowed_exceptions(nodes: list[ast.AST], added: set[int]) -> Iterator[str]:
    for handler in (node for node in nodes if isinstance(node, ast.ExceptHandler) and node.lineno in added):
        caught = ast.unparse(handler.type) if handler.type else "every exception"
        broad = handler.type is None or re.search(r"\b(Base)?Exception\b", caught)
        silent = all(isinstance(statement, ast.Pass | ast.Continue) for statement in handler.body)
        if (broad or silent) and not any(isinstance(node, ast.Raise) for node in ast.walk(handler)):
            yield f"It swallows {caught} at line {handler.lineno}."
    for call in (node for node in nodes if isinstance(node, ast.Call) and node.lineno in added):
        if ast.unparse(call.func).rpartition(".")[2] == "suppress":
            yield f"It swallows {', '.join(map(ast.unparse, call.args))} at line {call.lineno}."


def _statements(tree: ast.Module, added: set[int]) -> tuple[int, ...]:
    """For each added line of code, the innermost statement that holds it. A docstring never runs."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    with_code = {
        line for node in ast.walk(tree) for line in (getattr(node, "lineno", 0), getattr(node, "end_lineno", 0))
    }
    firsts = set()
    for line in added & with_code:
        holding = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
        inner = max(holding, key=lambda node: (node.lineno, node.col_offset), default=None)
        if inner and not (isinstance(inner, ast.Expr) and isinstance(inner.value, ast.Constant)):
            firsts.add(inner.lineno)
    return tuple(sorted(firsts))
