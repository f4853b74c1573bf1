"""Labels in the store. They belong to an instance's id, so they hold in every data set that has it."""

import time
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from core.bench.annotation.schemes import Scheme
from core.bench.datasets import checked_name
from core.errors import InputError
from core.home import Home
from core.records import Record, storable
from core.repo.outline import Span
from core.store import annotator_table, label_table
from core.store.database import transaction
from core.store.label_table import LabelRow, LabelState

MAX_NOTE = 20_000
State = LabelState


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


def annotator_named(home: Home, typed: str) -> str:
    """The spelling with which that person first came."""
    name = checked_name(unicodedata.normalize("NFC", typed), "annotator")
    if known := annotator_table.find_name(home, name.casefold()):
        return known
    annotator_table.add_first(home, name.casefold(), name)
    return annotator_named(home, name)


def entries(home: Home, scheme: Scheme) -> list[Entry]:
    """Returns the scheme's labels without the drafts, oldest first."""
    return [_entry(row) for row in label_table.without_drafts(home, scheme.name)]


def drafts_of(home: Home, scheme: Scheme, annotator: str) -> list[Entry]:
    return [_entry(row) for row in label_table.drafts_of(home, scheme.name, annotator)]


def own_entry(home: Home, scheme: Scheme, item: str, annotator: str) -> Entry | None:
    row = label_table.find_own(home, scheme.name, item, annotator)
    return _entry(row) if row else None


def history_of(home: Home, scheme: Scheme, item: str) -> list[Entry]:
    return [_entry(row) for row in label_table.history_of(home, scheme.name, item)]


def keep(home: Home, scheme: Scheme, entry: Entry) -> None:
    """In place of that person's earlier label, which stays in the history."""
    label = entry.label
    if len(label.note) > MAX_NOTE:
        raise InputError(f"A note holds at most {MAX_NOTE:,} characters.")
    values = {(found := scheme.dimension(name)).name: found.option(value) for name, value in label.values.items()}
    label = label.but(values=values, note=storable(label.note).replace("\r\n", "\n").strip())
    row = LabelRow(entry.item, entry.annotator, entry.state, entry.time, label.model_dump_json())
    label_table.save(home, scheme.name, row)


def save(home: Home, scheme: Scheme, item: str, annotator: str, label: Label, state: State) -> None:
    if state in ("done", "settled") and (
        lacking := [each.name for each in scheme.dimensions if each.name not in label.values]
    ):
        raise InputError(f"Choose a value for {lacking[0]}, or skip this one.")
    keep(home, scheme, Entry(item, annotator, state, time.time(), label))


def amend(home: Home, scheme: Scheme, item: str, annotator: str, state: State | None = None, **fields: object) -> None:
    """Change some fields of a person's own label. Without a state, it keeps the one that it has."""
    with transaction(home):
        before = own_entry(home, scheme, item, annotator) or Entry(item, annotator, "open", 0, Label())
        if state:
            save(home, scheme, item, annotator, before.label.but(**fields), state)
        else:
            keep(home, scheme, replace(before, time=time.time(), label=before.label.but(**fields)))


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


def agreed_values(home: Home, scheme: Scheme) -> dict[str, dict[str, str]]:
    return agreed_by_item(entries(home, scheme))


def _entry(row: LabelRow) -> Entry:
    return Entry(row.item, row.annotator, row.state, row.time, Label.model_validate_json(row.data))
