"""This package holds what Patchbay knows of each language. To add one, write its file and list it in `_SUFFIXES`."""

from core.repo.languages.c import C
from core.repo.languages.cpp import Cpp, Header
from core.repo.languages.go import Go
from core.repo.languages.java import Java
from core.repo.languages.javascript import TSX, JavaScript, TypeScript
from core.repo.languages.other_code import OtherCode
from core.repo.languages.python import Python
from core.repo.languages.ruby import Ruby
from core.repo.languages.rust import Rust
from core.repo.languages.text import Language

PLAIN_TEXT = Language()
OTHER_CODE = OtherCode()
_SUFFIXES: dict[Language, str] = {
    Python(): "py pyi",
    JavaScript(): "js jsx mjs cjs",
    TypeScript(): "ts mts cts",
    TSX(): "tsx",
    Go(): "go",
    Java(): "java",
    Rust(): "rs",
    C(): "c",
    Cpp(): "cc cpp cxx hh hpp hxx ipp",
    Header(): "h",
    Ruby(): "rb rake",
    OTHER_CODE: "php cs kt scala groovy swift m mm dart lua pl pm ex erl hs ml jl zig pyx vue svelte",
}
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language:
    """Returns a file's language by its suffix, or plain text if the suffix is unknown."""
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix, PLAIN_TEXT) if dot else PLAIN_TEXT


def is_code(path: str) -> bool:
    """Tells whether the file is in one of the programming languages that Patchbay parses."""
    return language_of(path) not in (PLAIN_TEXT, OTHER_CODE)


def is_plain_text(path: str) -> bool:
    """Tells whether the file is in no programming language, not even one that Patchbay cannot parse."""
    return language_of(path) is PLAIN_TEXT


__all__ = ["Language"]
