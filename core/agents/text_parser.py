"""This module goes through a model's answer line by line, and separates the commands from the prose around them."""

import re
from collections import deque
from itertools import islice
from typing import Any

from core.agents.commands import COMMANDS
from core.agents.commands.command import AgentCommand
from core.agents.steps import CommandCall
from core.agents.text_arguments import parse_arguments
from core.agents.tool_calls import MAX_CALLS
from core.errors import InputError

SLASH_COMMAND = re.compile(
    r"""
    \s{0,3}
    (?: [-*][ ] | \d+\.[ ] )?     # The line may be an item of a list.
    (?P<emphasis> ` | \*\* | )    # It may be set as code or in bold.
    / (?: git[ _-] )?             # "/git commit" means "/commit".
    (?P<name> [A-Za-z_]+ )
    (?P<arguments> \s.*? | )
    (?P=emphasis) \s*
    """,
    re.VERBOSE,
)
"""This matches the form that models are taught, such as `/cat a.py 3-7`."""
BARE_COMMAND = re.compile(
    rf"""
    (?P<name> {"|".join(COMMANDS)} )
    (?P<arguments>
        [ ] [\w/.:-]* \w [./] [\w/.:-]* \w    # A path has a dot or a slash inside it.
        (?: [ ] [\d-]+ )?                     # A range of lines may follow.
        |
    )
    \s*
    """,
    re.VERBOSE,
)
"""This matches a command without its slash, such as `cat a.py 3-7`. It is strict, so that it does not match prose."""
_FENCE = re.compile(r"(?P<indent>\s*)(?P<marker>`{3,}|~{3,})\s*(?P<language>[^`]*)")
_EMPTY_BLOCK = re.compile(r"^(`{3,})\w*\n\s*\1$", re.MULTILINE)
"""This matches a pair of fences with nothing between them, which is what a command in a block leaves in the prose."""
_LOOKAHEAD_LINES = 8
"""A command's block must begin within this many lines."""


def parse_text(text: str, command_pattern: re.Pattern[str]) -> tuple[str, list[CommandCall]]:
    """Returns the prose and the commands of a text. A command is a line that matches the pattern."""
    return _TextParser(text, command_pattern).parse()


class _TextParser:
    """A parser consumes the lines of one text from the front."""

    def __init__(self, text: str, command_pattern: re.Pattern[str]) -> None:
        self._lines = deque(re.split(r"\r?\n", text))
        self._command_pattern = command_pattern
        self._outer_fence = ""
        """Models often put the command itself in a fenced block. While one is open, this is its marker."""

    def parse(self) -> tuple[str, list[CommandCall]]:
        prose_lines: list[str] = []
        calls: list[CommandCall] = []
        while self._lines and len(calls) <= MAX_CALLS:
            line = self._lines.popleft()
            if command_line := self._command_pattern.fullmatch(line):
                calls.append(self._read_call(command_line["name"].lower(), command_line["arguments"].strip()))
                continue
            if fence := _FENCE.fullmatch(line):
                self._outer_fence = "" if self._outer_fence else fence["marker"]
            prose_lines.append(line)
        prose = _EMPTY_BLOCK.sub("", "\n".join(prose_lines))
        return prose.strip().strip("`").strip(), calls

    def _read_call(self, name: str, rest_of_line: str) -> CommandCall:
        """Returns one command, with the arguments on its line and those below it."""
        command = COMMANDS.get(name)
        if command is None:
            return CommandCall(name=name)
        arguments: dict[str, Any] = {}
        try:
            arguments = parse_arguments(command, rest_of_line)
            for argument in self._arguments_in_blocks(command):
                if argument not in arguments:
                    arguments[argument] = self._read_block()
        except InputError as error:
            return CommandCall(name=name, arguments=arguments, problem=str(error))

        if command.group == "talking" and not self._outer_fence:
            continuation = self._read_until_next_command()
            if continuation:
                first_line = arguments.get(command.line_argument, "")
                arguments[command.line_argument] = f"{first_line}\n{continuation}".strip()
        return CommandCall(name=name, arguments=arguments)

    def _arguments_in_blocks(self, command: type[AgentCommand]) -> tuple[str, ...]:
        """Returns the arguments to look for below. One that belongs on the line may come in a block right below it."""
        if command.block_arguments:
            return command.block_arguments
        if command.line_argument and not self._outer_fence and self._next_line_is_fence():
            return (command.line_argument,)
        return ()

    def _next_line_is_fence(self) -> bool:
        return bool(self._lines and _FENCE.fullmatch(self._lines[0]))

    def _read_until_next_command(self) -> str:
        lines = []
        while self._lines and not self._command_pattern.fullmatch(self._lines[0]):
            lines.append(self._lines.popleft())
        return "\n".join(lines).rstrip()

    def _read_block(self) -> str:
        """Returns the content of the next fenced block, or raises InputError."""
        if self._outer_fence and self._lines and not self._next_line_is_fence():
            # The command and its content share one block.
            content = self._read_until_closed(self._outer_fence, indent="")
            self._outer_fence = ""
            return content

        upcoming = list(islice(self._lines, _LOOKAHEAD_LINES))
        fences = {index: fence for index, line in enumerate(upcoming) if (fence := _FENCE.fullmatch(line))}
        fence_indexes = list(fences)
        if not fence_indexes:
            raise InputError("A fenced block must follow it.")
        leaves_outer_block = self._first_fence_closes_outer_block(upcoming, fence_indexes)
        opening_index = fence_indexes[1] if leaves_outer_block else fence_indexes[0]
        if any(SLASH_COMMAND.fullmatch(line) for line in upcoming[:opening_index]):
            raise InputError("A fenced block must follow it.")

        for _ in range(opening_index + 1):
            self._lines.popleft()
        opening = fences[opening_index]
        content = self._read_until_closed(opening["marker"], opening["indent"])
        if leaves_outer_block:
            self._outer_fence = ""
        return content

    def _first_fence_closes_outer_block(self, upcoming: list[str], fence_indexes: list[int]) -> bool:
        """Returns whether the command has a block to itself, and its content follows in the very next block."""
        if not self._outer_fence or len(fence_indexes) < 2:
            return False
        first, second = fence_indexes[:2]
        text_between = "".join(upcoming[first + 1 : second]).strip()
        return upcoming[first].strip() == self._outer_fence and not text_between

    def _read_until_closed(self, marker: str, indent: str) -> str:
        """Returns the lines up to the closing fence. A fence that names a language opens a nested block."""
        content: list[str] = []
        depth = 1
        while self._lines:
            line = self._lines.popleft()
            fence = _FENCE.fullmatch(line)
            if fence and fence["marker"].startswith(marker):
                depth += 1 if fence["language"].strip() else -1
                if depth == 0:
                    return "".join(content)
            content.append(line.removeprefix(indent) + "\n")
        raise InputError("Its block is not closed, so it may be cut off.")
