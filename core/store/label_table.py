"""The table `labels` holds each annotator's current label of an item, and `label_history` every version of it.

An annotator can have two rows for one item: their own label, and one that settles a disagreement.
"""

from typing import Literal, NamedTuple

from core.home import Home
from core.store.database import open_store

LabelState = Literal["open", "done", "skipped", "settled"]
"""An open label is a draft, and counts for nothing. A settled one ends a disagreement, and counts for no kappa."""

_COLUMNS = "item, annotator, state, time, data"


class LabelRow(NamedTuple):
    """A LabelRow holds one annotator's label of one item. Its `data` is the label as JSON."""

    item: str
    annotator: str
    state: LabelState
    time: float
    data: str


def save(home: Home, scheme: str, label: LabelRow) -> None:
    """Replaces the annotator's earlier label. Unless the new one is a draft, it is also added to the history.

    Saving an unchanged done or skipped label does nothing. A draft or a settlement always takes the new time,
    because the time of a draft renews its hold on the item, and the latest settlement wins.
    """
    save_label = """
        INSERT INTO labels (scheme, item, annotator, state, time, data, settles) VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET state = excluded.state, time = excluded.time, data = excluded.data
        WHERE state != excluded.state OR data != excluded.data OR state IN ('open', 'settled')
        RETURNING 1
    """
    add_to_history = f"INSERT INTO label_history (scheme, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
    settles = label.state == "settled"
    store = open_store(home)
    with store.transaction():
        changed = store.rows(save_label, scheme, *label, settles)
        if changed and label.state != "open":
            store.rows(add_to_history, scheme, *label)


def without_drafts(home: Home, scheme: str) -> list[LabelRow]:
    """Returns the scheme's done, skipped and settled labels, oldest first."""
    sql = f"SELECT {_COLUMNS} FROM labels WHERE scheme = ? AND state != 'open' ORDER BY time"
    return _label_rows(home, sql, scheme)


def drafts_of(home: Home, scheme: str, annotator: str) -> list[LabelRow]:
    """Returns the annotator's open labels, oldest first."""
    sql = f"SELECT {_COLUMNS} FROM labels WHERE scheme = ? AND annotator = ? AND state = 'open' ORDER BY time"
    return _label_rows(home, sql, scheme, annotator)


def find_own(home: Home, scheme: str, item: str, annotator: str) -> LabelRow | None:
    """Returns the annotator's own label of the item, which is never a settlement."""
    sql = f"SELECT {_COLUMNS} FROM labels WHERE scheme = ? AND item = ? AND annotator = ? AND NOT settles"
    rows = _label_rows(home, sql, scheme, item, annotator)
    return rows[0] if rows else None


def history_of(home: Home, scheme: str, item: str) -> list[LabelRow]:
    """Returns every version of every annotator's label of the item, in the order in which they were saved."""
    sql = f"SELECT {_COLUMNS} FROM label_history WHERE scheme = ? AND item = ? ORDER BY rowid"
    return _label_rows(home, sql, scheme, item)


def state_by_item(home: Home, scheme: str, annotator: str) -> dict[str, LabelState]:
    """Returns the state of each of the annotator's own labels, oldest first."""
    sql = "SELECT item, state FROM labels WHERE scheme = ? AND annotator = ? AND state != 'settled' ORDER BY time"
    return {row["item"]: row["state"] for row in open_store(home).rows(sql, scheme, annotator)}


def done_items(home: Home, scheme: str) -> list[str]:
    """Returns the item of each done label, so an item with two such labels comes twice."""
    return open_store(home).column("SELECT item AS value FROM labels WHERE scheme = ? AND state = 'done'", scheme)


def items_drafted_since(home: Home, scheme: str, since: float) -> list[str]:
    """Returns the item of each draft that was changed after that time, so an item with two drafts comes twice."""
    sql = "SELECT item AS value FROM labels WHERE scheme = ? AND state = 'open' AND time > ?"
    return open_store(home).column(sql, scheme, since)


def used_options(home: Home, scheme: str) -> set[tuple[str, str]]:
    """Returns each pair of a dimension's name and an option that some label of the scheme has."""
    sql = """
        SELECT DISTINCT choice.key, choice.value
        FROM labels, json_each(data, '$.values') AS choice WHERE scheme = ?
    """
    return {(dimension, option) for dimension, option in open_store(home).rows(sql, scheme)}


def _label_rows(home: Home, sql: str, *values: object) -> list[LabelRow]:
    return [LabelRow(*row) for row in open_store(home).rows(sql, *values)]
