"""What Patchbay knows of each language. To add one, write its file and list it in `_BY_SUFFIX`."""

from core.repo.languages.python import Python
from core.repo.languages.text import Language

PLAIN_TEXT = Language()
_BY_SUFFIX: dict[str, Language] = {"py": Python(), "pyi": Python()}


def language_of(path: str) -> Language:
    return _BY_SUFFIX.get(path.rpartition(".")[2], PLAIN_TEXT)


def is_code(path: str) -> bool:
    return language_of(path) is not PLAIN_TEXT


__all__ = ["Language"]
