"""A project may build a program of tests, and not register it with CTest or Meson. This module finds such programs."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from core.environments.project_files import ProjectFiles
from core.formats.cmake import cmake_commands
from core.repo.paths import is_test, is_vendored

_OPTIONS_BY_HEADER = {
    re.compile(r"#\s*include\s*[<\"][\w./]*doctest\.h"): "--reporters=xml",
    re.compile(r"#\s*include\s*[<\"][\w./]*(catch(_\w+)?\.hpp)"): "--reporter xml",
    re.compile(r"#\s*include\s*[<\"][\w./]*(gtest|gmock)\.h"): "--gtest_output=xml",
}
"""These find `#include "doctest.h"` and the like. The option makes that library report each case."""
_MESON_PROGRAM = re.compile(r"\bexecutable\s*\(\s*'(?P<name>[\w.-]+)'(?P<rest>[^)]{0,2000})")
"""This finds `executable('tests', 'tests.c'`."""
_NAMED_FOR_TESTS = re.compile(r"(^|[_.-]|unit|run)tests?($|[_.-])|Tests?$")
"""This finds `calc_tests` and `CalcTest`, but not `latest`."""
_PLAIN_PATH = re.compile(r"\w[\w./-]*")
_MOVES_PROGRAMS = re.compile(r"RUNTIME_OUTPUT_DIRECTORY|EXECUTABLE_OUTPUT_PATH")

_Program = tuple[str, list[str]]
"""This holds a program's path in the build folder, and the paths of its sources."""


def command_for_test_programs(files: ProjectFiles, build_file: str, build_folder: str) -> str:
    """Returns the command that runs the project's test programs once they are compiled, or else an empty string."""
    found = _cmake_programs(files, "") if build_file == "CMakeLists.txt" else _meson_programs(files)
    programs = {path: sources for path, sources in found if _is_for_tests(path, sources)}
    commands = [_path_when_built(files, build_folder, path) for path in programs]
    if len(programs) == 1:
        text = "\n".join(files.text(source) for sources in programs.values() for source in sources)
        options = [option for header, option in _OPTIONS_BY_HEADER.items() if header.search(text)]
        return " ".join([*commands, *options[:1]])
    return " && ".join(commands)


def _is_for_tests(path: str, sources: list[str]) -> bool:
    if not _PLAIN_PATH.fullmatch(path) or is_vendored(path):
        return False
    if not sources:  # A variable lists them.
        return _NAMED_FOR_TESTS.search(posixpath.basename(path)) is not None
    return any(is_test(source) for source in sources) and "test" in path.lower()


def _path_when_built(files: ProjectFiles, build_folder: str, path: str) -> str:
    scripts = {"CMakeLists.txt", posixpath.join(posixpath.dirname(path), "CMakeLists.txt")}
    if any(_MOVES_PROGRAMS.search(files.text(script)) for script in scripts):
        return f'"$(find . -type f -perm -u+x -name {posixpath.basename(path)})"'
    return f"{build_folder}/{path}"


def _cmake_programs(files: ProjectFiles, folder: str) -> Iterator[_Program]:
    """Only the folders that a script adds count. Another, such as Conan's test_package, may be a project of its own."""
    with suppress(ValueError):  # CMake will report a broken script.
        for command in cmake_commands(files.text(posixpath.join(folder, "CMakeLists.txt"))):
            name, *rest = [argument.strip('"') for argument in command.arguments] or [""]
            if "EXCLUDE_FROM_ALL" in rest or not _PLAIN_PATH.fullmatch(name):
                continue
            if command.name == "add_executable" and not {"IMPORTED", "ALIAS"} & set(rest):
                yield posixpath.join(folder, name), _sources(files, folder, rest)
            elif command.name == "add_subdirectory":
                yield from _cmake_programs(files, posixpath.join(folder, name))


def _meson_programs(files: ProjectFiles) -> Iterator[_Program]:
    for path in sorted(files.paths):
        folder, name = posixpath.split(path)
        if name == "meson.build" and not path.startswith("subprojects/"):
            for program in _MESON_PROGRAM.finditer(files.text(path)):
                yield posixpath.join(folder, program["name"]), _sources(files, folder, program["rest"].split("'"))


def _sources(files: ProjectFiles, folder: str, words: list[str]) -> list[str]:
    paths = [posixpath.normpath(posixpath.join(folder, word)) for word in words]
    return [path for path in paths if path in files.paths]
