"""This module reads the owner's requirements, and splits them into the items that the owner ticks off at the end."""

import re
import unicodedata

from core.errors import InputError
from core.formats.tables import read_text

MAX_BYTES = 1_000_000
_LIST_ITEM = re.compile(r"(?P<indent>\s*+)(?:[-*+•–]|\(?[A-Z]{0,3}-?\d{1,3}[.):])\s++(?:\[[ xX]\] )?(?P<text>\S.*)")
"""This matches `- It adds`, `* [x] It adds`, `(1) It adds` and `FR-12: It adds`."""
_CODE_BLOCK = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.MULTILINE | re.DOTALL)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?。])\s+|\n\s*\n")
"""This matches the space after a sentence, or an empty line."""


def read_requirements(data: bytes, name: str) -> str:
    """Returns a file's text, with the same line breaks and Unicode form however it was saved."""
    text = re.sub(r"\r\n?", "\n", read_text(data, name, MAX_BYTES))
    text = unicodedata.normalize("NFC", text).strip()
    if not text or "\0" in text:
        raise InputError(f"{name} is empty, or is not UTF-8 text.")
    return text


def single_requirements(text: str) -> list[str]:
    """Returns the items of the text's outermost lists. If it has no list, this returns its sentences."""
    lines = _CODE_BLOCK.sub("", text).expandtabs(4).split("\n")
    requirements = _outermost_items(lines)
    if not requirements:
        prose = "\n".join(line for line in lines if not line.startswith("#")).strip() or text
        requirements = [sentence for sentence in _SENTENCE_BREAK.split(prose) if sentence.strip()]
    return [" ".join(requirement.split()) for requirement in requirements]


def _outermost_items(lines: list[str]) -> list[str]:
    """Returns each item together with the lines that continue it, which include any list nested in it."""
    matches = [_LIST_ITEM.fullmatch(line) for line in lines]
    outermost_indent = min((len(match["indent"]) for match in matches if match), default=0)
    items: list[list[str]] = []
    previous_line_in_item = False
    for line, match in zip(lines, matches, strict=True):
        is_text = bool(line.strip()) and not line.startswith("#")
        if match and len(match["indent"]) <= outermost_indent + 1:
            items.append([match["text"]])
            previous_line_in_item = True
        elif items and is_text and (previous_line_in_item or line[0].isspace()):
            items[-1].append(line)
            previous_line_in_item = True
        else:
            previous_line_in_item = False
    return [" ".join(item_lines) for item_lines in items]
