"""One text file: its bytes, which are the truth, and its lines, which are for reading."""

import codecs
import io
from dataclasses import dataclass
from functools import cached_property

from core.repo.languages import Language, language_of
from core.repo.outline import Outline


@dataclass(frozen=True)
class Source:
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
        return codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""

    @cached_property
    def raw_lines(self) -> list[bytes]:
        """With their endings. As for git, only a line feed ends a line."""
        return io.BytesIO(self.data.removeprefix(self.bom)).readlines()

    @cached_property
    def lines(self) -> list[str]:
        """Without their endings."""
        return [self.decode(line) for line in self.raw_lines]

    def decode(self, line: bytes) -> str:
        return line.removesuffix(b"\n").removesuffix(b"\r").decode(self.encoding, "replace")

    @cached_property
    def outline(self) -> Outline:
        return self.language.outline(self.path, "\n".join(self.lines))
