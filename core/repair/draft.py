"""A file while edits are made to it. Every line that no edit changes keeps its bytes."""

import difflib
from collections.abc import Sequence

from core.errors import InputError
from core.repair.matching import Match
from core.repo.outline import Span
from core.repo.source import Source


class Draft:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = list(source.lines)
        self._raw = list(source.raw_lines)
        self._origins = list(range(1, len(self.lines) + 1))
        crlf = source.data.count(b"\r\n")
        self._newline = b"\r\n" if crlf > source.data.count(b"\n") - crlf else b"\n"
        self._ends_open = bool(self._raw) and not self._raw[-1].endswith(b"\n")
        if self._ends_open:
            self._raw[-1] += self._newline

    @property
    def data(self) -> bytes:
        body = b"".join(self._raw)
        return self.source.bom + (body.removesuffix(self._newline) if self._ends_open else body)

    def origin(self, match: Match) -> Span:
        """Where a match lies in the file as it was before any edit."""
        return Span(path=self.source.path, start=self._origins[match.start], end=self._origins[match.stop - 1])

    def touches(self, match: Match, spans: Sequence[Span]) -> bool:
        return any(map(self.origin(match).overlaps, spans))

    def change(self, match: Match) -> None:
        old = self.lines[match.start : match.stop]
        kept = {
            new + offset: match.start + was + offset
            for was, new, size in difflib.SequenceMatcher(None, old, match.lines).get_matching_blocks()
            for offset in range(size)
        }
        raw, origins = [], self._origins[match.start : match.start + 1] or [1]
        for index, line in enumerate(match.lines):
            raw.append(self._raw[kept[index]] if index in kept else self._encode(line))
            origins.append(self._origins[kept[index]] if index in kept else origins[-1])
        place = slice(match.start, match.stop)
        self.lines[place], self._raw[place], self._origins[place] = match.lines, raw, origins[1:]

    def _encode(self, line: str) -> bytes:
        try:
            return line.encode(self.source.encoding) + self._newline
        except UnicodeEncodeError as error:
            character = ascii(line[error.start])
            raise InputError(f"{self.source.path} is in {self.source.encoding}, which has no {character}.") from error
