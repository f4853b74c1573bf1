"""Interprets the words of a shell command: the program that really runs, its operands, and the lines that it shows."""

import re
from collections.abc import Collection, Sequence

from core.trajectories.effects import END_OF_FILE, UNKNOWN_LINES, LineRange
from core.trajectories.program_names import LAUNCHERS, WRAPPERS

_WRAPPER_ARGUMENT = re.compile(
    r"""
      -.*           # an option
    | \d+[smh]?     # a duration, as in `timeout 60s`
    | \w+=.*        # a variable, as in `env A=1`
    | \{\}          # the placeholder of `xargs -I {}`
    """,
    re.S | re.VERBOSE,
)
_SED_RANGE = re.compile(r"(?P<first>\d{1,9}),(?P<last>\d{1,9})p")  # sed -n 10,20p
_HEAD_COUNT = re.compile(r"(?:^| )-(?:n ?)?(?P<count>\d{1,9})\b")  # head -20, head -n 20
_TAIL_START = re.compile(r"\+(?P<first>\d{1,9})\b")  # tail -n +10


def without_wrappers(words: Sequence[str]) -> Sequence[str]:
    """Drops `timeout 60`, `uv run` and the like from the front of a command."""
    index = 0
    while index < len(words):
        next_word = words[index + 1] if index + 1 < len(words) else ""
        if words[index] in WRAPPERS:
            index += 1
        elif words[index] in LAUNCHERS and next_word in ("run", "exec"):
            index += 2
        else:
            break
        while index < len(words) and _WRAPPER_ARGUMENT.fullmatch(words[index]):
            takes_value = words[index] in ("-n", "--name")
            index += 2 if takes_value else 1
    return words[index:]


def operands_of(arguments: Sequence[str], options_with_value: Collection[str] = ()) -> list[str]:
    """Returns the arguments that are neither an option nor the value of one of these options."""
    operands = []
    previous = ""
    for argument in arguments:
        if not argument.startswith("-") and previous not in options_with_value:
            operands.append(argument)
        previous = argument
    return operands


def lines_shown(words: Sequence[str]) -> LineRange | None:
    """Returns which lines of its input a command shows, or None if it shows them all."""
    program = words[0] if words else ""
    arguments = " ".join(words[1:])
    if program == "sed" and (match := _SED_RANGE.search(arguments)):
        return LineRange(int(match["first"]), int(match["last"]))
    if program == "head" and (match := _HEAD_COUNT.search(arguments)):
        return LineRange(1, int(match["count"]))
    if program == "tail" and (match := _TAIL_START.search(arguments)):
        return LineRange(int(match["first"]), END_OF_FILE)
    if program in ("sed", "awk", "head", "tail", "grep", "wc"):
        return UNKNOWN_LINES
    return None


def lines_after_filter(read: LineRange | None, passed: LineRange) -> LineRange:
    """Returns the file's lines that remain when a read is piped through a filter.

    For example, `tail -n +10 a.py | head -5` shows lines 10 to 14.
    """
    if read is None or not passed.first:
        return passed
    if not read.first:
        return read
    skipped = read.first - 1
    last = read.last if passed.last == END_OF_FILE else skipped + passed.last
    return LineRange(skipped + passed.first, last)
