"""Reading SEARCH/REPLACE blocks out of a model's answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.errors import InputError

MAX_BLOCKS = 200
_START = re.compile(r"([ \t]*)<{5,9} ?(?:SEARCH>?|ORIGINAL)?\s*", re.I)
_DIVIDER = re.compile(r"={5,9}\s*")
_END = re.compile(r"[ \t]*>{5,9} ?(?:REPLACE|UPDATED)?\s*(?:```)?\s*", re.I)
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})(.*)")
_LABEL = re.compile(r"^[#*\s]*(?:\d+\.\s*)?(?:(?:file(?:name)?|path)\W{1,4})?|\s+#.*$|[*:\s]*$", re.I)
_PATH = re.compile(r"[^\s`*:\"'<>|()]*[\w-]\.[A-Za-z]\w*")


@dataclass(frozen=True)
class Block:
    lead_in: tuple[str, ...]
    """What might be its path, from the lines above it, nearest first."""
    lines: tuple[str, ...]
    dividers: tuple[int, ...]
    """A docstring's underline looks like the divider, so only the file can tell which is which."""
    after_prose: bool = False

    @classmethod
    def of(cls, path: str, search: list[str], replace: list[str]) -> "Block":
        return cls((path,), (*search, "=======", *replace), (len(search),))

    def readings(self) -> Iterator[tuple[list[str], list[str]]]:
        """SEARCH and REPLACE for each divider, the longest SEARCH first."""
        for divider in reversed(self.dividers):
            yield list(self.lines[:divider]), list(self.lines[divider + 1 :])

    def __str__(self) -> str:
        return "\n".join([f"### {self.lead_in[0]}", "<<<<<<< SEARCH", *self.lines, ">>>>>>> REPLACE"])


def read_blocks(text: str) -> list[Block]:
    """A block that is not whole raises, since applying the others would be half an edit."""
    blocks: list[Block] = []
    between: list[str] = []
    body: list[str] | None = None
    indent = ""
    for line in re.split(r"\r?\n", text):
        if start := _START.fullmatch(line):
            if body is not None:
                break
            body, indent = [], start[1]
        elif _END.fullmatch(line) and (body is not None or re.search("[A-Za-z]", line)):
            if body is None:
                between, body = _unopened(between, len(blocks) + 1)
            blocks.append(_block(between, body, len(blocks) + 1))
            between, body = [], None
        elif body is None:
            between.append(line)
        else:
            body.append(line.removeprefix(indent))
    if body is not None:
        raise InputError(f"Edit {len(blocks) + 1} has no closing >>>>>>> REPLACE line.")
    return blocks


def _unopened(lines: list[str], number: int) -> tuple[list[str], list[str]]:
    """Models sometimes let a fence, or the end of the block before, stand in for the SEARCH line."""
    fences = [index for index, line in enumerate(lines) if _FENCE.fullmatch(line)]
    if not fences and number == 1:
        raise InputError("Edit 1 has no opening <<<<<<< SEARCH line.")
    start = fences[-1] + 1 if fences else 0
    start += bool(lines[start:]) and lines[start].startswith("### ")
    return lines[:start], lines[start:]


def _block(above: list[str], body: list[str], number: int) -> Block:
    if number > MAX_BLOCKS:
        raise InputError(f"The answer has more than {MAX_BLOCKS} edits.")
    exact = [index for index, line in enumerate(body) if line.rstrip() == "======="]
    dividers = exact or [index for index, line in enumerate(body) if _DIVIDER.fullmatch(line)]
    if not dividers:
        raise InputError(f"Edit {number} has no ======= line between SEARCH and REPLACE.")
    after_prose = any(len(line.strip("#* ").split()) > 1 and not _FENCE.fullmatch(line) for line in above)
    return Block(tuple(_possible_paths(above)), tuple(body), tuple(dividers[:20]), after_prose)


def _possible_paths(above: list[str]) -> Iterator[str]:
    """Whole lines first. A path within a sentence comes last, in backticks, which mark it as a weak hint."""
    written = [line[:500] for line in reversed(above) if line.strip()]
    for line in written[:3]:
        fence = _FENCE.fullmatch(line)
        label = _LABEL.sub("", re.sub(r"^\w+(?:[:\s]+|$)", "", fence[1]) if fence else line).strip("`*\"' ")
        if label:
            yield label
    yield from (f"`{path}`" for line in written[:8] for path in _PATH.findall(line))
