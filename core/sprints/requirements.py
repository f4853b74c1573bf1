"""The requirements as the owner writes them, and the single ones that they tick off at the end."""

import re
import unicodedata

from core.errors import InputError
from core.tables import read_text

MAX_BYTES = 1_000_000
_ITEM = re.compile(r"(?P<indent>\s*+)(?:[-*+•–]|\(?[A-Z]{0,3}-?\d{1,3}[.):])\s++(?:\[[ xX]\] )?(?P<text>\S.*)")


def read_requirements(data: bytes, name: str) -> str:
    """The same text, however it was saved."""
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", read_text(data, name, MAX_BYTES))).strip()
    if not text or "\0" in text:
        raise InputError(f"{name} is empty, or is not UTF-8 text.")
    return text


def single_requirements(text: str) -> list[str]:
    """The items of its outermost lists; if it has none, its sentences."""
    lines = re.sub(r"(?ms)^[ \t]*```.*?^[ \t]*```", "", text).expandtabs(4).split("\n")
    marked = [_ITEM.fullmatch(line) for line in lines]
    if not any(marked):
        prose = "\n".join(line for line in lines if not line.startswith("#")).strip() or text
        return [" ".join(each.split()) for each in re.split(r"(?<=[.!?。])\s+|\n\s*\n", prose) if each.strip()]
    outermost, items, goes_on = min(len(item["indent"]) for item in marked if item), list[list[str]](), False
    for line, item in zip(lines, marked, strict=True):
        if item and len(item["indent"]) <= outermost + 1:
            items.append([item["text"]])
        elif line.strip() and items and (goes_on or line[0].isspace()) and not line.startswith("#"):
            items[-1].append(line)
        else:
            goes_on = False
            continue
        goes_on = True
    return [" ".join(" ".join(item).split()) for item in items]
