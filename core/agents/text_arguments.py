"""This module reads the arguments on a command's own line, such as `a.py 3-7` in `/cat a.py 3-7`."""

import re
import shlex
from typing import Any

from core.agents.commands.command import AgentCommand
from core.agents.tool_calls import parse_json_arguments
from core.errors import InputError

_ADDRESSEE = re.compile(r"""\[?to=(?:["'](?P<quoted>[^"']+)["']|(?P<bare>[\w-]+))\]?:?\s*""")
"""This matches `to=reviewer`, `to="Scrum Master"` and `[to=reviewer]:`."""
_WHOLLY_QUOTED = re.compile(r'"[^"]*"|`[^`]*`')
_LINE_RANGE = re.compile(r"\[?(?P<first>\d{1,9})(?:[-–:,](?P<last>\d{1,9}))?\]?")
"""This matches `3`, `3-7`, `3:7` and `[3,7]`."""


def parse_arguments(command: type[AgentCommand], written: str) -> dict[str, Any]:
    """Returns the arguments in the text after a command's name, or raises InputError."""
    if written.startswith('{"'):
        json_arguments = parse_json_arguments(written)
        if json_arguments is not None:
            return json_arguments
    if command.line_argument:
        return _parse_rest_of_line(command, written)
    return _parse_words(command, _split_words(written))


def _parse_rest_of_line(command: type[AgentCommand], text: str) -> dict[str, str]:
    arguments = {}
    if "to" in command.model_fields and (addressee := _ADDRESSEE.match(text)):
        arguments["to"] = addressee["quoted"] or addressee["bare"]
        text = text[addressee.end() :]
    if _WHOLLY_QUOTED.fullmatch(text):
        text = text[1:-1]
    if text:
        arguments[command.line_argument] = text
    return arguments


def _split_words(written: str) -> list[str]:
    """Splits at spaces, except within quotes or backticks. A backslash stays, since regular expressions need it."""
    lexer = shlex.shlex(written, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    lexer.quotes = "'\"`"
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError("A quote is not closed.") from error


def _parse_words(command: type[AgentCommand], words: list[str]) -> dict[str, str]:
    """Takes words such as `path=a.py` by name, then a range of lines, and the other words by position."""
    arguments = {}
    positional = []
    for word in words:
        name, equals_sign, value = word.partition("=")
        if equals_sign and name in command.model_fields:
            arguments[name] = value
        else:
            positional.append(word)

    # The range follows the path. It may be two words, as in `a.py 3 7`.
    line_range = _LINE_RANGE.fullmatch("-".join(positional[1:]))
    if line_range and "start_line" in command.model_fields:
        positional = positional[:1]
        arguments["start_line"] = line_range["first"]
        if line_range["last"]:
            arguments["end_line"] = line_range["last"]

    unfilled = [name for name in command.word_arguments if name not in arguments]
    if len(positional) > len(unfilled):
        raise InputError("It has too many arguments. Put one that holds a space in quotes.")
    # An optional argument may come first: in `/push fix`, the word is the branch and not the remote.
    required = [name for name in unfilled if command.model_fields[name].is_required()]
    names = required if len(positional) == len(required) else unfilled
    return arguments | dict(zip(names, positional, strict=False))
