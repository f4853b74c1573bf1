"""These commands look at the work copy. Like any prompt, they show no secret and nothing behind a link."""

from fnmatch import fnmatch
from itertools import accumulate

from pydantic import Field

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext
from core.agents.output import first_lines
from core.errors import InputError
from core.localize.similar import similar_code
from core.repo.git import NO_ERROR_MESSAGE, GitError
from core.repo.source import Source

CAT_CHARACTERS = 12_000
LINE_CHARACTERS = 500
GREP_LINE_CHARACTERS = 200


def numbered_lines(source: Source, first: int, last: int) -> list[str]:
    """Returns the lines `first` to `last`, counted from 1, in the form `12|text`. A very long line is cut."""
    numbered = []
    for number, line in enumerate(source.lines[first - 1 : last], first):
        shown = line if len(line) <= LINE_CHARACTERS else f"{line[:LINE_CHARACTERS]} […]"
        numbered.append(f"{number}|{shown}")
    return numbered


class GrepCommand(AgentCommand):
    """Show the lines that match a regular expression, in all files or under a path."""

    name = "grep"
    group = "reading"
    word_arguments = ("pattern", "path")

    pattern: str = Field(pattern=r"^[^\x00]+$", max_length=1000)
    path: str = ""

    def execute(self, context: CommandContext) -> str:
        readable = set(context.files_under(self.path))
        lines = []
        for row in self._git_grep(context).split("\n"):
            # A row has the form TREE:PATH\0NUMBER\0TEXT.
            path, _, number_and_text = row.partition(":")[2].partition("\0")
            if path in readable:
                number, text = number_and_text.split("\0", 1)
                lines.append(f"{path}:{number}: {text.strip()[:GREP_LINE_CHARACTERS]}")
        return first_lines(lines, 50, if_empty="No line matches.")

    def _git_grep(self, context: CommandContext) -> str:
        snapshot = context.snapshot
        try:
            output = snapshot.git(
                "grep", "-nIPz", "-e", self.pattern, snapshot.tree, "--", *context.pathspec(self.path)
            )
        except GitError as error:
            if str(error) == NO_ERROR_MESSAGE:  # git fails without a message when nothing matches.
                return ""
            raise InputError(f"This is no usable regular expression: {error}.") from error
        return output.decode(errors="replace")


class FindCommand(AgentCommand):
    """List the files whose path holds a text, or matches a pattern such as *.py."""

    name = "find"
    group = "reading"
    word_arguments = ("pattern",)

    pattern: str = Field(min_length=1, max_length=300)

    def execute(self, context: CommandContext) -> str:
        pattern = self.pattern.lower().removeprefix("./").replace("**/", "*")
        paths = [path for path in context.snapshot.files if _path_matches(path.lower(), pattern)]
        return first_lines(paths, 100, if_empty="No file matches.")


def _path_matches(path: str, pattern: str) -> bool:
    return pattern in path or fnmatch(path, pattern) or fnmatch(path, f"*/{pattern}")


class LsCommand(AgentCommand):
    """List a folder."""

    name = "ls"
    group = "reading"
    word_arguments = ("path",)

    path: str = ""

    def execute(self, context: CommandContext) -> str:
        folder = context.normalize_path(self.path) or context.snapshot.subfolder
        names = []
        for path in context.files_under(folder):
            name, slash, _ = path.removeprefix(f"{folder}/").partition("/")
            names.append(name + slash)
        return first_lines(list(dict.fromkeys(names)), 200, if_empty="It is empty.")


class CatCommand(AgentCommand):
    """Show a file, or some of its lines. Each line comes after its number and a bar."""

    name = "cat"
    group = "reading"
    word_arguments = ("path",)

    path: str
    start_line: int = Field(1, ge=0)
    end_line: int | None = Field(None, ge=1)

    def execute(self, context: CommandContext) -> str:
        source = context.source(self.path)
        lines = numbered_lines(source, self.start_line or 1, self.end_line or len(source.lines))
        running_sizes = accumulate(len(line) for line in lines)
        shown = [line for line, size in zip(lines, running_sizes, strict=True) if size <= CAT_CHARACTERS]
        if len(shown) < len(source.lines):
            shown.append(f"[The file has {len(source.lines):,} lines.]")
        return "\n".join(shown) or "The file is empty."


class RetrieveCommand(AgentCommand):
    """Show the code that is most like a description, or like a piece of code."""

    name = "retrieve"
    group = "reading"
    line_argument = "query"

    query: str = Field(min_length=1)

    def execute(self, context: CommandContext) -> str:
        passages = []
        for span in similar_code(context.snapshot, self.query):
            lines = numbered_lines(context.snapshot.source(span.path), span.start, span.end)
            passages.append("\n".join([str(span), *lines]))
        return "\n\n".join(passages) or "Nothing is like that."
