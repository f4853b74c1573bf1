"""These commands change a file. Every line that they do not change keeps its bytes."""

import re

from pydantic import Field

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext, CommandFailed
from core.agents.commands.reading import numbered_lines
from core.errors import InputError
from core.repair.draft import Draft
from core.repair.matching import Match, find_matches, nearest_matches
from core.repo.source import Source
from core.wording import count, list_first_few

CONTEXT_LINES = 3
"""After a change, the agent is shown this many lines above and below it."""
MAX_LINES_SHOWN = 30


class WriteCommand(AgentCommand):
    """Create a file, or replace its whole content. With a range, replace just those lines."""

    name = "write"
    group = "editing"
    word_arguments = ("path",)
    block_arguments = ("content",)

    path: str
    content: str
    start_line: int | None = Field(None, ge=1)
    end_line: int | None = Field(None, ge=1)

    def execute(self, context: CommandContext) -> str:
        path = context.require_writable(self.path)
        if self.start_line or self.end_line:
            source = context.source(path)
            change = _replace_range(source, self.start_line, self.end_line, _split_lines(self.content))
            return _apply(context, source, change)
        if path in context.snapshot.entries:
            source = context.source(path)
            change = Match(0, len(source.lines), _split_lines(self.content))
            return _apply(context, source, change, show_lines=False)
        return _save(context, Source(path, b""), self.content.encode(), f"Created {path}.")


class EditCommand(AgentCommand):
    """Replace an old text, which must stand just once in the file, with a new one."""

    name = "edit"
    group = "editing"
    word_arguments = ("path",)
    block_arguments = ("old", "new")

    path: str
    old: str = Field(pattern=r"\S")
    new: str

    def execute(self, context: CommandContext) -> str:
        source = context.source(context.require_writable(self.path))
        old_lines = _split_lines(self.old)
        new_lines = _split_lines(self.new)
        # `find` tries ever looser ways of matching. The first way that matches anything decides.
        for matches in find_matches(source.lines, old_lines, new_lines):
            if len(matches) == 1:
                return _apply(context, source, matches[0])
            if matches:
                places = list_first_few([match.start + 1 for match in matches], 6)
                raise InputError(f"The old text stands at lines {places}. Give enough of it to tell which is meant.")

        message = [f"The old text is not in {source.path}."]
        if near_misses := nearest_matches(source.lines, old_lines, new_lines):
            _, closest = near_misses[0]
            message.append("The nearest is:")
            message += numbered_lines(source, closest.start + 1, closest.stop)[:MAX_LINES_SHOWN]
        raise InputError("\n".join(message))


class InsertCommand(AgentCommand):
    """Add content below a line of a file. Line 0 is the top."""

    name = "insert"
    group = "editing"
    word_arguments = ("path", "line")
    block_arguments = ("content",)

    path: str
    line: int = Field(ge=0)
    content: str

    def execute(self, context: CommandContext) -> str:
        source = context.source(context.require_writable(self.path))
        if self.line > len(source.lines):
            raise InputError(f"{source.path} has only {count(len(source.lines), 'line')}.")
        return _apply(context, source, Match(self.line, self.line, _split_lines(self.content)))


class DeleteCommand(AgentCommand):
    """Delete a file. With a range, delete just those lines."""

    name = "delete"
    group = "editing"
    word_arguments = ("path",)

    path: str
    start_line: int | None = Field(None, ge=1)
    end_line: int | None = Field(None, ge=1)

    def execute(self, context: CommandContext) -> str:
        path = context.require_writable(self.path)
        if self.start_line or self.end_line:
            source = context.source(path)
            return _apply(context, source, _replace_range(source, self.start_line, self.end_line, []))
        context.write_files(dict.fromkeys(context.files_under(path), None))
        return f"Deleted {path}."


def _split_lines(text: str) -> list[str]:
    """Returns the lines of a text. Unlike `str.splitlines`, it splits only at LF and CRLF."""
    if not text:
        return []
    without_last_break = re.sub(r"\r?\n\Z", "", text)
    return re.split(r"\r?\n", without_last_break)


def _replace_range(source: Source, first: int | None, last: int | None, new_lines: list[str]) -> Match:
    """Returns the change that replaces the lines `first` to `last`, counted from 1. `last` defaults to `first`."""
    last = last or first
    if first and last and first <= last <= len(source.lines):
        return Match(first - 1, last, new_lines)
    raise InputError(f"A range must run forwards, within lines 1 to {len(source.lines)} of {source.path}.")


def _apply(context: CommandContext, source: Source, change: Match, *, show_lines: bool = True) -> str:
    """Makes a change, and returns a message with the lines around it, since their numbers have moved."""
    draft = Draft(source)
    draft.change(change)
    if draft.data == source.data:
        return f"{source.path} was like that already."
    message = [f"Changed {source.path}."]
    if show_lines:
        first = max(1, change.start + 1 - CONTEXT_LINES)
        last = change.start + min(len(change.lines), MAX_LINES_SHOWN) + CONTEXT_LINES
        message += numbered_lines(Source(source.path, draft.data), first, last)
    return _save(context, source, draft.data, "\n".join(message))


def _save(context: CommandContext, before: Source, data: bytes, message: str) -> str:
    """Writes the file and returns the message. A new syntax error is written too, but the command then fails."""
    context.write_files({before.path: data})
    if error := before.language.new_syntax_error(before.data, data):
        raise CommandFailed(f"{message}\nIt now has a syntax error: {error}.")
    return message
