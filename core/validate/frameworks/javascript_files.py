"""This module says which JavaScript files hold tests, which tests use a file, and where a new test belongs."""

import posixpath
import re
from collections.abc import Sequence

from core.repo.graph import dependency_graph
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_SOURCE_FILE = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")
_NAMED_AS_TEST = re.compile(r"[._-](test|spec)\.\w+$")
_FOLDER_WITHOUT_TESTS = re.compile(
    r"(^|/)(_*(fixtures?|mocks|snapshots)_*|support|tap-snapshots|testdata|node_modules)/"
)
_DEFINES_A_TEST = re.compile(rb"^\s*(describe|suite|it|tape|(t\.|tap\.)?test)[.(]|\.run\(\);?$", re.M)
_RELATIVE_IMPORT = re.compile(rb"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'](\.[^"'\n]*)["']""")
_PARTS_OF_NAME = re.compile(r"(?P<prefix>test[._-])?.*?(?P<suffix>([._-](test|spec))?\.\w+)")
_SNAPSHOT_OF_TAP = re.compile(r"(.*/)?tap-snapshots/(.+)\.test\.cjs")
"""This matches `tap-snapshots/test/cart.js.test.cjs`, which holds the snapshots of `test/cart.js`."""
_NEW_NAME = "patchbay-repro"


def holds_tests(path: str) -> bool:
    """A helper beside the tests counts too, since its path does not tell it from them. To select it does no harm."""
    if not _SOURCE_FILE.search(path) or not is_test(path):
        return False
    return bool(_NAMED_AS_TEST.search(path)) or not _FOLDER_WITHOUT_TESTS.search(path)


def tests_using(snapshot: Snapshot, path: str) -> set[str]:
    """Returns the test files that import a file, or whose snapshots it holds."""
    import networkx

    if path.endswith((".snap", ".snapshot")):
        owner = path.rpartition(".")[0].replace("__snapshots__/", "")
        return {owner} if owner in snapshot.entries else set()
    if snapshot_of_tap := _SNAPSHOT_OF_TAP.fullmatch(path):
        return {"".join(snapshot_of_tap.groups(""))} & snapshot.entries.keys()
    graph = dependency_graph(snapshot)
    importers = networkx.ancestors(graph, path) if path in graph else set()
    return {importer for importer in importers if holds_tests(importer)}


def nearest_test(snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
    """Returns the test file beside which a new one belongs.

    The new test's relative imports must work from there. Then a file named after one of `near` is best, or close to it.
    """
    modules = snapshot.sources(path for path in snapshot.files if holds_tests(path))
    paths = [source.path for source in modules if _DEFINES_A_TEST.search(source.data)]
    imports = [written.decode(errors="replace") for written in _RELATIVE_IMPORT.findall(content)]
    targets = {"", *(posixpath.splitext(path)[0] for path in snapshot.entries)}
    targets |= {posixpath.dirname(path) for path in snapshot.entries}
    folders = [posixpath.dirname(path) for path in paths]

    def is_found(folder: str, written: str) -> bool:
        target = posixpath.normpath(posixpath.join(folder, written))
        return target == "." or target in targets or posixpath.splitext(target)[0] in targets

    def fitness(path: str) -> tuple[int, int, bool, int]:
        folder = posixpath.dirname(path)
        imports_found = sum(is_found(folder, written) for written in imports)
        shared_folders = max((len(posixpath.commonpath([path, file]).split("/")) for file in near), default=0)
        is_namesake = any(_stem(file) == _stem(path) for file in near)
        return imports_found, shared_folders, is_namesake, folders.count(folder)

    return max(sorted(paths), key=fitness, default=None)


def path_beside(snapshot: Snapshot, neighbour: str) -> str:
    """Returns a free path that is named in the manner of a test file, so that the runner's patterns find it."""
    folder, name = posixpath.split(neighbour)
    parts = _PARTS_OF_NAME.fullmatch(name)
    assert parts, "Every test file has a suffix."
    suffix = parts["suffix"]
    if not is_test(posixpath.join(folder, f"{parts['prefix'] or ''}{_NEW_NAME}{suffix}")):
        suffix = f".test{suffix}"
    stem = _NEW_NAME
    while (path := posixpath.join(folder, f"{parts['prefix'] or ''}{stem}{suffix}")) in snapshot.entries:
        stem += "-new"
    return path


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]
