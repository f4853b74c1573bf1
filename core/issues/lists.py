"""Reads many issues at once, from a tracker's JSON or CSV export, or from Markdown files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import InputError, located
from core.formats.tables import MAX_TABLE_BYTES, Row, read_table, read_text
from core.issues.listed_issue import KnownIssues, ListedIssue
from core.issues.rows import COMMENT_COLUMNS, TITLE_COLUMNS, issue_from_row
from core.server.policy import permitted_path

MAX_ISSUES = 5000
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".txt")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?P<fields>.*?)\n---[ \t]*(?:\n|$)", re.S)  # YAML between two "---" lines.
_TITLE_FIELD = re.compile(r"^title:(?P<title>.*)", re.I | re.M)


def files_at(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of a file, or of each Markdown file in a folder."""
    path = permitted_path(path)
    if not path.is_dir():
        yield path.name, _read_up_to_limit(path)
        return
    visible_files = path.rglob("[!.]*")
    for file in sorted(file for file in visible_files if file.suffix.lower() in _MARKDOWN_SUFFIXES):
        yield str(file.relative_to(path)), _read_up_to_limit(file)


def read_issue_list(files: Iterable[tuple[str, bytes]]) -> list[ListedIssue]:
    """Returns the issues in these named files. An issue that occurs twice is returned once."""
    issues = KnownIssues()
    for name, data in files:
        is_markdown = name.lower().endswith(_MARKDOWN_SUFFIXES)
        rows = _markdown_rows(name, read_text(data, name)) if is_markdown else _table_rows(name, data)
        if len(issues.by_id) + len(rows) > MAX_ISSUES:
            raise InputError(f"There are over {MAX_ISSUES:,} issues. Import them in parts.")
        for row_number, row in enumerate(rows, 1):
            with located(name if is_markdown else f"{name}, entry {row_number}"):
                _add(issues, issue_from_row(row).but(is_file=is_markdown))
    if not issues.by_id:
        raise InputError("There is no issue to import. Give JSON, CSV, or a folder of Markdown files.")
    return list(issues.by_id.values())


def _add(issues: KnownIssues, issue: ListedIssue) -> None:
    """Two versions of an issue become one if the longer holds all of the shorter, such as one with its comments."""
    position = issues.find(issue)
    if position is None:
        issues.put(len(issues.by_id), issue)
        return
    shorter, longer = sorted([issues.by_id[position], issue], key=lambda version: len(version.text))
    if longer.text.startswith(shorter.text) and longer.title == shorter.title:
        issues.put(position, shorter.updated_by(longer))
    elif issue.is_file or not (issue.number or issue.url):
        issues.put(len(issues.by_id), issue)
    else:
        raise InputError(f"Two different issues are both called {issue.number or issue.url}.")


def _table_rows(name: str, data: bytes) -> list[Row]:
    """GitHub's API lists pull requests among the issues, and marks them with an object."""
    rows = read_table(data, name, TITLE_COLUMNS, repeated=COMMENT_COLUMNS)
    return [row for row in rows if not isinstance(row.get("pull_request"), dict)]


def _read_up_to_limit(file: Path) -> bytes:
    """Reads at most one byte past the limit, which is enough for `read_text` to refuse the file."""
    try:
        with permitted_path(file).open("rb") as opened:
            return opened.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error


def _markdown_rows(name: str, text: str) -> list[Row]:
    """Returns a Markdown file as one row, or no row if the file is empty."""
    body = re.sub(r"\r\n?", "\n", text).strip()
    if not body:
        return []
    title = ""
    if front_matter := _FRONT_MATTER.match(body):
        body = body[front_matter.end() :]
        if title_field := _TITLE_FIELD.search(front_matter["fields"]):
            title = title_field["title"].strip(" \"'")
    name_without_suffix = name.rpartition(".")[0]
    return [{"title": title, "body": body, "number": name_without_suffix}]
