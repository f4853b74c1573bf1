"""The basic faults of changed code that need neither a model nor a run."""

import ast
import sys
from collections.abc import Iterator

from core.repair.review import undefined_names
from core.repo.languages import is_code
from core.repo.languages.python import parse
from core.repo.languages.python_imports import PythonModules
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def basic_faults(before: Snapshot, after: Snapshot) -> list[str]:
    """Only those that are new. For other languages than Python, only syntax errors."""
    faults = []
    for source in after.sources(path for path in before.changed(after) if path in after.files and is_code(path)):
        path, old = source.path, before.read(source.path) or b""
        if error := source.language.new_syntax_error(old, source.data):
            faults.append(f"{path}: syntax error: {error}")
        elif path.endswith(".py") and not is_test(path):
            known = set(_faults(before, path, old))
            faults += [f"{path}: {fault}" for fault in _faults(after, path, source.data) if fault not in known]
    return list(dict.fromkeys(faults))


def _faults(snapshot: Snapshot, path: str, data: bytes) -> Iterator[str]:
    if tree := parse(data):
        yield from (f"{name} is used, but neither defined nor imported" for name in sorted(undefined_names(data)))
        yield from _missing_imports(snapshot, path, tree)
        yield from _unfinished(tree)


def _missing_imports(snapshot: Snapshot, path: str, tree: ast.Module) -> Iterator[str]:
    """Of the project's own modules. Whether a library is installed, the tests will tell."""
    modules = PythonModules(snapshot.files)
    for node in (node for node in tree.body if isinstance(node, ast.ImportFrom)):
        base = "." * node.level + (node.module or "")
        top = base.partition(".")[0]
        if top in sys.stdlib_module_names or not (node.level or modules.resolve(path, f" {top}")):
            continue
        for name in (alias.name for alias in node.names if alias.name != "*"):
            found = next(iter(modules.resolve(path, f"{base} {name}")), None)
            stem = (found or "").removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
            if found is None or (stem != name and not _may_define(snapshot, found, name)):
                yield f"it imports {name} from {base}, which has no such thing"


def _may_define(snapshot: Snapshot, path: str, name: str) -> bool:
    if (tree := parse(snapshot.source(path).data)) is None:
        return True
    bound = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", None)
        for node in ast.walk(tree)
    }
    return not bound.isdisjoint([name, "*", "__getattr__", "globals"])


def _unfinished(holder: ast.Module | ast.ClassDef) -> Iterator[str]:
    """A protocol's methods, and abstract or overloaded ones, are empty on purpose."""
    for node in holder.body:
        if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            continue
        marks = " ".join(map(ast.unparse, [*node.decorator_list, *getattr(node, "bases", ())]))
        on_purpose = any(mark in marks for mark in ("Protocol", "abstract", "overload"))
        if isinstance(node, _FUNCTIONS) and not on_purpose and all(map(_does_nothing, node.body)):
            yield f"{node.name} has an empty body"
        elif not ast.get_docstring(node) and not node.name.startswith("_") and "overload" not in marks:
            yield f"{node.name} has no docstring"
        if isinstance(node, ast.ClassDef) and not on_purpose:
            yield from _unfinished(node)


def _does_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise):
        return ast.unparse(statement).startswith("raise NotImplementedError")
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )
