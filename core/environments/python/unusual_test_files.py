"""This module finds the files that hold tests, and that pytest would pass over for their names."""

import fnmatch
import posixpath
import re

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import own_python_files
from core.repo.paths import is_test

USUAL_NAMES = ("test_*.py", "*_test.py")
_OTHER_NAMES = ("tests.py", "test.py", "*_tests.py", "tests_*.py", "test*.py", "*Test.py", "*Tests.py", "Test*.py")
_NAMES_WITHIN_A_FOLDER = ("*[!f]test.py", "*tests.py", "*_spec.py", "check_*.py", "unittest_*.py")
"""Scripts and sources have such names too, so these hold only for a folder of tests. The first spares conftest.py."""
_TEST_FUNCTION = re.compile(rb"^(async )?def test_", re.M)
_TEST_CLASS = re.compile(rb"^class \w+\(.*Test", re.M)
"""This finds `class Cart(unittest.TestCase):`."""
_TEST_METHOD = re.compile(rb"^[ \t]+(async )?def test", re.M)
_CHECKS_SOMETHING = re.compile(rb"^[ \t]*(self\.)?assert|^(import|from) (pytest|unittest|django\.test)", re.M)
"""A source file may have functions named `test_…` too, but this is only found in tests."""
_PLAIN_PATH = re.compile(r"[\w./-]+")


def unusual_test_patterns(files: ProjectFiles) -> list[str]:
    """Returns what pytest's setting `python_files` needs beside the usual names."""
    # A patch's change to any other file is not examined.
    paths = [path for path in own_python_files(files) if is_test(path) and posixpath.basename(path) != "conftest.py"]
    unusual = [path for path in paths if not _pattern_of(path, USUAL_NAMES)]
    with_tests = sorted(path for path, data in files.contents(unusual) if _holds_tests(data))
    found = {_pattern_of(path, _OTHER_NAMES) for path in with_tests}
    patterns = [pattern for pattern in _OTHER_NAMES if pattern in found]

    # Beside a suite with known names, such files are base classes or sample data.
    unknown = [path for path in with_tests if not _pattern_of(path, _OTHER_NAMES)]
    known_count = len(paths) - len(unusual) + len(with_tests) - len(unknown)
    if len(unknown) > known_count:
        patterns += [_pattern_in_folder(path) for path in unknown if _PLAIN_PATH.fullmatch(path)]
    return list(dict.fromkeys(patterns))


def _holds_tests(data: bytes) -> bool:
    defines_a_test = _TEST_FUNCTION.search(data) or (_TEST_CLASS.search(data) and _TEST_METHOD.search(data))
    return bool(defines_a_test and _CHECKS_SOMETHING.search(data))


def _pattern_of(path: str, patterns: tuple[str, ...]) -> str:
    name = posixpath.basename(path)
    return next((pattern for pattern in patterns if fnmatch.fnmatchcase(name, pattern)), "")


def _pattern_in_folder(path: str) -> str:
    """A pattern also finds the files that a patch adds. A file that fits none is named by its path."""
    pattern = _pattern_of(path, _NAMES_WITHIN_A_FOLDER)
    return posixpath.join(posixpath.dirname(path), pattern) if pattern else path
