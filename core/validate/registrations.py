"""A build script compiles the code and runs its tests too, so a patch that changes one can seldom be judged.

This module recognises the changes that can: those that only register the patch's new tests, or only its new sources.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from core.formats.cmake import cmake_commands
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.pom_changes import only_adds_libraries

Part = Literal["tests", "code"]
_Statement = tuple[str, ...]

_COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx")
_FILE_WORD = re.compile(r"""["']?(?:(?:[\w.-]+|\$[({]\w+[)}])/)*(?P<name>\w[\w.-]*)["']?""")
"""This matches `calc.c`, `'src/calc.c'` and `${PROJECT_SOURCE_DIR}/calc.c`."""

_CMAKE_LISTS_FILES = ("set", "list", "foreach", "add_library", "add_executable", "target_sources")
_CMAKE_SETS_UP_TARGET = re.compile(r"target_\w+|add_dependencies")
_CMAKE_PROJECT_MACRO = re.compile(r"(?!(set|get)_tests?_|enable_|ctest_)\w*test\w*")
"""Projects wrap `add_executable` and `add_test` in a function with a name such as `add_unit_test`."""

_MESON_TOKEN = re.compile(r"'''.*?'''|'(?:[^'\\\n]|\\.)*'|#[^\n]*|\n|\w+|\+=|\S", re.DOTALL)
_MESON_DECLARES_TESTS = ("test", "executable", "files", "include_directories", "join_paths")


@dataclass(frozen=True)
class _Syntax:
    """A _Syntax holds what differs between the languages of build scripts."""

    statements: Callable[[str], list[_Statement]]
    may_list_files: Callable[[_Statement], bool]
    new_tests: Callable[[list[_Statement], set[str]], set[_Statement]]
    """This returns those of the statements that declare or set up a new test. It also gets the old script's words."""


def registered_part(unpatched: Snapshot, patched: Snapshot, path: str) -> Part | None:
    """Returns the part of the patch that a changed script belongs to, or None if it does more than register files."""
    syntax = _syntax_of(path)
    is_pom = PurePosixPath(path).name == "pom.xml" and not is_test(path)
    if syntax is None and not is_pom:
        return None
    old = unpatched.read(path)
    new = patched.read(path)
    if old is None or new is None:
        return None
    if syntax is None:
        return "code" if only_adds_libraries(old, new) else None
    added = [file for file in unpatched.changed(patched) if file not in unpatched.entries]
    try:
        old_statements = syntax.statements(old.decode("latin-1"))
        new_statements = syntax.statements(new.decode("latin-1"))
    except ValueError:
        return None
    parts = set(_parts_of_changes(syntax, old_statements, new_statements, added))
    if not parts:
        return "tests" if is_test(path) else "code"
    return parts.pop() if len(parts) == 1 else None


def _parts_of_changes(
    syntax: _Syntax, old: list[_Statement], new: list[_Statement], added: Sequence[str]
) -> Iterator[Part | None]:
    """Yields the part that each change registers, and None for a change of any other kind."""
    old_words = {word.strip("\"'") for statement in old for word in statement}
    new_tests = syntax.new_tests(new, old_words)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        replaced = old[old_start:old_end]
        for statement in new[new_start:new_end]:
            inserted = _inserted_words(replaced[0], statement) if replaced else None
            if inserted is not None and syntax.may_list_files(statement):
                replaced = replaced[1:]
                yield from (_part_named_by(word, added) for word in inserted if word != ",")
            elif statement in new_tests:
                yield "tests"
                if any(_part_named_by(word, added) == "code" for word in statement):
                    yield "code"
            else:
                yield None
        if replaced:
            yield None


def _inserted_words(old: _Statement, new: _Statement) -> list[str] | None:
    """Returns the words that were put into a statement, or None if it has changed in another way."""
    remaining = list(reversed(old))
    inserted = []
    for word in new:
        if remaining and word == remaining[-1]:
            remaining.pop()
        else:
            inserted.append(word)
    return None if remaining or old[:2] != new[:2] else inserted


def _part_named_by(word: str, added: Sequence[str]) -> Part | None:
    """Returns the part of the new file that a word names. A test may be named without its suffix."""
    found = _FILE_WORD.fullmatch(word)
    parts: set[Part] = set()
    for path in added if found else ():
        file = PurePosixPath(path)
        names = [file.name, f"{file.stem}.o"]
        if is_test(path):
            names += [file.stem, re.sub(r"^test[_-]|[_-]test$", "", file.stem)]
        if found and found["name"] in names and file.suffix in _COMPILED_SUFFIXES:
            parts.add("tests" if is_test(path) else "code")
    return parts.pop() if len(parts) == 1 else None


def _cmake_statements(script: str) -> list[_Statement]:
    return [(command.name, *command.arguments) for command in cmake_commands(script)]


def _cmake_may_list_files(statement: _Statement) -> bool:
    return statement[0] in _CMAKE_LISTS_FILES or _CMAKE_PROJECT_MACRO.fullmatch(statement[0]) is not None


def _cmake_new_tests(statements: list[_Statement], old_words: set[str]) -> set[_Statement]:
    """Returns the commands that declare a program or a test under a new name, and those that set up just that one."""
    declarations = {
        statement
        for statement in statements
        if statement[0] == "add_executable" or _CMAKE_PROJECT_MACRO.fullmatch(statement[0])
    }
    names = {_cmake_subject(statement) for statement in declarations}
    new_names = {name for name in names - old_words if re.fullmatch(r"[\w.-]+", name)}
    settings = {
        statement
        for statement in statements
        if _CMAKE_SETS_UP_TARGET.fullmatch(statement[0]) or statement[2:3] == ("PROPERTIES",)
    }
    return {statement for statement in declarations | settings if _cmake_subject(statement) in new_names}


def _cmake_subject(statement: _Statement) -> str:
    """Returns the name of the target or the test that a command is about."""
    arguments = statement[2:] if statement[1:2] == ("NAME",) else statement[1:]
    return arguments[0].strip('"') if arguments else ""


def _meson_statements(script: str) -> list[_Statement]:
    statements = []
    words: list[str] = []
    depth = 0
    for token in _MESON_TOKEN.findall(script + "\n"):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "\n":
            if depth == 0 and words:
                statements.append(tuple(words))
                words = []
        elif not token.startswith("#"):
            words.append(token)
    if words:
        raise ValueError("A bracket is not closed.")
    return statements


def _meson_new_tests(statements: list[_Statement], old_words: set[str]) -> set[_Statement]:
    return {statement for statement in statements if _meson_declares_new_test(statement, old_words)}


def _meson_declares_new_test(statement: _Statement, old_words: set[str]) -> bool:
    """Returns whether the statement only declares a test or its program, and assigns to no old variable."""
    is_assignment = statement[1:2] == ("=",)
    if is_assignment and statement[0] in old_words:
        return False
    call = statement[2:] if is_assignment else statement
    called = [word for word, following in pairwise(call) if following == "("]
    return call[:2] in (("test", "("), ("executable", "(")) and all(name in _MESON_DECLARES_TESTS for name in called)


def _make_statements(script: str) -> list[_Statement]:
    """Each line is a statement. One of a recipe starts with a tab, as a word of its own."""
    lines = script.replace("\r\n", "\n").replace("\\\n", " ").split("\n")
    return [tuple(re.findall(r"^\t|\S+", line)) for line in lines if line.strip() and not line.startswith("#")]


def _make_may_list_files(statement: _Statement) -> bool:
    return statement[0] != "\t" and statement[1:2] in (("=",), (":=",), ("+=",), ("?=",))


_CMAKE = _Syntax(_cmake_statements, _cmake_may_list_files, _cmake_new_tests)
_MESON = _Syntax(_meson_statements, lambda statement: True, _meson_new_tests)
_MAKE = _Syntax(_make_statements, _make_may_list_files, lambda statements, old_words: set())


def _syntax_of(path: str) -> _Syntax | None:
    name = PurePosixPath(path).name
    if name == "CMakeLists.txt" or name.endswith(".cmake"):
        return _CMAKE
    if name == "meson.build":
        return _MESON
    return _MAKE if name in ("GNUmakefile", "Makefile", "makefile", "Makefile.am") or name.endswith(".mk") else None
