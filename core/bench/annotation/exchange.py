"""Labels as CSV and JSON Lines: one row for each item and annotator."""

import json
import re
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import cast

from core.bench.annotation.labels import Entry, Label, State, annotator_named, keep
from core.bench.annotation.schemes import Scheme
from core.bench.instances import rows_by_instance
from core.bench.sources import name_for
from core.errors import InputError, located
from core.home import Home
from core.repo.outline import Span
from core.store.database import transaction
from core.tables import Row, as_csv, column_name, text_of, truth_of, unguarded
from core.wording import count, some


def read_labels(
    files: Iterable[tuple[str, bytes]], schemes: Collection[Scheme], annotator: str = "", preferred: str = ""
) -> tuple[Scheme, list[Entry]]:
    """In the scheme whose columns the files have. Rows without an annotator are `annotator`'s, or else their file's."""
    scheme, found = None, dict[object, Entry]()
    for name, data in files:
        rows = list(rows_by_instance(data, name))
        columns = {column for _, _, row in rows for column in row}
        scheme = _scheme_of(columns, name, [scheme] if scheme else schemes, preferred)
        _read_rows(rows, scheme, annotator or name_for(name), found)
    if scheme is None:
        raise InputError("Upload a file, or give its path.")
    return scheme, list(found.values())


def _read_rows(
    rows: Iterable[tuple[str, str, Row]], scheme: Scheme, annotator: str, found: dict[object, Entry]
) -> None:
    for where, key, row in rows:
        with located(where):
            entry = _entry(scheme, key, row, annotator)
        if entry.label.values or entry.label.note or entry.state == "skipped":
            first = found.setdefault((entry.item, entry.annotator.casefold(), entry.state == "settled"), entry)
            if (first.state, first.label) != (entry.state, entry.label):
                raise InputError(
                    f"{where}: {entry.annotator} has labelled it twice, differently. Name each in a column annotator."
                )


def import_labels(home: Home, scheme: Scheme, entries: Sequence[Entry]) -> str:
    """Returns what happened in words."""
    with transaction(home):
        for entry in entries:
            keep(home, scheme, replace(entry, annotator=annotator_named(home, entry.annotator)))
    names = list(dict.fromkeys(entry.annotator for entry in entries))
    return f"Imported {count(len(entries), 'label')} in the scheme {scheme.name}, by {some(names) or 'nobody'}."


def export_labels(scheme: Scheme, entries: Sequence[Entry], *, as_json: bool) -> bytes:
    def row(entry: Entry) -> dict[str, object]:
        label = entry.label
        return {
            "instance_id": entry.instance,
            **({"candidate": entry.item.partition("#")[2]} if scheme.about == "patches" else {}),
            "annotator": entry.annotator,
            "state": entry.state,
            **{each.name: label.values.get(each.name) for each in scheme.dimensions},
            "unsure": label.unsure,
            "note": label.note,
            "locations": [*map(str, label.locations)] if as_json else "\n".join(map(str, label.locations)),
            "time": datetime.fromtimestamp(entry.time, UTC).isoformat(),
        }

    rows = [row(entry) for entry in sorted(entries, key=lambda entry: (entry.item, entry.time))]
    if as_json:
        return "".join(f"{json.dumps(each)}\n" for each in rows).encode()
    return as_csv([*row(Entry("", "", "done", 0, Label()))], ([*each.values()] for each in rows))


def _scheme_of(columns: set[str], name: str, schemes: Collection[Scheme], preferred: str) -> Scheme:
    def present(scheme: Scheme) -> list[str]:
        return [each.name for each in scheme.dimensions if column_name(each.name) in columns]

    ranked = sorted(
        schemes,
        key=lambda each: (len(present(each)) / len(each.dimensions), len(present(each)), each.name == preferred),
        reverse=True,
    )
    best = ranked[0]
    if missing := [each.name for each in best.dimensions if each.name not in present(best)]:
        raise InputError(f"{name} has no column {some(missing, 5)}, which the scheme “{best.name}” needs.")
    same = [each.name for each in ranked[1:] if len(present(each)) == len(each.dimensions) == len(best.dimensions)]
    if same and best.name != preferred:
        raise InputError(f"{name} fits the schemes {best.name} and {same[0]}. Name the one that it is in.")
    return best


def _entry(scheme: Scheme, key: str, row: Row, annotator: str) -> Entry:
    state, candidate = text_of(row, "state").lower() or "done", text_of(row, "candidate").lower()
    if state not in ("done", "skipped", "settled"):
        raise InputError(f"its state must be done, skipped or settled, not “{state[:40]}”.")
    if scheme.about == "patches" and not re.fullmatch(r"p[0-9a-f]{12}", candidate):
        raise InputError("its candidate must be a patch's id, as an export gives it.")
    label = Label(
        values={
            each.name: each.option(text) for each in scheme.dimensions if (text := text_of(row, column_name(each.name)))
        },
        note=text_of(row, "note").replace("\r\n", "\n"),
        unsure=bool(truth_of(row, "unsure")),
        locations=_locations(row.get("locations")),
    )
    item = f"{key}#{candidate}" if scheme.about == "patches" else key
    return Entry(item, text_of(row, "annotator") or annotator, cast(State, state), _time(text_of(row, "time")), label)


def _locations(given: object) -> list[Span]:
    lines = map(str, given) if isinstance(given, list) else unguarded(str(given or "")).splitlines()
    spans = []
    for line in filter(None, map(str.strip, lines)):
        if not (place := re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", line)):
            raise InputError(f"its location “{line[:60]}” must read path:first-last, one on each line.")
        spans.append(Span(path=place[1], start=int(place[2]), end=int(place[3] or place[2])))
    return spans


def _time(written: str) -> float:
    """A time that a spreadsheet has respelled may mean either of two days, so the import's own stands in."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return time.time()
