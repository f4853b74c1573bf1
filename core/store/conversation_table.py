"""The tables `conversations` and `steps` hold a conversation's rules and its tree of steps."""

from typing import NamedTuple

from core.home import Home
from core.records import Record
from core.store import tree_table
from core.store.database import open_store, transaction


class ConversationRow(NamedTuple):
    rules: str
    attended: bool


class StepRow(NamedTuple):
    id: int
    parent: int | None
    time: float
    step_json: str
    author: str


def add(home: Home, run_id: str, rules: str, *, attended: bool) -> None:
    open_store(home).insert("conversations", run=run_id, rules=rules, attended=attended)


def find(home: Home, run_id: str) -> ConversationRow | None:
    row = open_store(home).row("SELECT rules, attended FROM conversations WHERE run = ?", run_id)
    return ConversationRow(row["rules"], bool(row["attended"])) if row else None


def set_rules(home: Home, run_id: str, rules: str) -> None:
    open_store(home).rows("UPDATE conversations SET rules = ? WHERE run = ?", rules, run_id)


def set_attended(home: Home, run_id: str, *, attended: bool) -> None:
    open_store(home).rows("UPDATE conversations SET attended = ? WHERE run = ?", attended, run_id)


def add_step(home: Home, run_id: str, step: Record, *, parent: int | None, time: float, author: str) -> int:
    serialized = step.serialized()
    with transaction(home):
        tree_table.hold_for_run(home, run_id, serialized.trees)
        return open_store(home).insert(
            "steps", run=run_id, parent=parent, time=time, data=serialized.json, author=author
        )


def steps_of(home: Home, run_id: str) -> list[StepRow]:
    """Returns the steps of all branches, oldest first."""
    rows = open_store(home).rows("SELECT id, parent, time, data, author FROM steps WHERE run = ? ORDER BY id", run_id)
    return [StepRow(*row) for row in rows]


def newest_step_id(home: Home, run_id: str) -> int | None:
    newest: int | None = open_store(home).value("SELECT max(id) FROM steps WHERE run = ?", run_id)
    return newest
