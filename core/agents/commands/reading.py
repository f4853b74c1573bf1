"""Commands that look at the work copy. They see what a prompt may see: no secret, and nothing behind a link."""

from fnmatch import fnmatch
from itertools import accumulate
from typing import TYPE_CHECKING

from pydantic import Field

from core.agents.commands.command import Command, listing
from core.errors import InputError
from core.localize.similar import similar_code
from core.repo.git import NO_COMPLAINT, GitError
from core.repo.source import Source

if TYPE_CHECKING:
    from core.agents.desk import Desk

CAT_CHARACTERS = 12_000
LINE_CHARACTERS = 500


def numbered(source: Source, first: int, last: int) -> list[str]:
    lines = enumerate(source.lines[first - 1 : last], first)
    return [f"{number}|{line[:LINE_CHARACTERS]}{' […]' * (len(line) > LINE_CHARACTERS)}" for number, line in lines]


class Grep(Command):
    """Show the lines that match a regular expression, in all files or under a path."""

    group, words = "reading", ("pattern", "path")
    pattern: str = Field(pattern=r"^[^\x00]+$", max_length=1000)
    path: str = ""

    def carry_out(self, desk: "Desk") -> str:
        snapshot, files = desk.snapshot, set(desk.files_under(self.path))
        under = [f":(literal){path}"] if (path := desk.path(self.path)) else []
        try:
            found = snapshot.git("grep", "-nIPz", "-e", self.pattern, snapshot.tree, "--", *under)
        except GitError as error:
            if str(error) != NO_COMPLAINT:
                raise InputError(f"This is no usable regular expression: {error}.") from error
            found = b""
        rows = (row.partition(":")[2].split("\0", 2) for row in found.decode(errors="replace").split("\n"))
        lines = [f"{row[0]}:{row[1]}: {row[2].strip()[:200]}" for row in rows if row[0] in files]
        return listing(lines, 50, "No line matches.")


class Find(Command):
    """List the files whose path holds a text, or matches a pattern such as *.py."""

    group, words = "reading", ("pattern",)
    pattern: str = Field(min_length=1, max_length=300)

    def carry_out(self, desk: "Desk") -> str:
        wanted = self.pattern.lower().removeprefix("./").replace("**/", "*")
        found = [
            path
            for path in desk.snapshot.files
            if wanted in path.lower() or fnmatch(path.lower(), wanted) or fnmatch(path.lower(), f"*/{wanted}")
        ]
        return listing(found, 100, "No file matches.")


class Ls(Command):
    """List a folder."""

    group, words = "reading", ("path",)
    path: str = ""

    def carry_out(self, desk: "Desk") -> str:
        folder = desk.path(self.path) or desk.snapshot.subfolder
        inside = (path.removeprefix(f"{folder}/").partition("/") for path in desk.files_under(folder))
        return listing(list(dict.fromkeys(name + slash for name, slash, _ in inside)), 200, "It is empty.")


class Cat(Command):
    """Show a file, or some of its lines. Each line comes after its number and a bar."""

    group, words = "reading", ("path",)
    path: str
    start_line: int = Field(1, ge=0)
    end_line: int | None = Field(None, ge=1)

    def carry_out(self, desk: "Desk") -> str:
        source, first = desk.source(self.path), self.start_line or 1
        lines = numbered(source, first, self.end_line or len(source.lines))
        shown = sum(size <= CAT_CHARACTERS for size in accumulate(map(len, lines)))
        if shown < len(source.lines):
            lines[shown:] = [f"[The file has {len(source.lines):,} lines.]"]
        return "\n".join(lines) or "The file is empty."


class Retrieve(Command):
    """Show the code that is most like a description, or like a piece of code."""

    group, rest = "reading", "query"
    query: str = Field(min_length=1)

    def carry_out(self, desk: "Desk") -> str:
        found = [
            "\n".join([str(span), *numbered(desk.snapshot.source(span.path), span.start, span.end)])
            for span in similar_code(desk.snapshot, self.query)
        ]
        return "\n\n".join(found) or "Nothing is like that."
