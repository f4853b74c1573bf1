"""This module splits code and prose into words, and hashes each word to a term, the number that the index stores."""

import re
import string
import threading
import zlib
from functools import lru_cache

import Stemmer

MAX_WORD = 80
MAX_VOCABULARY = 300_000
TERM_BYTES = 4
# This splits `parseHTTPHeader` into `parse`, `HTTP` and `Header`.
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()
# This table for `bytes.translate` turns every ASCII byte that cannot be in an identifier into a space.
_SEPARATORS_TO_SPACES = bytes(byte if byte in _WORD_BYTES or byte > 127 else ord(" ") for byte in range(256))
_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


def words(text: str) -> list[str]:
    """Returns each identifier in lower case and the stems of its parts, so that `max_sizes` also matches `size`."""
    return [word for identifier in _identifiers(text) for word in _words_in(identifier)]


def packed_terms(text: str | bytes) -> bytes:
    """Returns the terms of the text's words, as little-endian numbers of four bytes each."""
    return b"".join(map(_terms_by_identifier.__getitem__, _identifiers(text)))


def term_of(word: str | bytes) -> int:
    """Returns the hash of a word. Now and then two words have the same hash, which does a ranking little harm."""
    return zlib.crc32(word.encode(errors="replace") if isinstance(word, str) else word)


def _identifiers(text: str | bytes) -> list[bytes]:
    data = text.encode(errors="replace") if isinstance(text, str) else text
    return data.translate(_SEPARATORS_TO_SPACES).split()


def _words_in(raw_identifier: bytes) -> list[str]:
    """Returns the stem of a plain word. For any other identifier, returns it whole and then the stems of its parts."""
    identifier = raw_identifier.decode(errors="replace")
    if not 1 < len(identifier) <= MAX_WORD or identifier[0].isdigit():
        return []
    stems = [_stem(part.lower()) for part in _WORD_PART.findall(identifier) if len(part) > 1]
    is_plain_word = len(stems) == 1 and raw_identifier.isalpha()
    return stems if is_plain_word else [identifier.lower(), *stems]


@lru_cache(maxsize=MAX_VOCABULARY)
def _stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))


class _TermCache(dict[bytes, bytes]):
    """This maps an identifier to its packed terms, which it computes on first use.

    It is a dict so that a look-up runs no Python code: indexing makes one for every identifier in a repository.
    """

    def __missing__(self, identifier: bytes) -> bytes:
        if len(self) > MAX_VOCABULARY:
            self.clear()
        packed = b"".join(term_of(word).to_bytes(TERM_BYTES, "little") for word in _words_in(identifier))
        self[identifier] = packed
        return packed


_terms_by_identifier = _TermCache()
