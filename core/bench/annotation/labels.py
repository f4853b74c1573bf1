"""This module stores labels, reads them back, and works out the values on which an item's annotators agree.

A label belongs to an instance's id and not to a data set, so it holds in every data set that has the instance.
"""

import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.bench.annotation.schemes import Scheme
from core.bench.datasets import checked_name
from core.bench.figures import Table
from core.errors import InputError
from core.home import Home
from core.records import Record, storable
from core.repo.outline import Span
from core.store import annotator_table, label_table
from core.store.database import transaction
from core.store.label_table import LabelRow
from core.store.label_table import LabelState as LabelState

MAX_NOTE_LENGTH = 20_000


class Label(Record):
    """A Label holds what an annotator entered for one item. `values` has the chosen option of each dimension."""

    values: dict[str, str] = {}
    note: str = ""
    unsure: bool = False
    locations: tuple[Span, ...] = ()


@dataclass(frozen=True)
class LabelEntry:
    """A LabelEntry holds a label, with the item that it is about, who gave it, its state, and when it was saved."""

    item: str
    annotator: str
    state: LabelState
    time: float
    label: Label

    @property
    def local_time(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.time))


def register_annotator(home: Home, typed_name: str) -> str:
    """Returns the name as this person first spelled it, so that "rater a" and "Rater A" are one annotator."""
    name = checked_name(unicodedata.normalize("NFC", typed_name), "annotator")
    key = name.casefold()
    if known_name := annotator_table.find_name(home, key):
        return known_name
    annotator_table.add_first(home, key, name)
    # Another process may have added its own spelling just before.
    return annotator_table.find_name(home, key) or name


def stored_entries(home: Home, scheme: Scheme) -> list[LabelEntry]:
    """Returns the scheme's labels without the drafts, oldest first."""
    return [_entry_from(row) for row in label_table.without_drafts(home, scheme.name)]


def drafts_of(home: Home, scheme: Scheme, annotator: str) -> list[LabelEntry]:
    """Returns the labels that the annotator has open, oldest first."""
    return [_entry_from(row) for row in label_table.drafts_of(home, scheme.name, annotator)]


def own_entry(home: Home, scheme: Scheme, item: str, annotator: str) -> LabelEntry:
    """Returns the annotator's own label of the item, never a settlement. Without one, it returns an empty draft."""
    row = label_table.find_own(home, scheme.name, item, annotator)
    if row is None:
        return LabelEntry(item, annotator, "open", time=0, label=Label())
    return _entry_from(row)


def history_of(home: Home, scheme: Scheme, item: str) -> list[LabelEntry]:
    """Returns every saved version of every annotator's label of the item, oldest first."""
    return [_entry_from(row) for row in label_table.history_of(home, scheme.name, item)]


def entries_table(label_entries: Iterable[LabelEntry]) -> Table:
    rows = []
    for entry in label_entries:
        label = entry.label
        state = f"{entry.state}, unsure" if label.unsure else entry.state
        values = ", ".join(label.values.values())
        locations = ", ".join(str(span) for span in label.locations)
        rows.append((entry.local_time, entry.annotator, state, values, label.note, locations))
    return Table(("When", "Who", "State", "Values", "Note", "Locations"), rows)


def store_entry(home: Home, scheme: Scheme, entry: LabelEntry) -> None:
    """Stores the entry in the scheme's own spelling. It replaces that person's label, which stays in the history."""
    if len(entry.label.note) > MAX_NOTE_LENGTH:
        raise InputError(f"A note holds at most {MAX_NOTE_LENGTH:,} characters.")
    values = {}
    for name, value in entry.label.values.items():
        dimension = scheme.dimension(name)
        values[dimension.name] = dimension.option(value)
    note = storable(entry.label.note).replace("\r\n", "\n").strip()
    label = entry.label.but(values=values, note=note)
    row = LabelRow(entry.item, entry.annotator, entry.state, entry.time, label.model_dump_json())
    label_table.save(home, scheme.name, row)


def save_label(home: Home, scheme: Scheme, item: str, annotator: str, label: Label, state: LabelState) -> None:
    """Stores a label that is given now. A done or settled label must have a value in every dimension."""
    if state in ("done", "settled"):
        for dimension in scheme.dimensions:
            if dimension.name not in label.values:
                raise InputError(f"Choose a value for {dimension.name}, or skip this one.")
    store_entry(home, scheme, LabelEntry(item, annotator, state, time.time(), label))


def amend_label(
    home: Home, scheme: Scheme, item: str, annotator: str, state: LabelState | None = None, **fields: object
) -> None:
    """Changes some fields of the annotator's own label. Without a `state`, the label keeps the one that it has."""
    with transaction(home):
        entry = own_entry(home, scheme, item, annotator)
        label = entry.label.but(**fields)
        if state:
            save_label(home, scheme, item, annotator, label, state)
        else:
            store_entry(home, scheme, replace(entry, time=time.time(), label=label))


def group_by_item(label_entries: Iterable[LabelEntry]) -> dict[str, list[LabelEntry]]:
    """Returns the done and settled labels of each item. Drafts and skips are left out."""
    grouped: dict[str, list[LabelEntry]] = {}
    for entry in label_entries:
        if entry.state in ("done", "settled"):
            grouped.setdefault(entry.item, []).append(entry)
    return grouped


def agreed_values_of_item(item_entries: Sequence[LabelEntry]) -> dict[str, str]:
    """Returns the agreed value of each dimension that has one, from the labels of one item, oldest first.

    That is the last settled value, or else the value that all the annotators gave.
    """
    values_by_dimension: dict[str, set[str]] = {}
    for entry in item_entries:
        if entry.state != "settled":
            for dimension, value in entry.label.values.items():
                values_by_dimension.setdefault(dimension, set()).add(value)
    for entry in item_entries:
        if entry.state == "settled":
            for dimension, value in entry.label.values.items():
                values_by_dimension[dimension] = {value}
    return {dimension: values.pop() for dimension, values in values_by_dimension.items() if len(values) == 1}


def agreed_values_by_item(label_entries: Iterable[LabelEntry]) -> dict[str, dict[str, str]]:
    return {item: agreed_values_of_item(item_entries) for item, item_entries in group_by_item(label_entries).items()}


def agreed_values(home: Home, scheme: Scheme) -> dict[str, dict[str, str]]:
    """Returns the agreed values of all the scheme's stored labels, by item and then by dimension."""
    return agreed_values_by_item(stored_entries(home, scheme))


def _entry_from(row: LabelRow) -> LabelEntry:
    return LabelEntry(row.item, row.annotator, row.state, row.time, Label.model_validate_json(row.data))
