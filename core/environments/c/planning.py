"""This module works out how a project is compiled and tested with CMake, Meson, autotools or make."""

import re
import shlex
from dataclasses import dataclass

from core.environments.c.options import cmake_options, cmake_test_target, meson_options
from core.environments.c.unregistered_tests import command_for_test_programs
from core.environments.project_files import ProjectFiles

_JOBS = 4
"""This many compilers run at once. One for each core of a large machine would pass the limit on memory."""
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_FILES_OF_OTHER_TOOLS = ("pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle")
"""Beside one of these, a Makefile only abbreviates the commands of another language's tool."""
_CMAKE_HAS_TESTS = re.compile(r"enable_testing|include\s*\(\s*CTest|add_test", re.IGNORECASE)
_CMAKE_REGISTERS_TESTS = re.compile(r"^[ \t]*(?!enable_testing)(?=\w*test)\w++[ \t]*\(", re.IGNORECASE | re.MULTILINE)
"""This finds `add_test(` and `catch_discover_tests(`."""
_MESON_HAS_TESTS = re.compile(r"\btest\s*\(")
_STEPS_BEFORE_RUNNER = re.compile(r"(?P<steps>\s*(cmake|meson)\s.*?)\s*&&\s*(ctest|meson test)\b[^;&|]*")
_FOLDER_OF_RUNNER = re.compile(r"\s*(?P<runner>ctest|meson test)\b[^;&|]*?\s(--test-dir|-C)[ =](?P<folder>[\w./-]+)")


@dataclass(frozen=True)
class Recipe:
    """A Recipe holds the commands of one build system."""

    install: tuple[str, ...]
    command: str
    why: str


def recipe_for(files: ProjectFiles) -> Recipe | None:
    """Returns the recipe of the first build system that has tests, or else of any that the project uses."""
    has_cmake = "CMakeLists.txt" in files.paths
    has_meson = "meson.build" in files.paths
    folder = _build_folder(files)
    if has_cmake and _any_script_matches(files, ("CMakeLists.txt", ".cmake"), _CMAKE_HAS_TESTS):
        cmake = _cmake_recipe(files, folder)
        registers_tests = _any_script_matches(files, ("CMakeLists.txt", ".cmake"), _CMAKE_REGISTERS_TESTS)
        return cmake if registers_tests else _with_test_programs(cmake, files, "CMakeLists.txt", folder)
    if has_meson and _any_script_matches(files, ("meson.build",), _MESON_HAS_TESTS):
        return _meson_recipe(files, folder)
    if recipe := _autotools_recipe(files) or _make_recipe(files):
        return recipe
    if has_cmake:
        return _with_test_programs(_cmake_recipe(files, folder), files, "CMakeLists.txt", folder)
    return _with_test_programs(_meson_recipe(files, folder), files, "meson.build", folder) if has_meson else None


def recipe_for_command(files: ProjectFiles, command: str) -> Recipe:
    """Returns the recipe for a command that someone has stated.

    It compiles ahead only what the command is known to bring up to date, since a stale program would hide a patch.
    """
    suggested = recipe_for(files)
    if suggested and suggested.command == command:
        return suggested
    if stated := _STEPS_BEFORE_RUNNER.fullmatch(command):
        return Recipe((stated["steps"].strip(),), command, "The test command says how the project is compiled.")
    if stated := _FOLDER_OF_RUNNER.match(command):
        recipe_in = _cmake_recipe if stated["runner"] == "ctest" else _meson_recipe
        recipe = recipe_in(files, stated["folder"])
        return Recipe(recipe.install, " && ".join([*recipe.install, command.strip()]), recipe.why)
    configured = _autotools_recipe(files) or _make_recipe(files)
    if configured and re.match(r"\s*make\b", command):
        return Recipe(configured.install, command, configured.why)
    return Recipe((), command, "The test command compiles the project itself.")


def _cmake_recipe(files: ProjectFiles, folder: str) -> Recipe:
    # Many projects default to a release build, in which `assert` checks nothing.
    options = ["-DCMAKE_BUILD_TYPE=Debug", *cmake_options(files)]
    if _any_script_matches(files, ("CMakeLists.txt", ".cmake"), re.compile("FetchContent|CPMAddPackage")):
        options.append("-DFETCHCONTENT_UPDATES_DISCONNECTED=ON")
    build = f"cmake --build {folder} --parallel {_JOBS}"
    if target := cmake_test_target(files):
        build += f" --target all {target}"
    steps = (shlex.join(["cmake", "-S", ".", "-B", folder, *options]), build)
    command = " && ".join([*steps, f"ctest --test-dir {folder}"])
    return Recipe(steps, command, "CMakeLists.txt describes the project, so CMake compiles it and CTest tests it.")


def _meson_recipe(files: ProjectFiles, folder: str) -> Recipe:
    steps = (shlex.join(["meson", "setup", folder, *meson_options(files)]), f"meson compile -C {folder} -j {_JOBS}")
    command = " && ".join([*steps, f"meson test -C {folder}"])
    return Recipe(steps, command, "meson.build describes the project, so Meson compiles and tests it.")


def _with_test_programs(recipe: Recipe, files: ProjectFiles, build_file: str, folder: str) -> Recipe:
    """Returns the recipe for a project that registers no test."""
    programs = command_for_test_programs(files, build_file, folder)
    if not programs:
        why = f"{build_file} seems to register no test. If the tests run in another way, state that test command."
        return Recipe(recipe.install, recipe.command, why)
    why = f"{build_file} registers no test, so the test command runs what it builds from the tests' sources."
    return Recipe(recipe.install, " && ".join([*recipe.install, programs]), why)


def _autotools_recipe(files: ProjectFiles) -> Recipe | None:
    if "Makefile.am" not in files.paths or files.paths.isdisjoint(("configure.ac", "configure.in")):
        return None
    configure = "./configure" if "configure" in files.paths else "autoreconf --install && ./configure"
    install = (*configure.split(" && "), f"make -j {_JOBS}")
    command = f"test -f Makefile || {{ {configure}; }} && make check"
    return Recipe(
        install, command, "Makefile.am describes the project, so it is configured, and `make check` tests it."
    )


def _make_recipe(files: ProjectFiles) -> Recipe | None:
    """Nothing is compiled ahead: a Makefile may not list its headers, and would then miss a patch to one."""
    name = next((name for name in (*_MAKEFILES, "Makefile.in") if name in files.paths), None)
    if name is None or not files.paths.isdisjoint(_FILES_OF_OTHER_TOOLS):
        return None
    for target in ("test", "check", "tests"):
        if re.search(rf"^([\w-]+ +)*{target}( +[\w-]+)* *:(?!=)", files.text(name), re.MULTILINE):
            command = f"make {target}" if name in _MAKEFILES else f"./configure && make {target}"
            return Recipe((), command, f"{name} has the target `{target}`. Each test run compiles from nothing.")
    return None


def _build_folder(files: ProjectFiles) -> str:
    """Returns `build`, unless the project has that name in some spelling, as in Bazel's `BUILD`."""
    is_taken = any(path.partition("/")[0].lower() == "build" for path in files.paths)
    return "build-patchbay" if is_taken else "build"


def _any_script_matches(files: ProjectFiles, endings: tuple[str, ...], pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(files.text(path)) for path in sorted(files.paths, key=len) if path.endswith(endings))
