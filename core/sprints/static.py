"""The static checks find those faults in changed code that need neither a model nor a run."""

import ast
import sys
from collections.abc import Iterator

from core.repair.undefined import undefined_names
from core.repo.languages import is_code
from core.repo.languages.python import parse
from core.repo.languages.python_imports import PythonModules
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_EMPTY_ON_PURPOSE = ("Protocol", "abstract", "overload")
"""A definition may be empty if one of these words is in its decorators or its base classes."""
_MAY_DEFINE_ANY_NAME = ("*", "__getattr__", "globals")
"""A module that uses one of these may define names that its source does not show."""


def basic_faults(before: Snapshot, after: Snapshot) -> list[str]:
    """Returns the faults that are new in `after`. Tests, and languages other than Python, get only a syntax check."""
    changed_code = [path for path in before.changed(after) if path in after.files and is_code(path)]
    faults = []
    for source in after.sources(changed_code):
        path = source.path
        old_data = before.read(path) or b""
        if error := source.language.new_syntax_error(old_data, source.data):
            faults.append(f"{path}: syntax error: {error}")
        elif path.endswith(".py") and not is_test(path):
            old_faults = set(_python_faults(before, path, old_data))
            new_faults = [fault for fault in _python_faults(after, path, source.data) if fault not in old_faults]
            faults += [f"{path}: {fault}" for fault in new_faults]
    return list(dict.fromkeys(faults))


def _python_faults(snapshot: Snapshot, path: str, data: bytes) -> Iterator[str]:
    tree = parse(data)
    if tree is None:
        return
    for name in sorted(undefined_names(data)):
        yield f"{name} is used, but neither defined nor imported"
    yield from _broken_imports(snapshot, path, tree)
    yield from _unfinished_definitions(tree)


def _broken_imports(snapshot: Snapshot, path: str, tree: ast.Module) -> Iterator[str]:
    """Yields a fault for each name that is imported from one of the project's own modules, and is not there.

    Imports of libraries are not checked, since the tests show whether a library is installed.
    """
    modules = PythonModules(snapshot.files)
    for statement in tree.body:
        if not isinstance(statement, ast.ImportFrom):
            continue
        module = "." * statement.level + (statement.module or "")
        top_package = module.partition(".")[0]
        if top_package in sys.stdlib_module_names:
            continue
        # `resolve` takes "MODULE NAME" for `from MODULE import NAME`, and " NAME" for `import NAME`.
        is_own_module = statement.level > 0 or modules.resolve(path, f" {top_package}")
        if not is_own_module:
            continue
        for name in [alias.name for alias in statement.names if alias.name != "*"]:
            target = next(iter(modules.resolve(path, f"{module} {name}")), None)
            if target is None or not _may_provide(snapshot, target, name):
                yield f"it imports {name} from {module}, which has no such thing"


def _may_provide(snapshot: Snapshot, path: str, name: str) -> bool:
    """Returns whether a file is the module of that name or may define that name. In doubt, it returns True."""
    module_name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    if module_name == name:
        return True
    tree = parse(snapshot.source(path).data)
    if tree is None:
        return True
    # These attributes hold the name of an import, of a definition and of a variable.
    names = {
        getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "id", None)
        for node in ast.walk(tree)
    }
    return name in names or not names.isdisjoint(_MAY_DEFINE_ANY_NAME)


def _unfinished_definitions(parent: ast.Module | ast.ClassDef) -> Iterator[str]:
    """Yields a fault for each function with an empty body, and for each public definition without a docstring."""
    for node in parent.body:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        bases = node.bases if isinstance(node, ast.ClassDef) else []
        decorators_and_bases = " ".join(map(ast.unparse, [*node.decorator_list, *bases]))
        may_be_empty = any(word in decorators_and_bases for word in _EMPTY_ON_PURPOSE)
        is_empty_function = not isinstance(node, ast.ClassDef) and all(map(_does_nothing, node.body))
        needs_docstring = not node.name.startswith("_") and "overload" not in decorators_and_bases
        if is_empty_function and not may_be_empty:
            yield f"{node.name} has an empty body"
        elif needs_docstring and not ast.get_docstring(node):
            yield f"{node.name} has no docstring"
        if isinstance(node, ast.ClassDef) and not may_be_empty:
            yield from _unfinished_definitions(node)


def _does_nothing(statement: ast.stmt) -> bool:
    """Returns whether a statement is `pass`, `...`, a docstring or `raise NotImplementedError`."""
    if isinstance(statement, ast.Raise):
        return ast.unparse(statement).startswith("raise NotImplementedError")
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)
