"""The table `guesses` holds what a student chose at a stage before its proposal was shown."""

import json
from collections.abc import Collection

from core.home import Home
from core.store.database import open_store


def add_first(home: Home, run_id: str, stage: str, names: Collection[str]) -> None:
    """Stores the guess, unless the stage has one already."""
    open_store(home).rows("INSERT OR IGNORE INTO guesses VALUES (?, ?, ?)", run_id, stage, json.dumps(sorted(names)))


def find(home: Home, run_id: str, stage: str) -> list[str] | None:
    data = open_store(home).value("SELECT data FROM guesses WHERE run = ? AND stage = ?", run_id, stage)
    return None if data is None else list(json.loads(data))
