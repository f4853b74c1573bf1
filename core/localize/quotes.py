"""The lines of a file that an issue quotes: as code, or as the message that they print."""

import re
from dataclasses import dataclass
from typing import Literal

from core.localize.clues import Clues, phrases_in
from core.repo.source import Source

_STRING = re.compile(r"""["'`](?<!["'`].)([^"'`\n ]*+(?: [^"'`\n ]++){3,}+)""")


@dataclass(frozen=True)
class Quote:
    kind: Literal["code", "message"]
    line: int
    text: str
    matches: frozenset[str]
    """What of the issue it matches."""


def find_quotes(source: Source, clues: Clues) -> list[Quote]:
    text = source.data.decode(errors="replace")
    lines = list(map(str.strip, text.split("\n")))
    quotes = [
        Quote("code", lines.index(line) + 1, line, frozenset([line]))
        for line in sorted(clues.lines.intersection(lines))
    ]
    number, counted = 1, 0
    for string in _STRING.finditer(text):
        if matches := clues.phrases.intersection(phrases_in(string[1])):
            number, counted = number + text.count("\n", counted, string.start()), string.start()
            quotes.append(Quote("message", number, string[1], matches))
    return quotes
