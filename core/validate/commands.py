"""What can be read from a test command and a project's layout: how to narrow it, and what it imports."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from core.repo.languages.python_imports import import_roots
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_REPORTS_EACH_TEST = re.compile(r"(\b(pytest|py\.test|patchbay_one_file)|-m\s*unittest)\b")
_TAKES_LABELS = re.compile(r"[^;&|<>\n]*\b(runtests\.py|manage\.py test)\b(?P<arguments>[^;&|<>\n]*)")
_TAKES_PATHS = re.compile(r"[^;&|<>\n]*\b(pytest|py\.test)\b[^;&|<>\n]*")


def reports_each_test(command: str) -> bool:
    return _REPORTS_EACH_TEST.search(command) is not None


def can_pick(command: str) -> bool:
    """Whether the probe can be expected to run only some of a command's tests."""
    return "{junit}" not in command and bool(reports_each_test(command) or _TAKES_LABELS.fullmatch(command))


def ends_with_its_runner(command: str) -> bool:
    """Otherwise it may check more than the probe sees, as a script or a Makefile can."""
    return can_pick(re.split(r"&&|[;\n]", command.strip())[-1])


def with_labels(snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
    """Django's runner sets up every test's app before the probe can pick, unless it is told the modules."""
    django = _TAKES_LABELS.fullmatch(command)
    # With labels of its own the command is narrow already, and more would widen it.
    if not files or not django or re.sub(r"\s-\S*=\S*|\s-\S+(\s+\d+\b)?", "", django["arguments"]).strip():
        return command
    return f"{command} {shlex.join(module_name(snapshot, path) for path in files)}"


def narrowed(snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
    """The command for just these test files, if it is pytest's or Django's."""
    if files and _TAKES_PATHS.fullmatch(command):
        return f"{command} {shlex.join('./' + path.removeprefix(snapshot.subfolder + '/') for path in files)}"
    return with_labels(snapshot, command, files)


def module_name(snapshot: Snapshot, path: str) -> str:
    """From the top of its package."""
    return _dotted(path, _package_depth(snapshot, path))


def source_roots(snapshot: Snapshot) -> list[str]:
    """Where the project's packages are. Folders of examples and fixtures would shadow real modules."""
    inner = snapshot.subfolder
    roots = [root for root in import_roots(snapshot.entries) if not is_test(f"{root}/")]
    conventional = [root for root in roots if root.rpartition("/")[2] in ("src", "lib", "python")]
    return list(dict.fromkeys([*(root for root in conventional if Path(root).is_relative_to(inner)), inner, ""]))


def module_names(snapshot: Snapshot, changed: Iterable[str]) -> Iterator[str]:
    """The names under which changed files are imported: from the top of their package, or from a source root."""
    for path in (path for path in changed if path.endswith(".py")):
        depths = {len(Path(root).parts) for root in source_roots(snapshot) if Path(path).is_relative_to(root)}
        depths |= {_package_depth(snapshot, path)} - {path.count("/")}
        yield from (_dotted(path, depth) for depth in depths)


def _package_depth(snapshot: Snapshot, path: str) -> int:
    """How many folders lie above a file's outermost package."""
    folders = path.split("/")[:-1]
    while folders and "/".join([*folders, "__init__.py"]) in snapshot.entries:
        folders.pop()
    return len(folders)


def _dotted(path: str, depth: int) -> str:
    return ".".join(path.removesuffix(".py").split("/")[depth:]).removesuffix(".__init__")
