"""This module splits an example's script into statements, and checks a script that a person or a model has written."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Literal

from core.errors import InputError
from core.issue_examples.example import ExampleLanguage, IssueExample, Statement, Step
from core.issue_examples.javascript.splitting import split_javascript
from core.issue_examples.python_sessions import script_from_pasted_text
from core.issue_examples.python_statements import split_python
from core.issue_examples.shell.splitting import split_shell
from core.records import storable

MAX_SCRIPT_CHARACTERS = 100_000
MAX_STATEMENTS = 300
MAX_FILES = 50
MAX_FILE_CHARACTERS = 200_000
MAX_PATH_CHARACTERS = 200

SPLITTERS: dict[ExampleLanguage, Callable[[str], list[Step]]] = {
    "python": split_python,
    "javascript": split_javascript,
    "shell": split_shell,
}
"""Each of these splits a script, or raises an InputError that names the line."""
PASTE_READERS: dict[ExampleLanguage, Callable[[str], str]] = {"python": script_from_pasted_text}
"""Each of these turns a pasted session into a script, and leaves a script as it is."""


def statements_of(example: IssueExample) -> list[Statement]:
    """Returns the script's statements in their order. Raises InputError if the script cannot be split."""
    if example.language not in SPLITTERS:
        raise InputError(f"An example cannot be written in {example.language}.")
    digest = hashlib.sha256(json.dumps([example.language, example.files], sort_keys=True).encode())
    statements = []
    for step in SPLITTERS[example.language](example.script):
        digest.update(json.dumps(step.normal_form or step.code).encode())
        statements.append(Statement(digest.hexdigest()[:16], step.code, step.reported, step.expected, step.asserts))
    return statements


def written_example(
    script: str,
    language: ExampleLanguage = "python",
    files: Mapping[str, str] | None = None,
    author: Literal["issue", "person", "model"] = "person",
) -> IssueExample:
    """Returns the example that this text is. Raises InputError if it is empty, too large or cannot be split."""
    if len(script) > MAX_SCRIPT_CHARACTERS:
        raise InputError(f"The example is longer than {MAX_SCRIPT_CHARACTERS:,} characters.")
    if language not in SPLITTERS:
        raise InputError(f"An example cannot be written in {language}.")
    script = storable(script).replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    if language in PASTE_READERS:
        script = PASTE_READERS[language](script)
    example = IssueExample(language=language, script=script, files=_checked_files(files or {}), author=author)
    statements = statements_of(example)
    if not statements:
        raise InputError("The example has no statement.")
    if len(statements) > MAX_STATEMENTS:
        raise InputError(f"The example has more than {MAX_STATEMENTS} statements.")
    return example


def _checked_files(files: Mapping[str, str]) -> dict[str, str]:
    if len(files) > MAX_FILES:
        raise InputError(f"The example has more than {MAX_FILES} files.")
    for path, content in files.items():
        if not is_safe_path(path):
            raise InputError(f"The example's file {path[:100]!r} needs a plain relative path, such as data/rows.csv.")
        if any(str(parent) in files for parent in PurePosixPath(path).parents):
            raise InputError(f"The example's file {path} lies below another of its files.")
        if len(content) > MAX_FILE_CHARACTERS:
            raise InputError(f"The example's file {path} is longer than {MAX_FILE_CHARACTERS:,} characters.")
    return {path: storable(content) for path, content in files.items()}


def is_safe_path(path: str) -> bool:
    """Says whether a file of this name stays inside the example's folder, and can be stored in a snapshot."""
    if len(path) > MAX_PATH_CHARACTERS or not path.isprintable() or path.startswith("~"):
        return False
    if "\\" in path or ":" in path:
        return False
    return all(part.lower().rstrip(". ") not in ("", ".git", "git~1") for part in path.split("/"))
