"""Reads the SEARCH/REPLACE blocks in a model's answer.

A block looks like this, though models vary the markers and the place of the path:

    ### package/module.py
    <<<<<<< SEARCH
    old lines
    =======
    new lines
    >>>>>>> REPLACE
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import InputError

MAX_BLOCKS = 200
MAX_DIVIDERS = 20

_START_MARKER = re.compile(r"(?P<indent>[ \t]*)<{5,9} ?(?:SEARCH>?|ORIGINAL)?\s*", re.I)  # <<<<<<< SEARCH
_DIVIDER = re.compile(r"={5,9}\s*")  # =======
_END_MARKER = re.compile(r"[ \t]*>{5,9} ?(?:REPLACE|UPDATED)?\s*(?:```)?\s*", re.I)  # >>>>>>> REPLACE
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})(?P<info>.*)")  # ```python a.py
_FENCE_LANGUAGE = re.compile(r"^\w+(?:[:\s]+|$)")  # The "python " of "python a.py".
_AROUND_A_PATH = re.compile(
    r"""
    ^ [\#*\s]*                                  # the marks of a heading or of bold text,
      (?:\d+\.\s*)?                             # a list number such as "1.",
      (?:(?:file(?:name)?|path)\W{1,4})?        # and a label such as "File: "
    | \s+\#.*$                                  # a comment after the path
    | [*:\s]*$                                  # closing marks
    """,
    re.I | re.VERBOSE,
)
_PATH_IN_PROSE = re.compile(r"[^\s`*:\"'<>|()]*[\w-]\.[A-Za-z]\w*")  # The "p/a.py" of "Then change p/a.py:".


@dataclass(frozen=True)
class Block:
    """A Block is one SEARCH/REPLACE edit as it was written, before it is matched against a file."""

    possible_paths: tuple[str, ...]
    """These are its possible paths, taken from the lines above it, nearest first."""
    lines: tuple[str, ...]
    """These are all the lines between the start marker and the end marker."""
    dividers: tuple[int, ...]
    """These index the lines that look like the divider.

    An underline in a docstring looks the same, so only the file can tell which is the real one.
    """
    after_prose: bool = False
    """This is true if a sentence stands between the previous block and this one."""

    @classmethod
    def from_parts(cls, path: str, search: list[str], replace: list[str]) -> "Block":
        return cls(possible_paths=(path,), lines=(*search, "=======", *replace), dividers=(len(search),))

    def readings(self) -> Iterator[tuple[list[str], list[str]]]:
        """Yields the SEARCH and REPLACE lines for each possible divider, the longest SEARCH first."""
        for divider in reversed(self.dividers):
            yield list(self.lines[:divider]), list(self.lines[divider + 1 :])

    def __str__(self) -> str:
        return "\n".join([f"### {self.possible_paths[0]}", "<<<<<<< SEARCH", *self.lines, ">>>>>>> REPLACE"])


def read_blocks(text: str) -> list[Block]:
    """Returns the blocks in a text. An incomplete block raises, since applying the others would be half an edit."""
    blocks: list[Block] = []
    lines_above: list[str] = []
    body: list[str] | None = None  # It is None outside a block.
    indent = ""
    for line in re.split(r"\r?\n", text):
        if start_marker := _START_MARKER.fullmatch(line):
            if body is not None:
                break  # The previous block is still open, which is reported below.
            body = []
            indent = start_marker["indent"]
        elif _ends_block(line, is_open=body is not None):
            number = len(blocks) + 1
            if body is None:
                lines_above, body = _split_without_start_marker(lines_above, number)
            blocks.append(_make_block(lines_above, body, number))
            lines_above = []
            body = None
        elif body is None:
            lines_above.append(line)
        else:
            body.append(line.removeprefix(indent))
    if body is not None:
        raise InputError(f"Edit {len(blocks) + 1} has no closing >>>>>>> REPLACE line.")
    return blocks


def _ends_block(line: str, *, is_open: bool) -> bool:
    """Returns whether a line is an end marker. A bare `>>>>>>>` counts only inside an open block."""
    if not _END_MARKER.fullmatch(line):
        return False
    return is_open or re.search("[A-Za-z]", line) is not None


def _split_without_start_marker(lines: list[str], number: int) -> tuple[list[str], list[str]]:
    """Splits the lines before an end marker into those above the block and its body.

    Models sometimes let a fence, or the end of the previous block, stand in for the start marker.
    """
    fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if not fences and number == 1:
        raise InputError("Edit 1 has no opening <<<<<<< SEARCH line.")
    body_start = fences[-1] + 1 if fences else 0
    if body_start < len(lines) and lines[body_start].startswith("### "):
        body_start += 1
    return lines[:body_start], lines[body_start:]


def _make_block(lines_above: list[str], body: list[str], number: int) -> Block:
    if number > MAX_BLOCKS:
        raise InputError(f"The answer has more than {MAX_BLOCKS} edits.")
    dividers = [index for index, line in enumerate(body) if line.rstrip() == "======="]
    if not dividers:
        dividers = [index for index, line in enumerate(body) if _DIVIDER.fullmatch(line)]
    if not dividers:
        raise InputError(f"Edit {number} has no ======= line between SEARCH and REPLACE.")
    return Block(
        possible_paths=tuple(_possible_paths(lines_above)),
        lines=tuple(body),
        dividers=tuple(dividers[:MAX_DIVIDERS]),
        after_prose=any(_is_prose(line) for line in lines_above),
    )


def _is_prose(line: str) -> bool:
    words = line.strip("#* ").split()
    return len(words) > 1 and not _FENCE.fullmatch(line)


def _possible_paths(lines_above: list[str]) -> Iterator[str]:
    """Yields what may be the block's path, the likeliest first.

    Whole lines come first. A path within a sentence comes last, in backticks, which mark it as a weak hint.
    """
    nearest_first = [line[:500] for line in reversed(lines_above) if line.strip()]
    for line in nearest_first[:3]:
        if path := _line_as_path(line):
            yield path
    for line in nearest_first[:8]:
        for path in _PATH_IN_PROSE.findall(line):
            yield f"`{path}`"


def _line_as_path(line: str) -> str:
    """Strips the markup from a line, so that "#### File: `a.py`" and "```python a.py" both give "a.py"."""
    if fence := _FENCE.fullmatch(line):
        line = _FENCE_LANGUAGE.sub("", fence["info"])
    return _AROUND_A_PATH.sub("", line).strip("`*\"' ")
