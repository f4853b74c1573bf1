"""The words of code and prose, and the terms under which the index holds them."""

import re
import string
import threading
import zlib
from functools import lru_cache

import Stemmer

MAX_WORD = 80
MAX_VOCABULARY = 300_000
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES or byte > 127 else 32 for byte in range(256))
_STEMMER, _STEMMING = Stemmer.Stemmer("english", 0), threading.Lock()


def words(text: str) -> list[str]:
    """Each identifier in lower case and the stems of its parts, so that `max_sizes` also meets `size`."""
    return [word for identifier in _identifiers(text) for word in _words_in(identifier)]


def terms(text: str | bytes) -> bytes:
    """The same words as numbers of four bytes each."""
    return b"".join(map(_vocabulary.__getitem__, _identifiers(text)))


def term(word: str | bytes) -> int:
    """Now and then two words share a number, which a ranking can bear."""
    return zlib.crc32(word.encode(errors="replace") if isinstance(word, str) else word)


def _identifiers(text: str | bytes) -> list[bytes]:
    return (text.encode(errors="replace") if isinstance(text, str) else text).translate(_ONLY_WORDS).split()


def _words_in(written: bytes) -> list[str]:
    identifier = written.decode(errors="replace")
    if not 1 < len(identifier) <= MAX_WORD or identifier[0].isdigit():
        return []
    parts = [_stem(part.lower()) for part in _WORD_PART.findall(identifier) if len(part) > 1]
    return parts if len(parts) == 1 and written.isalpha() else [identifier.lower(), *parts]


@lru_cache(maxsize=MAX_VOCABULARY)
def _stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord(word))


class _Vocabulary(dict[bytes, bytes]):
    def __missing__(self, identifier: bytes) -> bytes:
        if len(self) > MAX_VOCABULARY:
            self.clear()
        packed = self[identifier] = b"".join(term(word).to_bytes(4, "little") for word in _words_in(identifier))
        return packed


_vocabulary = _Vocabulary()
