"""Commands that change a file. Every line that they do not change keeps its bytes."""

import re
from typing import TYPE_CHECKING

from pydantic import Field

from core.agents.commands.command import Command, Failed
from core.agents.commands.reading import numbered
from core.errors import InputError
from core.repair.draft import Draft
from core.repair.matching import Match, find, nearest
from core.repo.source import Source
from core.wording import count, some

if TYPE_CHECKING:
    from core.agents.desk import Desk

AROUND = 3


class Write(Command):
    """Create a file, or replace its whole content. With a range, replace just those lines."""

    group, words, blocks = "editing", ("path",), ("content",)
    path: str
    content: str
    start_line: int | None = Field(None, ge=1)
    end_line: int | None = Field(None, ge=1)

    def carry_out(self, desk: "Desk") -> str:
        path = desk.writable(self.path)
        if self.start_line or self.end_line:
            source = desk.source(path)
            return _change(desk, source, _range(source, self.start_line, self.end_line, _lines(self.content)))
        if path in desk.snapshot.entries:
            source = desk.source(path)
            return _change(desk, source, Match(0, len(source.lines), _lines(self.content)), show=False)
        return _keep(desk, Source(path, b""), self.content.encode(), f"Created {path}.")


class Edit(Command):
    """Replace an old text, which must stand just once in the file, with a new one."""

    group, words, blocks = "editing", ("path",), ("old", "new")
    path: str
    old: str = Field(pattern=r"\S")
    new: str

    def carry_out(self, desk: "Desk") -> str:
        source, old, new = desk.source(desk.writable(self.path)), _lines(self.old), _lines(self.new)
        matches = next(filter(None, find(source.lines, old, new)), [])
        if len(matches) > 1:
            places = some([match.start + 1 for match in matches], 6)
            raise InputError(f"The old text stands at lines {places}. Give enough of it to tell which is meant.")
        if not matches:
            near = [numbered(source, match.start + 1, match.stop) for _, match in nearest(source.lines, old, new)[:1]]
            hint = [line for lines in near for line in ["The nearest is:", *lines[:30]]]
            raise InputError("\n".join([f"The old text is not in {source.path}.", *hint]))
        return _change(desk, source, matches[0])


class Insert(Command):
    """Add content below a line of a file. Line 0 is the top."""

    group, words, blocks = "editing", ("path", "line"), ("content",)
    path: str
    line: int = Field(ge=0)
    content: str

    def carry_out(self, desk: "Desk") -> str:
        source = desk.source(desk.writable(self.path))
        if self.line > len(source.lines):
            raise InputError(f"{source.path} has only {count(len(source.lines), 'line')}.")
        return _change(desk, source, Match(self.line, self.line, _lines(self.content)))


class Delete(Command):
    """Delete a file. With a range, delete just those lines."""

    group, words = "editing", ("path",)
    path: str
    start_line: int | None = Field(None, ge=1)
    end_line: int | None = Field(None, ge=1)

    def carry_out(self, desk: "Desk") -> str:
        path = desk.writable(self.path)
        if self.start_line or self.end_line:
            source = desk.source(path)
            return _change(desk, source, _range(source, self.start_line, self.end_line, []))
        desk.keep(dict.fromkeys(desk.files_under(path)))
        return f"Deleted {path}."


def _lines(text: str) -> list[str]:
    return re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", text)) if text else []


def _range(source: Source, first: int | None, last: int | None, lines: list[str]) -> Match:
    if not (first and first <= (last or first) <= len(source.lines)):
        raise InputError(f"A range must run forwards, within lines 1 to {len(source.lines)} of {source.path}.")
    return Match(first - 1, last or first, lines)


def _change(desk: "Desk", source: Source, match: Match, *, show: bool = True) -> str:
    """The lines around it are shown, since their numbers have moved."""
    draft = Draft(source)
    draft.change(match)
    if draft.data == source.data:
        return f"{source.path} was like that already."
    first, last = max(1, match.start + 1 - AROUND), match.start + min(len(match.lines), 30) + AROUND
    around = numbered(Source(source.path, draft.data), first, last) if show else []
    return _keep(desk, source, draft.data, "\n".join([f"Changed {source.path}.", *around]))


def _keep(desk: "Desk", source: Source, data: bytes, said: str) -> str:
    desk.keep({source.path: data})
    if error := source.language.new_syntax_error(source.data, data):
        raise Failed(f"{said}\nIt now has a syntax error: {error}.")
    return said
