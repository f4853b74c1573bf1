"""Many issues at once: the JSON of `gh issue list`, a CSV table, or Markdown files."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import InputError
from core.issues import Issue, issue_text
from core.policy import permitted_path
from core.tables import MAX_TABLE_BYTES, Row, read_table, read_text, text_of

MAX_ISSUES = 5000
TITLES = ("title", "summary", "subject")
_BODIES = ("body", "description", "details", "text")
_NUMBERS = ("number", "issue_number", "iid", "issue_key", "key", "#", "id", "issue_id")
_URLS = ("html_url", "web_url", "url", "link")
_PROSE = (".md", ".markdown", ".txt")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.S)


class ListedIssue(Issue):
    number: str = ""
    """As its tracker or its file calls it."""

    @property
    def key(self) -> str:
        """By which a second import knows it."""
        return self.url or self.number or hashlib.sha256(self.text.encode()).hexdigest()


def files_at(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and content of a file, or of each Markdown file in a folder."""
    path = permitted_path(path)
    found = sorted(each for each in path.rglob("[!.]*") if each.suffix.lower() in _PROSE) if path.is_dir() else [path]
    for file in found:
        try:
            with permitted_path(file).open("rb") as opened:
                yield str(file.relative_to(path)) if path.is_dir() else file.name, opened.read(MAX_TABLE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from error


def read_issue_list(files: Iterable[tuple[str, bytes]]) -> list[ListedIssue]:
    issues: dict[str, ListedIssue] = {}
    for name, data in files:
        prose = name.lower().endswith(_PROSE)
        rows = _from_markdown(name, read_text(data, name)) if prose else read_table(data, name, TITLES)
        if len(issues) + len(rows) > MAX_ISSUES:
            raise InputError(f"There are over {MAX_ISSUES:,} issues. Import them in parts.")
        for place, row in enumerate(rows, 1):
            try:
                issue = _issue(row)
            except InputError as error:
                raise InputError(f"{name}{'' if prose else f', entry {place}'}: {error}") from error
            if issues.setdefault(issue.key, issue) != issue:
                raise InputError(f"{name}: two different issues are both called {issue.key}.")
    if not issues:
        raise InputError("There is no issue to import. Give JSON, CSV, or a folder of Markdown files.")
    return list(issues.values())


def _from_markdown(name: str, text: str) -> list[Row]:
    text = re.sub(r"\r\n?", "\n", text).strip()
    front = _FRONT_MATTER.match(text)
    title = re.search(r"(?im)^title:(.*)", front[1]) if front else None
    row = {"title": title[1].strip(" \"'") if title else "", "body": text[front.end() if front else 0 :]}
    return [row | {"number": name.rpartition(".")[0]}] if text else []


def _issue(row: Row) -> ListedIssue:
    comments = row["comments"] if isinstance(row.get("comments"), list) else []
    said = [f"Comment:\n{each['body']}" for each in comments if isinstance(each, dict) and each.get("body")]
    if not (text_of(row, *TITLES) or text_of(row, *_BODIES)):
        raise InputError("It has neither a title nor a body. Fill one in, or ask gh for --json number,title,body,url.")
    text = "\n\n".join([" ".join(text_of(row, *TITLES).split()), text_of(row, *_BODIES), *said])
    number = re.sub(r"^#|(?<=\d)\.0$", "", unicodedata.normalize("NFKC", text_of(row, *_NUMBERS)))
    return ListedIssue(text=issue_text(text.encode(errors="replace")), url=text_of(row, *_URLS), number=number[:200])
