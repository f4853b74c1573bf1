"""This module finds a compiler's or a linker's error in what a command printed.

Printed text is no result. It serves only to explain a failure, and to keep one from counting as evidence of a bug.
"""

import re

_ERROR_LINE = re.compile(
    r"""^.*
    ( \.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|java):\d+:(\d+:)?\ (fatal\ )?error:     # calc.c:3:10: error:
    | undefined\ reference\ to | Undefined\ symbols\ for | ld\ returned\ \d+\ exit | linker\ command\ failed
    | No\ rule\ to\ make\ target | \b(cc1\w*|gcc|g\+\+|cc|clang):\ (fatal\ )?error:
    | CMake\ Error | COMPILATION\ ERROR | Compilation\ (failure|failed|error)
    )""",
    re.VERBOSE | re.MULTILINE,
)
_END_KEPT = 4000


def shows_compile_error(output: str) -> bool:
    return _ERROR_LINE.search(output) is not None


def from_first_error(output: str) -> str:
    """Returns the output from the line of its first such error on, or else its end."""
    found = _ERROR_LINE.search(output)
    return output[found.start() :] if found else output[-_END_KEPT:]
