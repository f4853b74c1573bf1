"""The table `grades` holds the grade of each distinct patch of an instance, under a key made from both."""

import json
from collections.abc import Iterable

from core.home import Home
from core.store.database import open_store


def save(home: Home, key: str, data: str) -> None:
    """Adds the grade, or replaces it."""
    open_store(home).rows("INSERT OR REPLACE INTO grades (key, data) VALUES (?, ?)", key, data)


def json_by_key(home: Home, keys: Iterable[str]) -> dict[str, str]:
    """Returns the grades that are stored under these keys. A key without a grade is left out."""
    sql = "SELECT key, data FROM grades WHERE key IN (SELECT value FROM json_each(?))"
    return {row["key"]: row["data"] for row in open_store(home).rows(sql, json.dumps(list(keys)))}
