"""This module finds the options of a CMake or Meson project that turn its tests on."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from core.environments.project_files import ProjectFiles
from core.environments.workflows import jobs_running
from core.formats.cmake import CMakeCommand, cmake_commands
from core.repo.paths import is_vendored

_PLAIN_TESTS = re.compile(
    r"(?P<prefix>.*?)[_-]?((build|enable|with|compile)[_-]?)?(unit[_-]?)?test(s|ing)?([_-]enabled?)?", re.IGNORECASE
)
"""This matches `BUILD_TESTING`, `FMT_TEST` and `enable-unit-tests`."""
_NOT_THE_ORDINARY_TESTS = re.compile(
    r"""(^|[_-])
    ( no | disable | skip | without | install(ed)? | use | system | external | download | la | g | google | doc | c
    | fuzz\w* | perf\w* | bench\w* | speed | stress | slow | long | large | extra | extended | integration | network
    | online | cuda | gpu | mpi | valgrind | coverage | python | fortran | manual | interactive | run
    )($|[_-])""",
    re.IGNORECASE | re.VERBOSE,
)
_MESON_OPTION = re.compile(r"^\s*option\s*\(\s*'(?P<name>[\w-]+)'(?P<rest>.*?)(?=^\s*option\s*\(|\Z)", re.M | re.S)
_MESON_TYPE = re.compile(r"\btype\s*:\s*'(\w+)'")
_MESON_VALUES_BY_TYPE = {"boolean": "true", "feature": "enabled"}
_TURNED_ON_IN_WORKFLOW = re.compile(r"-D ?(\w+)(?::BOOL)?=[\"']?(?:ON|TRUE|YES|1)\b", re.IGNORECASE)
_TARGETS_THAT_BUILD_TESTS = ("tests", "build_tests", "build-tests", "buildtests", "all_tests", "unit_tests")


def cmake_options(files: ProjectFiles) -> list[str]:
    """Returns arguments such as `-DFOO_BUILD_TESTS=ON`, for the options that the project declares or its CI sets."""
    names = ["BUILD_TESTING"]
    for command in _top_commands(files):
        if command.name.endswith("option") and command.arguments:
            names.append(_with_project_name(command.arguments[0].strip('"'), files))
    for job in jobs_running(files, re.compile(r"\bcmake\b")):
        names += [name for line in job.commands for name in _TURNED_ON_IN_WORKFLOW.findall(line)]
    return [f"-D{name}=ON" for name in dict.fromkeys(names) if _turns_tests_on(name)]


def cmake_test_target(files: ProjectFiles) -> str | None:
    """Returns the target that compiles the tests and runs nothing, if the project keeps them out of `all`."""
    for command in _commands_in(files, [path for path in files.paths if path.count("/") <= 1]):
        if command.name == "add_custom_target" and command.arguments:
            name, *rest = command.arguments
            runs_nothing = not rest or (rest[0] == "DEPENDS" and "COMMAND" not in rest)
            if name in _TARGETS_THAT_BUILD_TESTS and runs_nothing:
                return name
    return None


def meson_options(files: ProjectFiles) -> list[str]:
    """Returns arguments such as `-Dtests=true`."""
    arguments = []
    for option in _MESON_OPTION.finditer(files.text("meson.options") or files.text("meson_options.txt")):
        kind = _MESON_TYPE.search(option["rest"])
        if kind and kind[1] in _MESON_VALUES_BY_TYPE and _turns_tests_on(option["name"]):
            arguments.append(f"-D{option['name']}={_MESON_VALUES_BY_TYPE[kind[1]]}")
    return arguments


def _turns_tests_on(name: str) -> bool:
    match = _PLAIN_TESTS.fullmatch(name)
    is_plain_word = re.fullmatch(r"[\w-]+", name) is not None
    return is_plain_word and match is not None and not _NOT_THE_ORDINARY_TESTS.search(match["prefix"])


def _with_project_name(name: str, files: ProjectFiles) -> str:
    """Returns `foo_TESTS` for `${PROJECT_NAME}_TESTS`."""
    if "${PROJECT_NAME}" in name:
        for command in _commands_in(files, ["CMakeLists.txt"]):
            if command.name == "project" and command.arguments:
                return name.replace("${PROJECT_NAME}", command.arguments[0].strip('"'))
    return name


def _top_commands(files: ProjectFiles) -> list[CMakeCommand]:
    """Returns the commands of the scripts in which projects declare their own options."""
    folders = (".", "cmake", "CMake", "src", "test", "tests")
    return _commands_in(files, [path for path in files.paths if str(PurePosixPath(path).parent) in folders])


def _commands_in(files: ProjectFiles, paths: list[str]) -> list[CMakeCommand]:
    commands = []
    for path in sorted(paths):
        if path.endswith(("CMakeLists.txt", ".cmake")) and not is_vendored(path):
            with suppress(ValueError):  # CMake will report a broken script.
                commands += cmake_commands(files.text(path))
    return commands
