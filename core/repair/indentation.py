"""Translates the indentation that a model wrote into the indentation that a file has."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class IndentPair(NamedTuple):
    """An IndentPair holds the indentation of one line as the model wrote it, and as the file has it."""

    written: str
    actual: str


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def has_same_nesting(pairs: Sequence[IndentPair]) -> bool:
    """Returns whether lines that are level, deeper or shallower as written are so in the file too."""
    widths = sorted({(len(pair.written), len(pair.actual)) for pair in pairs})
    return all(
        written < next_written and actual < next_actual
        for (written, actual), (next_written, next_actual) in pairwise(widths)
    )


def reindent(lines: Sequence[str], pairs: Sequence[IndentPair]) -> list[str]:
    """Returns the lines with the file's indentation, going by the known pairs. Blank lines become empty."""
    actual_by_written = {pair.written: pair.actual for pair in pairs}
    file_uses_tabs = any("\t" in actual for actual in actual_by_written.values())
    model_uses_tabs = any("\t" in written for written in actual_by_written)
    spaces_become_tabs = file_uses_tabs and not model_uses_tabs
    reindented = []
    for line in lines:
        indent = indent_of(line)
        new_indent = _translate(indent, actual_by_written, spaces_become_tabs)
        reindented.append(new_indent + line.removeprefix(indent) if line.strip() else "")
    return reindented


def _translate(indent: str, actual_by_written: dict[str, str], spaces_become_tabs: bool) -> str:
    """Translates one indentation, relative to the nearest whose translation is known."""
    prefixes = [written for written in actual_by_written if indent.startswith(written)]
    if prefixes:
        longest = max(prefixes, key=len)
        extra = indent.removeprefix(longest)
        if spaces_become_tabs:
            extra = extra.replace("    ", "\t")
        return actual_by_written[longest] + extra

    # The line is shallower than every known one, so the shallowest is cut down by the difference.
    shallowest = min(actual_by_written, key=len)
    difference = len(shallowest) - len(indent)
    if spaces_become_tabs:
        difference //= 4
    actual = actual_by_written[shallowest]
    return actual[: max(0, len(actual) - difference)]
