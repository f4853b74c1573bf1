"""The table `annotators` holds the first spelling of each annotator's name, under a key that ignores letter case."""

from core.home import Home
from core.store.database import open_store


def add_first(home: Home, key: str, name: str) -> None:
    """Stores the name, unless the key has one already."""
    open_store(home).rows("INSERT OR IGNORE INTO annotators (key, name) VALUES (?, ?)", key, name)


def find_name(home: Home, key: str) -> str | None:
    name = open_store(home).value("SELECT name FROM annotators WHERE key = ?", key)
    return None if name is None else str(name)
