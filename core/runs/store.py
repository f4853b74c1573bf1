"""The SQLite database that the pages, the worker and the commands share."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from core.errors import InputError, PatchbayError
from core.home import Home
from core.runs.migrations import MIGRATIONS


class Store:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._path = home.path / "patchbay.db"
        self._lock = threading.RLock()
        with home.lock("store"), self._explained():
            self._db = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            self._migrate()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._db.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def column(self, sql: str, *values: object) -> list[Any]:
        """Of a query whose one column is `value`. Row by row, each would wait for Python's lock."""
        return list(json.loads(self.rows(f"SELECT json_group_array(value) FROM ({sql})", *values)[0][0]))

    def table(self, sql: str, *values: object) -> list[list[Any]]:
        """Like `column`, for a query whose `value` is a JSON array."""
        return list(json.loads(self.rows(f"SELECT json_group_array(json(value)) FROM ({sql})", *values)[0][0]))

    def insert(self, table: str, **columns: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) RETURNING rowid"
        return int(self.rows(sql, *columns.values())[0][0])

    @property
    def in_transaction(self) -> bool:
        """For this thread: another's is waited for."""
        with self._lock:
            return self._db.in_transaction

    def stamp(self) -> tuple[int, int]:
        """Changes whenever any process writes."""
        return self.rows("PRAGMA data_version")[0][0], self._db.total_changes

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and alone. Within another transaction it is part of that one."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self._db.rollback()

    def _migrate(self) -> None:
        version = self.rows("PRAGMA user_version")[0][0]
        if version > len(MIGRATIONS):
            raise InputError(f"{self._path} was written by a newer Patchbay. Upgrade to open it.")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise PatchbayError(f"The store at {self._path} failed: {error}.") from error


@cache
def open_store(home: Home) -> Store:
    return Store(home)
