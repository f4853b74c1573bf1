"""SWE-bench instances, each split into what a run may see and what only the grading may."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from core.errors import InputError, located
from core.issues import issue_text
from core.records import Record, storable
from core.tables import Row, read_table, text_of

MAX_DATA_BYTES = 1_000_000_000
MAX_INSTANCES = 100_000
_ID = re.compile(r"\w[\w.+/-]{0,199}")
_REPO = re.compile(r"(?:https://github\.com/)?(\w[\w.-]*/\w[\w.-]*?)(?:\.git)?")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


class Problem(Record):
    """All that a run gets. An instance's hints are not even stored."""

    id: str
    statement: str
    repo: str = ""
    """As on GitHub: owner/name."""
    base_commit: str = ""
    version: str = ""
    image: str = ""


class Solution(Record):
    patch: bytes = b""
    test_patch: bytes = b""
    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()


class Instance(NamedTuple):
    problem: Problem
    solution: Solution


def read_instances(files: Iterable[tuple[str, bytes]]) -> list[Instance]:
    found: dict[str, Instance] = {}
    for name, data in files:
        for where, key, row in rows_by_instance(data, name):
            with located(where):
                instance = _instance(key, row)
            if found.setdefault(key, instance) != instance:
                raise InputError(f"{where}: it is there twice, with different content.")
            if len(found) > MAX_INSTANCES:
                raise InputError(f"A data set holds at most {MAX_INSTANCES:,} instances.")
    return list(found.values())


def rows_by_instance(data: bytes, name: str) -> Iterator[tuple[str, str, Row]]:
    """Each row of a file, after the words that locate it in a message, and its instance's id."""
    rows = read_table(data, name, ["instance_id"], MAX_DATA_BYTES)
    if not rows:
        raise InputError(f"{name} has no rows.")
    for number, row in enumerate(rows, 1):
        key = text_of(row, "instance_id")
        if not _ID.fullmatch(key):
            fault = f"“{key[:60]}” is not an instance_id" if key else "it has no instance_id"
            raise InputError(f"{name}, row {number}: {fault}.")
        yield f"{name}, row {number} ({key})", key, row


def patch_of(value: Any) -> bytes:
    """The same however its file was saved. A diff whose own header ends in CRLF was converted as a whole."""
    if not isinstance(value, str | None):
        raise InputError("its patch is not text.")
    text = (value or "").lstrip()
    text = text.replace("\r\n", "\n") if text.partition("\n")[0].endswith("\r") else text
    try:
        return (text if not text or text.endswith("\n") else f"{text}\n").encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise InputError("its patch is not valid Unicode.") from error


def _instance(key: str, row: Row) -> Instance:
    repo, commit = text_of(row, "repo"), text_of(row, "base_commit").lower()
    if not (statement := text_of(row, "problem_statement")):
        raise InputError("it has no problem_statement.")
    if not (named := _REPO.fullmatch(repo)) and repo:
        raise InputError(f"its repo must read owner/name, not “{repo[:60]}”.")
    if commit and not re.fullmatch(r"[0-9a-f]{7,40}", commit):
        raise InputError(f"its base_commit must be a commit's id, not “{commit[:60]}”.")
    problem = Problem(
        id=key,
        statement=issue_text(statement),
        repo=named[1] if named else "",
        base_commit=commit,
        version=text_of(row, "version"),
        image=text_of(row, "image", "image_name", "docker_image"),
    )
    solution = Solution(
        patch=patch_of(row.get("patch")),
        test_patch=patch_of(row.get("test_patch")),
        fail_to_pass=_names(row, "fail_to_pass"),
        pass_to_pass=_names(row, "pass_to_pass"),
    )
    return Instance(problem, solution)


def _names(row: Row, column: str) -> list[str]:
    """A list, or its text as JSON, Python or NumPy prints it."""
    value = row.get(column) or []
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError, RecursionError):
            try:
                value = json.loads(value)
            except ValueError:
                if re.fullmatch(r"\[[\s,]*\]", _QUOTED.sub("", value).strip()):
                    value = [ast.literal_eval(name) for name in _QUOTED.findall(value)]
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise InputError(f"its {column.upper()} is not a whole list of tests. A spreadsheet cuts long cells.")
    return [storable(name) for name in value]
