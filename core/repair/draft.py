"""Holds a file while edits are made to it."""

import difflib
from collections.abc import Sequence

from core.errors import InputError
from core.repair.matching import Match
from core.repo.outline import Span
from core.repo.source import Source


class Draft:
    """A Draft is a file with the edits made so far. Every line that no edit changes keeps its bytes."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # These three lists run in parallel, with one item for each current line.
        self.lines = list(source.lines)
        self._raw_lines = list(source.raw_lines)
        self._original_numbers = list(range(1, len(self.lines) + 1))

        self._newline = usual_newline(source.data)
        self._lacks_final_newline = bool(self._raw_lines) and not self._raw_lines[-1].endswith(b"\n")
        if self._lacks_final_newline:
            self._raw_lines[-1] += self._newline

    @property
    def data(self) -> bytes:
        """Returns the file's current content."""
        body = b"".join(self._raw_lines)
        if self._lacks_final_newline:
            body = body.removesuffix(self._newline)
        return self.source.bom + body

    def original_span(self, match: Match) -> Span:
        """Returns where a match lies in the file as it was before any edit."""
        first = self._original_numbers[match.start]
        last = self._original_numbers[match.stop - 1]
        return Span(path=self.source.path, start=first, end=last)

    def overlaps(self, match: Match, spans: Sequence[Span]) -> bool:
        """Returns whether a match overlaps any of these spans of the unedited file."""
        original = self.original_span(match)
        return any(original.overlaps(span) for span in spans)

    def change(self, match: Match) -> None:
        """Replaces the matched lines. A new line takes the original number of the line before it."""
        unchanged = self._unchanged_lines(match)
        raw_lines = []
        numbers = []
        number = self._original_numbers[match.start] if match.start < len(self.lines) else 1
        for index, line in enumerate(match.lines):
            if index in unchanged:
                raw_lines.append(self._raw_lines[unchanged[index]])
                number = self._original_numbers[unchanged[index]]
            else:
                raw_lines.append(self._encode(line))
            numbers.append(number)
        self.lines[match.start : match.stop] = match.lines
        self._raw_lines[match.start : match.stop] = raw_lines
        self._original_numbers[match.start : match.stop] = numbers

    def _unchanged_lines(self, match: Match) -> dict[int, int]:
        """Maps the index of each line that the replacement only repeats to that line's index in the file."""
        old_lines = self.lines[match.start : match.stop]
        unchanged = {}
        for old_start, new_start, size in difflib.SequenceMatcher(None, old_lines, match.lines).get_matching_blocks():
            for offset in range(size):
                unchanged[new_start + offset] = match.start + old_start + offset
        return unchanged

    def _encode(self, line: str) -> bytes:
        try:
            return line.encode(self.source.encoding, "surrogateescape") + self._newline
        except UnicodeEncodeError as error:
            character = ascii(line[error.start])
            raise InputError(f"{self.source.path} is in {self.source.encoding}, which has no {character}.") from error


def usual_newline(data: bytes) -> bytes:
    """Returns the line ending that most lines of a file have."""
    crlf_count = data.count(b"\r\n")
    lf_count = data.count(b"\n") - crlf_count
    return b"\r\n" if crlf_count > lf_count else b"\n"
