"""Reads the SEARCH/REPLACE blocks in a model's answer.

A block looks like this, though models vary the markers and the place of the path:

    ### package/module.py
    <<<<<<< SEARCH
    old lines
    =======
    new lines
    >>>>>>> REPLACE

Cline writes `------- SEARCH` and `+++++++ REPLACE`. Roo Code puts `:start_line:12` and `-------` above the old lines.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from core.errors import InputError
from core.repair.indentation import indent_of

MAX_BLOCKS = 200
MAX_DIVIDERS = 20

FENCE = re.compile(r"\s*(?:`{3,}|~{3,})(?P<info>.*)")  # ```python a.py
FILE_NAME = re.compile(
    r"""
      [^\s`*(){}=,"']* [\w-] \. [A-Za-z]\w*     # src/module.py
    | [\w.-]* (/[\w.-]+)+                       # bin/tool
    | \.\w+                                     # .gitignore
    | [A-Z]\w*file                              # Makefile
    """,
    re.VERBOSE,
)

_START_MARKER = re.compile(r"[ \t]*(?:<{5,9} ?(?i:SEARCH>?|ORIGINAL)?|(?:<{3,}|-{3,}) ?SEARCH>?)\s*")  # <<<<<<< SEARCH
_DIVIDER = re.compile(r"={5,9}\s*")  # =======
_END_MARKER = re.compile(  # >>>>>>> REPLACE
    r"[ \t]*(?:>{5,9} ?(?i:REPLACE|UPDATED)|(?:>{3,}|\+{3,}) ?REPLACE)>?\s*+(?:```)?\s*"
)
_BARE_END_MARKER = re.compile(r"[ \t]*>{5,9}\s*+(?:```)?\s*")
_LINE_HINT = re.compile(r":(?P<end>start|end)_line: ?(?P<number>\d{1,9})\s*")  # :start_line:12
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
    first_line: int | None = None
    """SEARCH is said to start at this line. This only chooses among several matches, and so do the headings."""
    headings: tuple[str, ...] = ()
    """SEARCH is said to be below these lines, such as `class Cart:` and `def total(self):`."""
    is_hunk: bool = False
    """This is true for a diff's hunk. Its signs tell content from markers, so it may add any line."""

    @classmethod
    def from_parts(cls, path: str, search: list[str], replace: list[str]) -> "Block":
        return cls(possible_paths=(path,), lines=(*search, "=======", *replace), dividers=(len(search),))

    def readings(self) -> Iterator[tuple[list[str], list[str]]]:
        """Yields the SEARCH and REPLACE lines for each possible divider, the longest SEARCH first."""
        for divider in reversed(self.dividers):
            yield list(self.lines[:divider]), list(self.lines[divider + 1 :])

    def as_text(self) -> "Block":
        """Returns the block without carriage returns, and with the bytes that are not UTF-8 replaced."""
        return replace(self, lines=tuple(as_text(line) for line in self.lines))

    def __str__(self) -> str:
        return "\n".join([f"### {self.possible_paths[0]}", "<<<<<<< SEARCH", *self.lines, ">>>>>>> REPLACE"])


def is_start_marker(line: str) -> bool:
    return _START_MARKER.fullmatch(line) is not None


def is_end_marker(line: str) -> bool:
    """Returns whether a line is an end marker. A bare `>>>>>>>` is not, though it closes an open block."""
    return _END_MARKER.fullmatch(line) is not None


def as_text(line: str) -> str:
    """Returns a line without its carriage return, and with the bytes that are not UTF-8 replaced."""
    return line.removesuffix("\r").encode(errors="surrogateescape").decode(errors="replace")


def read_block(lines: Sequence[str], start: int, lines_above: list[str], number: int) -> tuple[Block, int]:
    """Reads the block that has a marker at `start`. Returns it, and the index of the next line."""
    if is_end_marker(lines[start]):
        lines_above, body = _split_without_start_marker(lines_above, number)
        return _make_block(lines_above, body, number), start + 1
    indent = indent_of(lines[start])
    for index in range(start + 1, len(lines)):
        if is_start_marker(lines[index]):
            break
        if is_end_marker(lines[index]) or _BARE_END_MARKER.fullmatch(lines[index]):
            body = [line.removeprefix(indent) for line in lines[start + 1 : index]]
            return _make_block(lines_above, body, number), index + 1
    raise InputError(f"Edit {number} has no closing >>>>>>> REPLACE line.")


def _split_without_start_marker(lines: list[str], number: int) -> tuple[list[str], list[str]]:
    """Splits the lines before an end marker into those above the block and its body.

    Models sometimes let a fence, or the end of the previous block, stand in for the start marker.
    """
    fences = [index for index, line in enumerate(lines) if FENCE.fullmatch(line)]
    if not fences and number == 1:
        raise InputError("Edit 1 has no opening <<<<<<< SEARCH line.")
    body_start = fences[-1] + 1 if fences else 0
    if body_start < len(lines) and lines[body_start].startswith("### "):
        body_start += 1
    return lines[:body_start], lines[body_start:]


def _make_block(lines_above: list[str], body: list[str], number: int) -> Block:
    if number > MAX_BLOCKS:
        raise InputError(f"The answer has more than {MAX_BLOCKS} edits.")
    first_line, body = _split_line_hint([as_text(line) for line in body])
    dividers = [index for index, line in enumerate(body) if line.rstrip() == "======="]
    if not dividers:
        dividers = [index for index, line in enumerate(body) if _DIVIDER.fullmatch(line)]
    if not dividers:
        raise InputError(f"Edit {number} has no ======= line between SEARCH and REPLACE.")
    return Block(
        possible_paths=tuple(possible_paths(lines_above)),
        lines=tuple(body),
        dividers=tuple(dividers[:MAX_DIVIDERS]),
        after_prose=any(_is_prose(line) for line in lines_above),
        first_line=first_line,
    )


def _split_line_hint(body: list[str]) -> tuple[int | None, list[str]]:
    """Returns the line number that Roo Code's form gives above SEARCH, if there is one, and the rest of the body."""
    numbers = {}
    while body and (hint := _LINE_HINT.fullmatch(body[0])):
        numbers[hint["end"]] = int(hint["number"])
        body = body[1:]
    if numbers and body and body[0].rstrip() == "-------":
        body = body[1:]
    return numbers.get("start"), body


def _is_prose(line: str) -> bool:
    words = line.strip("#* ").split()
    return len(words) > 1 and not FENCE.fullmatch(line)


def named_files(paths: Iterable[str]) -> list[str]:
    """Returns those of a block's possible paths that look like the name of a file."""
    names = [path.strip("`") for path in paths]
    return [name for name in names if FILE_NAME.fullmatch(name)]


def possible_paths(lines_above: list[str]) -> Iterator[str]:
    """Yields what may be the block's path, the likeliest first.

    Whole lines come first. A path within a sentence comes last, in backticks, which mark it as a weak hint.
    """
    nearest_first = [as_text(line[:500]) for line in reversed(lines_above) if line.strip()]
    for line in nearest_first[:3]:
        if path := _line_as_path(line):
            yield path
    for line in nearest_first[:8]:
        for path in _PATH_IN_PROSE.findall(line):
            yield f"`{path}`"


def _line_as_path(line: str) -> str:
    """Strips the markup from a line, so that "#### File: `a.py`" and "```python a.py" both give "a.py"."""
    if fence := FENCE.fullmatch(line):
        line = _FENCE_LANGUAGE.sub("", fence["info"])
    return _AROUND_A_PATH.sub("", line).strip("`*\"' ")
