"""This module reads the log of a failed build of C or C++, for a mend or for what the user must install."""

import re

from core.environments.ecosystems.base import Mend
from core.environments.plan import Plan

_FLAGS_LINE = re.compile(r"export CFLAGS='(?P<flags>[^']*)' CXXFLAGS='[^']*'")
_MENDS_BY_LOG_PATTERN = {
    r"\[-Werror|warnings being treated as errors": (
        "-w",
        "This compiler warns of more than the project allows, so its warnings are turned off.",
    ),
    r"multiple definition of .*\(\.bss": (
        "-fcommon",
        "The project defines a variable in several files, as older compilers allowed, so it gets -fcommon.",
    ),
}
_MISSING_LIBRARY = re.compile(
    r"""
      Could\ NOT\ find\ (\w[\w+-]*)
    | package\ configuration\ file\ provided\ by\s+"([^"]+)"
    | ERROR:\ (?:Dependency|C\S*\ (?:shared\ or\ static\ )?library)\ ["']([^"']+)["']\ not\ found
    | (?:No\ package|Package)\ '([^']+)'(?:,\ required\ by\ '[^']*',)?\ (?:not\ )?found
    | cannot\ find\ -l([\w+.-]*\w)
    """,
    re.VERBOSE,
)
_ADVICE_BY_LOG_PATTERN = {
    r"No CMAKE_\w+_COMPILER could be found|Unknown compiler|no acceptable C compiler": (
        "No compiler for the project's language is installed. Install gcc and g++, or clang."
    ),
    r"CMake (\S+) or higher is required": "The project needs CMake {0} or later. Install it: `pip install cmake`.",
    r"Meson version is \S+ but project requires ([^\n]+)": (
        "The project needs Meson {0}. Install it: `pip install meson`."
    ),
    r"Failed to clone repository:\s+'([^']+)'|error: downloading '([^']+)' failed": (
        "The build could not download {0}. Check the network, and your proxy's variables."
    ),
    r"fatal error: '?([\w./+-]+)'?:? (?:No such file|file not found)": (
        "The header {0} is missing. Install the development package of its library, or use an image that has it."
    ),
    r"ERROR: Program '([^']+)' not found|Can't exec \"([^\"]+)\"|: ([\w+.-]+): (?:command )?not found": (
        "The build needs the program {0}. Install it, or use an image that has it."
    ),
    r"subprocess\.py[^\n]*\n(?:[^\n]*\n){1,2}FileNotFoundError: [^\n]*: '([\w+.-]+)'": (
        "The build needs the program {0}. Install it, or use an image that has it."
    ),
    r"The source directory\s+\S*?([^/\s]+)\s+does not contain a CMakeLists": (
        "The folder {0} is empty. If it is a submodule, run `git submodule update --init` in your clone."
    ),
}


def compiler_flags(plan: Plan) -> str:
    """Returns the flags that mends have added. The tests need them too, since they compile the patches."""
    line = _FLAGS_LINE.fullmatch(plan.install[0]) if plan.install else None
    return line["flags"] if line else ""


def mend_with_flag(plan: Plan, log: str) -> Mend | None:
    flags = compiler_flags(plan).split()
    steps = plan.install[1:] if flags else plan.install
    for pattern, (flag, description) in _MENDS_BY_LOG_PATTERN.items():
        if flag not in flags and re.search(pattern, log):
            joined = " ".join([*flags, flag])
            return Mend(plan.but(install=(f"export CFLAGS='{joined}' CXXFLAGS='{joined}'", *steps)), description)
    return None


def name_what_is_missing(log: str) -> str | None:
    for pattern, advice in _ADVICE_BY_LOG_PATTERN.items():
        if found := re.search(pattern, log):
            return advice.format(*filter(None, found.groups()))
    # CMake also reports optional libraries as not found, so only what follows its first error counts.
    _, error, after_error = log.partition("CMake Error")
    from_first_error = after_error if error else re.sub(r"(?m)^-- .*", "", log)
    if found := _MISSING_LIBRARY.search(from_first_error):
        name = next(filter(None, found.groups()))
        return f"The library {name} is missing. Install its development package, or use an image that has it."
    return None
