"""This module relates the test classes of a Java project to their source files."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from pathlib import PurePosixPath

from core.repo.languages.text import paths_by_ending
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

SUFFIXES = (".java", ".kt", ".groovy", ".scala")
_NAMED_AS_TEST = re.compile(r"(^|/)(Test\w*|\w*(Tests?|TestCase|Spec))\.\w+$")
_PACKAGE = re.compile(rb"^[ \t]*package\s+([\w.]+)", re.MULTILINE)
_TOP_CLASS = re.compile(rb"^(?P<public>public\s+)?(?:(?:final|abstract)\s+)*class\s+(?P<name>\w+)", re.MULTILINE)
_HAS_TESTS = re.compile(rb"@([\w.]+\.)?(\w*Test|TestFactory|Theory|RunWith|Suite)\b|\bextends\s+\w*Test")


def is_named_as_test(path: str) -> bool:
    return path.endswith(SUFFIXES) and _NAMED_AS_TEST.search(path) is not None and is_test(path)


def classes_in(snapshot: Snapshot, path: str) -> list[str]:
    """Returns the full names of a file's top-level classes. The one that is named after the file comes first."""
    data = snapshot.read(path) or b""
    package = _PACKAGE.search(data)
    prefix = f"{package[1].decode()}." if package else ""
    names = [PurePosixPath(path).stem, *(found["name"].decode() for found in _TOP_CLASS.finditer(data))]
    return [prefix + name for name in dict.fromkeys(names)]


class ClassFiles:
    """ClassFiles finds the source file of a class that a report names."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._sources = [path for path in snapshot.files if path.endswith(SUFFIXES)]
        self._by_ending = paths_by_ending(self._sources)
        self._by_declared_class: dict[str, list[str]] | None = None

    def file_of(self, class_name: str, report_path: str) -> str | None:
        """Returns the file. If several modules have the class, it is that of the module which holds the report."""
        outermost = class_name.partition("$")[0]
        ending = outermost.replace(".", "/")
        paths = [path for suffix in SUFFIXES for path in self._by_ending.get(ending + suffix, ())]
        paths = paths or self._declaring(outermost)
        return max(paths, key=lambda path: (_shared_folders(path, report_path), is_test(path)), default=None)

    def _declaring(self, class_name: str) -> list[str]:
        """A class need not be named after its file, nor lie in the folder of its package."""
        if self._by_declared_class is None:
            self._by_declared_class = {}
            for path in filter(is_test, self._sources):
                for name in classes_in(self._snapshot, path):
                    self._by_declared_class.setdefault(name, []).append(path)
        return self._by_declared_class.get(class_name, [])


def _shared_folders(path: str, other: str) -> int:
    return len(commonprefix([path.split("/")[:-1], other.split("/")[:-1]]))


def tests_using(snapshot: Snapshot, path: str) -> set[str]:
    """Returns the files with tests that mention a file's class, directly or through others, as its subclasses do."""
    if not path.endswith(SUFFIXES):
        return set()
    sources = dict(snapshot.contents(file for file in snapshot.files if file.endswith(SUFFIXES) and is_test(file)))
    reached = {path}
    waiting = [path]
    while waiting:
        mention = re.compile(rb"\b%s\b" % re.escape(PurePosixPath(waiting.pop()).stem.encode(errors="replace")))
        users = [file for file, data in sources.items() if file not in reached and mention.search(data)]
        reached.update(users)
        waiting += users
    return {file for file in reached if is_named_as_test(file) or _HAS_TESTS.search(sources.get(file, b""))}


def nearest_test_file(snapshot: Snapshot, near: Sequence[str]) -> str | None:
    """Returns a test in Java of the module that has the first of these files, in the same package if there is one."""
    source = near[0] if near else f"{snapshot.subfolder}/"
    as_test = source.replace("src/main/", "src/test/")
    tests = sorted(path for path in snapshot.files if path.endswith(".java") and is_named_as_test(path))
    return max(tests, key=lambda path: (_shared_folders(path, as_test), -path.count("/")), default=None)


def path_for_class(snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
    """Returns where Java wants the class in this file, among the tests of the module that has the files `near`."""
    classes = sorted(_TOP_CLASS.finditer(content), key=lambda found: not found["public"])
    neighbour = nearest_test_file(snapshot, near)
    if not classes or neighbour is None:
        return None
    ending = classes_in(snapshot, neighbour)[0].replace(".", "/") + ".java"
    test_root = neighbour.removesuffix(ending) if neighbour.endswith(ending) else PurePosixPath(neighbour).parent
    package = _PACKAGE.search(content)
    folders = package[1].decode().split(".") if package else []
    path = str(PurePosixPath(test_root, *folders, f"{classes[0]['name'].decode()}.java"))
    return None if path in snapshot.entries else path
