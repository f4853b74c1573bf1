"""Refuses a patch that leaves a notebook, or a JSON, TOML or YAML file, unreadable."""

import re
from pathlib import PurePosixPath

from core.errors import InputError
from core.repo.languages.data_files import data_syntax_error, is_data_file, is_template
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_FIXTURE_FOLDER = re.compile(r"(^|/)(_*fixtures?_*|testing|specs?|tests?[-_][^/]+|[^/]+[-_]tests?)/")


def check_data_file(snapshot: Snapshot, patched: Snapshot, path: str) -> None:
    """Raises if the patch breaks this file. A test's data may be broken on purpose, and is not checked."""
    if not is_data_file(path) or is_test(path) or _FIXTURE_FOLDER.search(path):
        return
    content = patched.read(path) or b""
    error = data_syntax_error(path, content)
    if error is None:
        return
    old_contents = [snapshot.read(origin) or b"" for origin in _possible_origins(snapshot, patched, path)]
    if any(data_syntax_error(path, old_content) for old_content in old_contents):
        return
    has_become_template = is_template(content) and not any(is_template(old_content) for old_content in old_contents)
    if not has_become_template:
        raise InputError(f"It leaves a syntax error in {path}: {error}.")


def _possible_origins(snapshot: Snapshot, patched: Snapshot, path: str) -> list[str]:
    """Returns the file itself if it existed, or else the files of which it may be a rename or an exact copy."""
    if path in snapshot.entries:
        return [path]
    suffix = PurePosixPath(path).suffix
    blob = patched.entries[path].blob
    return [
        other
        for other, entry in snapshot.entries.items()
        if entry.blob == blob or (other.endswith(suffix) and other not in patched.entries)
    ]
