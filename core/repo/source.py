"""This module decodes a text file into lines, and keeps its exact bytes for editing."""

import codecs
import io
from dataclasses import dataclass
from functools import cached_property

from core.repo.languages import Language, language_of
from core.repo.outline import Outline


@dataclass(frozen=True)
class Source:
    """A Source is one text file. Edits work on its bytes, because decoding can lose some of them."""

    path: str
    data: bytes

    @property
    def language(self) -> Language:
        return language_of(self.path)

    @cached_property
    def encoding(self) -> str:
        return self.language.encoding(self.data)

    @property
    def bom(self) -> bytes:
        """Returns the byte order mark with which the file starts, or no bytes if it has none."""
        return codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""

    @cached_property
    def raw_lines(self) -> list[bytes]:
        """Returns the lines as bytes, with their endings. As in git, only a line feed ends a line."""
        return io.BytesIO(self.data.removeprefix(self.bom)).readlines()

    @cached_property
    def lines(self) -> list[str]:
        """Returns the lines as text, without their endings."""
        return [self.decode(line) for line in self.raw_lines]

    def decode(self, line: bytes) -> str:
        """Returns a raw line as text, without its ending."""
        return line.removesuffix(b"\n").removesuffix(b"\r").decode(self.encoding, "replace")

    @cached_property
    def outline(self) -> Outline:
        return self.language.outline(self.path, "\n".join(self.lines))
