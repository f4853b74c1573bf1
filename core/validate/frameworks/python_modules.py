"""This module reads a Python project's layout, to tell from where and by what names its files are imported."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from core.repo.languages.python_imports import import_roots
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_SOURCE_FOLDERS = ("src", "lib", "python")
CHANGE_OF_FOLDER = r"(?:cd (?P<folder>\w[\w./-]*) && )?"
"""This part of a regular expression matches `cd backend && `, with which a single test command may start."""


def module_name(snapshot: Snapshot, path: str) -> str:
    """Returns a file's dotted name from its outermost package, such as `calc.ops` for `src/calc/ops.py`."""
    return _dotted_name(path, _folders_above_package(snapshot, path))


def source_roots(snapshot: Snapshot) -> list[str]:
    """Returns the folders from which the project's packages are imported. The repository's root is the empty string.

    Only folders with a conventional name count, because those of examples and fixtures would shadow real modules.
    """
    roots = []
    for root in import_roots(snapshot.entries):
        has_conventional_name = root.rpartition("/")[2] in _SOURCE_FOLDERS
        if has_conventional_name and not is_test(f"{root}/") and Path(root).is_relative_to(snapshot.subfolder):
            roots.append(root)
    return list(dict.fromkeys([*roots, snapshot.subfolder, ""]))


def module_names(snapshot: Snapshot, changed: Iterable[str]) -> Iterator[str]:
    """Yields the names under which changed files can be imported: from a source root, or from their package."""
    for path in changed:
        if not path.endswith(".py"):
            continue
        depths = {len(Path(root).parts) for root in source_roots(snapshot) if Path(path).is_relative_to(root)}
        package_depth = _folders_above_package(snapshot, path)
        is_in_package = package_depth < path.count("/")
        if is_in_package:
            depths.add(package_depth)
        for depth in depths:
            yield _dotted_name(path, depth)


def _folders_above_package(snapshot: Snapshot, path: str) -> int:
    """Returns how many folders lie above a file's outermost package, or above the file if it is in none."""
    folders = path.split("/")[:-1]
    while folders and "/".join([*folders, "__init__.py"]) in snapshot.entries:
        folders.pop()
    return len(folders)


def _dotted_name(path: str, folders_left_out: int) -> str:
    parts = path.removesuffix(".py").split("/")[folders_left_out:]
    return ".".join(parts).removesuffix(".__init__")
