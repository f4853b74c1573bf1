"""This module lists the issues on which the ranking is fitted and measured, and what their real fixes changed."""

import re
from collections.abc import Collection

from benchmarks.data import BenchmarkData, Row
from benchmarks.examples import half_of
from benchmarks.ranking_split import DEVELOPMENT, HELD_OUT
from core.errors import InputError
from core.issues.issue import Issue, read_issue
from core.repo.diffs import read_diff
from core.repo.git import Git
from core.repo.snapshot import Snapshot

TOPS = (1, 3, 5)
PYTHON = "Python"
OTHER_LANGUAGES = "Other languages"
_NO_CODE = re.compile(r"\.(md|rst|txt|adoc|markdown|json|toml|ya?ml|lock|cfg|ini|snap|html)$|(^|/)[^./]+$")


def development_issues(data: BenchmarkData) -> dict[str, list[Row]]:
    """Returns the issues by their group. Of Lite, it takes only the older half of each repository's issues."""
    return {
        PYTHON: lite_half(data, "older") + _available(data, "dev.jsonl", DEVELOPMENT),
        OTHER_LANGUAGES: _available(data, "multilingual.jsonl", DEVELOPMENT),
    }


def held_out_issues(data: BenchmarkData) -> dict[str, list[Row]]:
    return {
        PYTHON: _available(data, "dev.jsonl", HELD_OUT),
        OTHER_LANGUAGES: _available(data, "multilingual.jsonl", HELD_OUT),
    }


def lite_half(data: BenchmarkData, half: str) -> list[Row]:
    instances = _available(data, "lite.jsonl", DEVELOPMENT)
    chosen = []
    for repository in sorted({instance["repo"] for instance in instances}):
        chosen += half_of([instance for instance in instances if instance["repo"] == repository], half)
    return chosen


def _available(data: BenchmarkData, file_name: str, repositories: Collection[str]) -> list[Row]:
    """Returns the instances of these repositories whose base commit is in a clone."""
    instances = [row for row in data.rows(file_name) if row["repo"] in repositories and data.clone(row).exists()]
    return [row for row in instances if Git(data.clone(row)).commit_of(row["base_commit"])]


def issue_of(instance: Row) -> Issue:
    return read_issue(instance["problem_statement"])


def gold_files(instance: Row) -> set[str]:
    """Returns the existing code files that the fix changed. A changelog counts only if there are none."""
    paths = {file.path for file in read_diff(instance["patch"].encode()) if not file.created}
    return {path for path in paths if not _NO_CODE.search(path)} or paths


def gold_functions(snapshot: Snapshot, patch: str) -> set[str]:
    """Returns "PATH NAME" for each function that exists before the patch, and in which the patch changes a line.

    A change to a local function counts for the function that holds it.
    """
    try:
        patched = snapshot.with_patch(patch.encode())
    except InputError:  # A data set's patch may lack the content of a binary file.
        return set()
    functions = set()
    for file in read_diff(patch.encode()):
        if file.path not in snapshot.files or file.path not in patched.files or not file.hunks:
            continue
        existing_names = {element.name for element in snapshot.source(file.path).outline.elements}
        changed_lines = [line for hunk in file.hunks for line in hunk if line.sign != " " and line.text.strip()]
        for line in changed_lines:
            side = snapshot if line.sign == "-" else patched
            enclosing = side.source(file.path).outline.around(line.old or line.new or 0)
            name = next((element.name for element in enclosing if element.kind == "function"), None)
            if name in existing_names:
                functions.add(f"{file.path} {name}")
    return functions
