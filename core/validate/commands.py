"""This module reads test commands and a project's layout, to run fewer tests and to tell what they import."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from core.repo.languages.python_imports import import_roots
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_REPORTS_EACH_TEST = re.compile(r"(\b(pytest|py\.test|patchbay_one_file)|-m\s*unittest)\b")
"""This finds a test runner that the probe hooks into, as in `python -m pytest` or `python -m unittest`."""
_NO_SHELL_OPERATORS = r"[^;&|<>\n]*"
_DJANGO_COMMAND = re.compile(
    rf"{_NO_SHELL_OPERATORS}\b(runtests\.py|manage\.py test)\b(?P<arguments>{_NO_SHELL_OPERATORS})"
)
"""This matches a single command that runs Django's tests, such as `python manage.py test --parallel 1`."""
_PYTEST_COMMAND = re.compile(rf"{_NO_SHELL_OPERATORS}\b(pytest|py\.test)\b{_NO_SHELL_OPERATORS}")
"""This matches a single command that runs pytest, such as `python -m pytest -q`."""
_OPTION = re.compile(r"\s-\S*=\S*|\s-\S+(\s+\d+\b)?")
"""This finds an option and its value, such as ` --settings=test`, ` --noinput` or ` --parallel 1`."""
_COMMAND_SEPARATOR = re.compile(r"&&|[;\n]")
_SOURCE_FOLDERS = ("src", "lib", "python")


def reports_each_test(command: str) -> bool:
    """Returns whether the command names a runner that the probe hooks into. Its exit code alone is not believed."""
    return _REPORTS_EACH_TEST.search(command) is not None


def can_select_tests(command: str) -> bool:
    """Returns whether the probe can be expected to run only some of a command's tests."""
    if "{junit}" in command:
        return False
    return reports_each_test(command) or _DJANGO_COMMAND.fullmatch(command) is not None


def ends_with_its_runner(command: str) -> bool:
    """Returns whether the test runner comes last. A script or a Makefile may check more than the probe sees."""
    last_command = _COMMAND_SEPARATOR.split(command.strip())[-1]
    return can_select_tests(last_command)


def with_labels(snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
    """Returns a Django test command with these files' modules as its labels, and any other command unchanged.

    Without labels, Django's runner sets up every test's app before the probe can select the tests.
    """
    django = _DJANGO_COMMAND.fullmatch(command)
    if not files or not django:
        return command
    own_labels = _OPTION.sub("", django["arguments"]).strip()
    if own_labels:  # The command is narrow already, and more labels would widen it.
        return command
    return f"{command} {shlex.join(module_name(snapshot, path) for path in files)}"


def command_for_files(snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
    """Returns the command for just these test files, if it is pytest's or Django's. Any other stays as it is."""
    if files and _PYTEST_COMMAND.fullmatch(command):
        paths = ["./" + path.removeprefix(snapshot.subfolder + "/") for path in files]
        return f"{command} {shlex.join(paths)}"
    return with_labels(snapshot, command, files)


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
