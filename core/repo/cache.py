"""What has been worked out from files and commits, kept by their content. It can be deleted at any time."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from core.errors import PatchbayError
from core.home import Home


def look_up(home: Home, keys: Iterable[str]) -> dict[str, bytes]:
    return dict(_ask(home, "SELECT known.* FROM json_each(?) JOIN known ON known.key = value", keys))


def lacking(home: Home, keys: Iterable[str]) -> set[str]:
    rows = _ask(home, "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM known)", keys)
    return {key for (key,) in rows}


def keep(home: Home, found: dict[str, bytes]) -> None:
    with _opened(home) as db:
        db.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", found.items())


def _ask(home: Home, sql: str, keys: Iterable[str]) -> list[Any]:
    with _opened(home) as db:
        return db.execute(sql, [json.dumps([*keys])]).fetchall()


@contextmanager
def _opened(home: Home) -> Iterator[sqlite3.Connection]:
    path = home.folder("index") / f"{_version()}.db"
    try:
        with home.lock("index"), closing(sqlite3.connect(path)) as db, db:
            if not path.stat().st_size:
                for older in set(path.parent.glob("*.db")) - {path}:
                    older.unlink()
                db.executescript("PRAGMA page_size = 16384; CREATE TABLE known (key TEXT PRIMARY KEY, data BLOB)")
            db.execute("PRAGMA synchronous = OFF")
            yield db
    except sqlite3.DatabaseError as error:
        raise PatchbayError(f"The index failed: {error}. Delete {path.parent}; it is built anew.") from error


@cache
def _version() -> str:
    """Of the code that fills the cache, so that a change to it cannot meet an old entry."""
    code = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()[:16]
