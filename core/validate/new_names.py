"""A test that failed only because it uses a name which the patch adds shows that the name exists, and no fix."""

import ast
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from core.repo.languages.python import read_any_version
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.reports import DOES_NOT_COMPILE

_WORD = re.compile(r"[A-Za-z_]\w*")
_NAME_IS_MISSING = re.compile(
    r"""
    # Python
      cannot[ ]import[ ]name | No[ ]module[ ]named | has[ ]no[ ]attribute | does[ ]not[ ]have[ ]the[ ]attribute
    | unexpected[ ]keyword[ ]argument | is[ ]not[ ]defined | \b(?:hasattr|getattr|dir|vars)\(
    # JavaScript and TypeScript
    | is[ ]not[ ]a[ ](?:function|constructor) | does[ ]not[ ]provide[ ]an[ ]export | has[ ]no[ ]exported[ ]member
    | Cannot[ ]find[ ](?:module|package) | Failed[ ]to[ ](?:load[ ]url|resolve[ ]import) | Named[ ]export
    # Go, Rust, Java and C
    | undefined | cannot[ ]find | no[ ]method[ ]named | unresolved[ ]import | symbol: | implicit[ ]declaration
    """,
    re.VERBOSE,
)
_TOO_MANY_ARGUMENTS = re.compile(r"(\w+)\(\) takes .*positional arguments? but")


def added_names(unpatched: Snapshot, patched: Snapshot, paths: Iterable[str]) -> set[str]:
    """Returns the names that the patch brings to these source files: modules, definitions, parameters and others."""
    names: set[str] = set()
    for path in paths:
        old = unpatched.read(path)
        new = patched.read(path) or b""
        if old is None:
            names.update(PurePosixPath(path).with_suffix("").parts[-2:])
        names |= _words(new) - _words(old or b"")
        # A new method or parameter may share its name with something that the file had before.
        new_definitions = _definitions(path, new) - _definitions(path, old or b"")
        names.update(definition.rpartition(".")[2] for definition in new_definitions)
    return names


def added_file_names(unpatched: Snapshot, paths: Iterable[str]) -> set[str]:
    """Returns a name for each new file, such as `rates.json`. If another file has that name, its folder precedes it."""
    new_files = [PurePosixPath(path) for path in paths if path not in unpatched.entries]
    old_names = {path.rpartition("/")[2] for path in unpatched.entries} if new_files else set()
    return {"/".join(file.parts[-2:]) if file.name in old_names else file.name for file in new_files}


def names_used_by(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    return {word for path in paths for word in _words(snapshot.read(path) or b"")}


def lacked_name(failure: str, new_names: set[str]) -> str | None:
    """Returns the new name that a failure's output says is missing, or None if it failed for another reason."""
    for line in _error_lines(failure):
        if missing_files := sorted(name for name in new_names if not _WORD.fullmatch(name) and name in line):
            return missing_files[0]
        if too_many := _TOO_MANY_ARGUMENTS.search(line):
            return f"another argument of {too_many[1]}"
        # "'NoneType' object has no attribute" is a fault of the code, whatever the attribute's name.
        if _NAME_IS_MISSING.search(line) and "NoneType" not in line:
            missing = [word for word in _WORD.findall(_NAME_IS_MISSING.sub("", line)) if word in new_names]
            if missing:
                return str(missing[-1])
    # The test has not run at all, so it has shown no fault. A changed signature is the usual cause.
    return "code that it compiles with" if failure.startswith(DOES_NOT_COMPILE) else None


def _error_lines(failure: str) -> list[str]:
    """pytest prints the test's code too, and starts the lines of the error itself with "E"."""
    lines = failure.splitlines()
    return [line for line in lines if line.startswith("E  ")] or lines


def _words(data: bytes) -> set[str]:
    return set(_WORD.findall(data.decode(errors="replace")))


def _definitions(path: str, data: bytes) -> set[str]:
    """Returns the dotted names of a file's definitions and, in Python, of each function's parameters."""
    names = {element.name for element in Source(path, data).outline.elements}
    reading = read_any_version(data) if path.endswith(".py") else None
    for node in ast.walk(reading.tree) if reading else ():
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names.update(f"{node.name}.{parameter.arg}" for parameter in [*node.args.args, *node.args.kwonlyargs])
    return names
