"""Reads many issues at once, from the JSON of `gh issue list`, a CSV table, or Markdown files."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import InputError, located
from core.formats.tables import MAX_TABLE_BYTES, Row, cell_text, read_table, read_text
from core.issues.issue import Issue, issue_text
from core.server.policy import permitted_path

MAX_ISSUES = 5000
_TITLE_COLUMNS = ("title", "summary", "subject")
_BODY_COLUMNS = ("body", "description", "details", "text")
_NUMBER_COLUMNS = ("number", "issue_number", "iid", "issue_key", "key", "#", "id", "issue_id")
_URL_COLUMNS = ("html_url", "web_url", "url", "link")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".txt")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?P<fields>.*?)\n---[ \t]*(?:\n|$)", re.S)  # YAML between two "---" lines.
_TITLE_FIELD = re.compile(r"^title:(?P<title>.*)", re.I | re.M)
_AROUND_A_NUMBER = re.compile(r"^#|(?<=\d)\.0$")  # The "#" of "#7", and the ".0" of a spreadsheet's "7.0".


class ListedIssue(Issue):
    """A ListedIssue is an issue that was imported from a list."""

    @property
    def key(self) -> str:
        """Returns the identity by which a second import recognises the issue."""
        return self.url or self.number or hashlib.sha256(self.text.encode()).hexdigest()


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
    issues_by_key: dict[str, ListedIssue] = {}
    for name, data in files:
        is_markdown = name.lower().endswith(_MARKDOWN_SUFFIXES)
        rows = _markdown_rows(name, read_text(data, name)) if is_markdown else read_table(data, name, _TITLE_COLUMNS)
        if len(issues_by_key) + len(rows) > MAX_ISSUES:
            raise InputError(f"There are over {MAX_ISSUES:,} issues. Import them in parts.")
        for row_number, row in enumerate(rows, 1):
            with located(name if is_markdown else f"{name}, entry {row_number}"):
                issue = _issue_from_row(row)
            first_with_key = issues_by_key.setdefault(issue.key, issue)
            if first_with_key != issue:
                raise InputError(f"{name}: two different issues are both called {issue.key}.")
    if not issues_by_key:
        raise InputError("There is no issue to import. Give JSON, CSV, or a folder of Markdown files.")
    return list(issues_by_key.values())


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


def _issue_from_row(row: Row) -> ListedIssue:
    title = cell_text(row, *_TITLE_COLUMNS)
    body = cell_text(row, *_BODY_COLUMNS)
    if not title and not body:
        raise InputError("It has neither a title nor a body. Fill one in, or ask gh for --json number,title,body,url.")
    one_line_title = " ".join(title.split())
    text = "\n\n".join([one_line_title, body, *_comment_texts(row)])
    written_number = unicodedata.normalize("NFKC", cell_text(row, *_NUMBER_COLUMNS))
    number = _AROUND_A_NUMBER.sub("", written_number)[:200]
    return ListedIssue(text=issue_text(text.encode(errors="replace")), url=cell_text(row, *_URL_COLUMNS), number=number)


def _comment_texts(row: Row) -> list[str]:
    comments = row.get("comments")
    if not isinstance(comments, list):  # Some exports hold only the number of comments.
        return []
    return [f"Comment:\n{comment['body']}" for comment in comments if isinstance(comment, dict) and comment.get("body")]
