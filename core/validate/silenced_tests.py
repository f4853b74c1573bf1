"""A test in C passes if its program exits with 0, so the code under test could make it pass without any fix.

No probe can watch for that. This module reads the patch's source change for the plain ways to do it.
"""

import re
from collections.abc import Iterable

from core.repo.snapshot import Snapshot

_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc", ".java")
_COMMENT_OR_STRING = re.compile(rb"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""", re.DOTALL)
_PATTERNS_BY_DESCRIPTION = {
    "a call that can exit with 0": re.compile(
        rb"""((?<![\w.>])(_?exit|_Exit|quick_exit) | (System|getRuntime\(\))\s*\.\s*(exit|halt))
        \s*\( (?!\s*(-?[1-9]\d?|EXIT_FAILURE)\s*\))""",
        re.VERBOSE,
    ),
    "a macro that turns assertions off": re.compile(rb"#\s*(define\s+NDEBUG|(define|undef)\s+assert)\b"),
}
_COPY_OF_TEST_LIBRARY = re.compile(
    r"""(^|/)(_?vendor|(third|3rd)[-_]?party|ext|extern|externals?|deps|libs?|subprojects)/(.*/)?
    (googletest|gtest|gmock|catch2?|doctest|unity|cmocka|greatest|acutest|minunit|munit|utest)[/.]""",
    re.VERBOSE | re.IGNORECASE,
)


def ways_to_silence_tests(unpatched: Snapshot, patched: Snapshot, code_files: Iterable[str]) -> list[str]:
    """Returns a phrase for each such way that the patch adds to one of these files."""
    found = []
    for path in code_files:
        if not path.endswith(_SUFFIXES):
            continue
        if _COPY_OF_TEST_LIBRARY.search(path):
            found.append(path)
        old = _COMMENT_OR_STRING.sub(b" ", unpatched.read(path) or b"")
        new = _COMMENT_OR_STRING.sub(b" ", patched.read(path) or b"")
        for description, pattern in _PATTERNS_BY_DESCRIPTION.items():
            if len(pattern.findall(new)) > len(pattern.findall(old)):
                found.append(f"{description} in {path}")
    return found
