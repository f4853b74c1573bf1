"""Labels in the store. They belong to an instance's id, so they hold in every data set that has it."""

import sqlite3
import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from core.bench.annotation.schemes import Scheme
from core.bench.datasets import checked_name
from core.errors import InputError
from core.records import Record, storable
from core.repo.outline import Span
from core.runs.store import Store

MAX_NOTE = 20_000
State = Literal["open", "done", "skipped", "settled"]
"""An open label is a draft, and counts for nothing. A settled one ends a disagreement, and counts for no kappa."""
_COLUMNS = "item, annotator, state, time, data"


class Label(Record):
    values: dict[str, str] = {}
    note: str = ""
    unsure: bool = False
    locations: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Entry:
    item: str
    """An instance's id; for a patch, followed by # and the patch's."""
    annotator: str
    state: State
    time: float
    label: Label

    @property
    def instance(self) -> str:
        return self.item.partition("#")[0]

    def in_words(self) -> tuple[str, ...]:
        when, label = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time)), self.label
        values, state = ", ".join(label.values.values()), self.state + ", unsure" * label.unsure
        return when, self.annotator, state, values, label.note, ", ".join(map(str, label.locations))


def annotator_named(store: Store, typed: str) -> str:
    """The spelling with which that person first came."""
    name = checked_name(unicodedata.normalize("NFC", typed), "annotator")
    if known := store.row("SELECT name FROM annotators WHERE key = ?", name.casefold()):
        return str(known[0])
    store.rows("INSERT OR IGNORE INTO annotators VALUES (?, ?)", name.casefold(), name)
    return annotator_named(store, name)


def entries(store: Store, scheme: Scheme, where: str = "state != 'open'", *values: object) -> list[Entry]:
    """Oldest first."""
    return _entries(
        store.rows(f"SELECT {_COLUMNS} FROM labels WHERE scheme = ? AND {where} ORDER BY time", scheme.name, *values)
    )


def own_entry(store: Store, scheme: Scheme, item: str, annotator: str) -> Entry | None:
    return next(iter(entries(store, scheme, "item = ? AND annotator = ? AND NOT settles", item, annotator)), None)


def history_of(store: Store, scheme: Scheme, item: str) -> list[Entry]:
    sql = f"SELECT {_COLUMNS} FROM label_history WHERE scheme = ? AND item = ? ORDER BY rowid"
    return _entries(store.rows(sql, scheme.name, item))


def keep(store: Store, scheme: Scheme, entry: Entry) -> None:
    """In place of that person's earlier label, which stays in the history."""
    label = entry.label
    if len(label.note) > MAX_NOTE:
        raise InputError(f"A note holds at most {MAX_NOTE:,} characters.")
    values = {(found := scheme.dimension(name)).name: found.option(value) for name, value in label.values.items()}
    label = label.but(values=values, note=storable(label.note).replace("\r\n", "\n").strip())
    row = scheme.name, entry.item, entry.annotator, entry.state, entry.time, label.model_dump_json()
    with store.transaction():
        changed = store.rows(
            """INSERT INTO labels VALUES (?1, ?2, ?3, ?4 = 'settled', ?4, ?5, ?6)
               ON CONFLICT DO UPDATE SET state = ?4, time = ?5, data = ?6
               WHERE state != ?4 OR data != ?6 OR state IN ('open', 'settled') RETURNING 1""",
            *row,
        )
        if changed and entry.state != "open":
            store.rows("INSERT INTO label_history VALUES (?, ?, ?, ?, ?, ?)", *row)


def save(store: Store, scheme: Scheme, item: str, annotator: str, label: Label, state: State) -> None:
    if state in ("done", "settled") and (
        lacking := [each.name for each in scheme.dimensions if each.name not in label.values]
    ):
        raise InputError(f"Choose a value for {lacking[0]}, or skip this one.")
    keep(store, scheme, Entry(item, annotator, state, time.time(), label))


def amend(
    store: Store, scheme: Scheme, item: str, annotator: str, state: State | None = None, **fields: object
) -> None:
    """Change some fields of a person's own label. Without a state, it keeps the one that it has."""
    with store.transaction():
        before = own_entry(store, scheme, item, annotator) or Entry(item, annotator, "open", 0, Label())
        if state:
            save(store, scheme, item, annotator, before.label.but(**fields), state)
        else:
            keep(store, scheme, replace(before, time=time.time(), label=before.label.but(**fields)))


def by_item(given: Iterable[Entry]) -> dict[str, list[Entry]]:
    grouped: dict[str, list[Entry]] = {}
    for entry in given:
        if entry.state in ("done", "settled"):
            grouped.setdefault(entry.item, []).append(entry)
    return grouped


def agreed(of_item: Iterable[Entry]) -> dict[str, str]:
    """For each dimension the last settled value, or else the only one that was given."""
    given: dict[str, set[str]] = {}
    for entry in sorted(of_item, key=lambda entry: entry.state == "settled"):
        for name, value in entry.label.values.items():
            given[name] = {value} if entry.state == "settled" else {value, *given.get(name, ())}
    return {name: values.pop() for name, values in given.items() if len(values) == 1}


def agreed_by_item(given: Iterable[Entry]) -> dict[str, dict[str, str]]:
    return {item: agreed(of_item) for item, of_item in by_item(given).items()}


def agreed_values(store: Store, scheme: Scheme) -> dict[str, dict[str, str]]:
    return agreed_by_item(entries(store, scheme))


def _entries(rows: Iterable[sqlite3.Row]) -> list[Entry]:
    return [
        Entry(item, annotator, state, when, Label.model_validate_json(data))
        for item, annotator, state, when, data in rows
    ]
