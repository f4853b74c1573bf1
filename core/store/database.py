"""The connection to the SQLite database that the pages, the worker and the commands share."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

from core.errors import InputError, PatchbayError
from core.home import Home
from core.store.migrations import MIGRATIONS

StoreVersion = tuple[int, int]


class Store:
    """A process has one connection for each home folder, and its threads take turns on it."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._path = home.path / "patchbay.db"
        self._lock = threading.RLock()
        with home.lock("store"), self._errors_as_messages():
            self._db = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            self._migrate()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Runs any statement, and returns the rows that it gives."""
        with self._lock, self._errors_as_messages():
            return self._db.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Returns the first row, or None if there is none."""
        rows = self.rows(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        """Returns the first column of the first row, or None if there is no row."""
        row = self.row(sql, *values)
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        """Returns the results of a query whose one column is named `value`.

        SQLite hands them over as one JSON array. Row by row, a busy server would wait for Python's lock each time.
        """
        return list(json.loads(self.value(f"SELECT json_group_array(value) FROM ({sql})", *values)))

    def table(self, sql: str, *values: object) -> list[list[Any]]:
        """Works like `column`, for a query whose `value` is a JSON array that holds a whole row."""
        return list(json.loads(self.value(f"SELECT json_group_array(json(value)) FROM ({sql})", *values)))

    def insert(self, table: str, **columns: object) -> int:
        """Adds a row, and returns its rowid."""
        names = ", ".join(columns)
        placeholders = ", ".join("?" for _ in columns)
        sql = f"INSERT INTO {table} ({names}) VALUES ({placeholders}) RETURNING rowid"
        return int(self.value(sql, *columns.values()))

    @property
    def in_transaction(self) -> bool:
        """Tells whether this thread is in a transaction. It waits for another thread's to end."""
        with self._lock:
            return self._db.in_transaction

    def stamp(self) -> StoreVersion:
        return self.value("PRAGMA data_version"), self._db.total_changes

    @contextmanager
    def transaction(self) -> Iterator[None]:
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
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError(f"{self._path} was written by a newer Patchbay. Upgrade to open it.")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")
        for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
            script = migration.read_text(encoding="utf-8")
            self._db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _errors_as_messages(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise PatchbayError(f"The store at {self._path} failed: {error}.") from error


@cache
def open_store(home: Home) -> Store:
    """Returns this process's connection. Outside this package, call the functions of a table's module instead."""
    return Store(home)


def transaction(home: Home) -> AbstractContextManager[None]:
    """Makes the enclosed writes all or nothing, and keeps other writers out. A nested transaction joins the outer."""
    return open_store(home).transaction()


def store_version(home: Home) -> StoreVersion:
    """Returns a value that changes whenever any process writes to the store, for use in the key of a cache."""
    return open_store(home).stamp()


def in_transaction(home: Home) -> bool:
    return open_store(home).in_transaction


def damage_report(home: Home) -> str | None:
    """Returns what SQLite's own check finds wrong with the file, or None if it is sound."""
    result = str(open_store(home).value("PRAGMA quick_check"))
    return None if result == "ok" else result
