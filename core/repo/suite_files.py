"""This module holds the one rule that says which of a snapshot's files belong to its tests.

A file's path decides, as `is_test` reads it, with two exceptions:

1. A file with the path of a test is source code if the source code beside it imports it, as with `shop/test/client.py`.
   If that file is the `__init__.py` of a package that holds no tests, the whole package is source code.
2. A Python file such as `testcart.py` is a test if it defines tests.

A patch may not pass by editing tests, so a file that is in doubt counts as a test.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from core.repo.graph import imports_of
from core.repo.languages import is_code
from core.repo.paths import is_python_test_module, is_test
from core.repo.snapshot import Snapshot

_SURELY_A_TEST = re.compile(
    r"""^[^/]*$                                                       # Any test in the repository's root
      | (^|/)([tT]ests|test_|conftest|__[a-z]+__/|testdata/)          # shop/tests/a.py, src/__mocks__/a.js
      | (\.(test|spec)\.\w+|_test\.go|_spec\.rb|\.java|\.php)$        # cart.test.js, and any test in Java or PHP
    """,
    re.X,
)
# This is for `git grep -E`. It matches up to `test` in `from ..test import client`, and in Go's line `"shop/test"`.
_START_OF_IMPORT = r'((from|import|require|include|mod|use)(.*[^[:alnum:]_])?|^[[:space:]]*([a-z]+ )?"[^" ]*/)'
_PYTHON_TEST_FUNCTION = re.compile(rb"^(async )?def test\w*\((\)|.*\n(([ \t].*)?\n)*?[ \t]+assert )", re.M)
# This matches what follows `class` in `class TestCart:` and in `class Cart(TestCase):`.
_NAMES_A_TEST_CLASS = re.compile(rb"[^:]*Test")
_PYTHON_TEST_METHOD = re.compile(rb"(?<!@property)\n(    |\t|  )(async )?def test\w*\(self\b")


def belongs_to_tests(snapshot: Snapshot, path: str) -> bool:
    """Tells whether a file is a test, or a helper, a fixture or data for tests. A new file goes by its path alone."""
    if not is_test(path):
        return is_python_test_module(path) and path in _tests_with_loose_names(snapshot)
    return _SURELY_A_TEST.search(path) is not None or path not in _sources_with_paths_of_tests(snapshot)


def _defines_python_tests(data: bytes) -> bool:
    classes = (b"\n" + data).split(b"\nclass ")[1:]
    has_test_class = any(_NAMES_A_TEST_CLASS.match(code) and _PYTHON_TEST_METHOD.search(code) for code in classes)
    return has_test_class or _PYTHON_TEST_FUNCTION.search(data) is not None


@lru_cache(maxsize=16)
def _tests_with_loose_names(snapshot: Snapshot) -> frozenset[str]:
    """Returns the files such as `testcart.py` that define tests. A library such as `shop/testing.py` defines none."""
    paths = [path for path in snapshot.files if is_python_test_module(path) and not is_test(path)]
    return frozenset(path for path, data in snapshot.contents(paths) if _defines_python_tests(data))


@lru_cache(maxsize=16)
def _sources_with_paths_of_tests(snapshot: Snapshot) -> frozenset[str]:
    doubtful_by_top_folder: dict[str, set[str]] = {}
    for path in snapshot.files:
        top_folder = path.partition("/")[0] + "/"
        if not _SURELY_A_TEST.search(path) and is_test(path) and not is_test(top_folder) and is_code(path):
            doubtful_by_top_folder.setdefault(top_folder, set()).add(path)
    sources: set[str] = set()
    for top_folder, doubtful in doubtful_by_top_folder.items():
        imported = _imported_by_source(snapshot, top_folder, doubtful)
        sources |= imported
        sources.update(_rest_of_library_packages(snapshot, imported, doubtful))
    python_files = snapshot.contents(path for path in sources if path.endswith(".py"))
    return frozenset(sources - {path for path, data in python_files if _defines_python_tests(data)})


def _imported_by_source(snapshot: Snapshot, top_folder: str, doubtful: set[str]) -> set[str]:
    """Returns the doubtful files that the folder's source code imports, directly or through other doubtful files."""
    suffixes = {path.rpartition(".")[2] for path in doubtful}
    escaped_folder = re.sub(r"[][*?\\]", r"\\\g<0>", top_folder)
    patterns = [f":(glob){escaped_folder}**/*.{suffix}" for suffix in sorted(suffixes)]
    names = sorted({_name_that_marks_a_test(path) for path in doubtful})
    import_pattern = f"{_START_OF_IMPORT}({'|'.join(names)})([^[:alnum:]_]|$)"
    output = snapshot.git.ask("grep", "-lzE", "-e", import_pattern, snapshot.tree, "--", *patterns) or ""
    matching = [row.partition(":")[2] for row in output.split("\0")]
    importers = [path for path in matching if path in snapshot.files and not is_test(path)]
    importers = [path for path in importers if path not in _tests_with_loose_names(snapshot)]
    found: set[str] = set()
    while importers:
        imported = {path for paths in imports_of(snapshot, importers).values() for path in paths}
        importers = sorted((imported & doubtful) - found)
        found.update(importers)
    return found


def _name_that_marks_a_test(path: str) -> str:
    """Returns `test` for `shop/test/client.py`, and `ab_test` for `shop/ab_test.py`, as a pattern for `git grep`."""
    *folders, file_name = path.split("/")
    name = next((folder for folder in folders[1:] if is_test(f"{folder}/any.js")), file_name.partition(".")[0])
    return re.sub(r"\W", ".", name)


def _rest_of_library_packages(snapshot: Snapshot, imported: Collection[str], doubtful: set[str]) -> Iterator[str]:
    """Yields the files of each imported Python package in which nothing is a test, by its name or by its content."""
    for path in imported:
        if not path.endswith("/__init__.py"):
            continue
        package = path.removesuffix("__init__.py")
        modules = [file for file in snapshot.files if file.startswith(package) and file.endswith(".py")]
        if doubtful.issuperset(modules) and not any(
            _defines_python_tests(data) for _, data in snapshot.contents(modules)
        ):
            yield from modules
