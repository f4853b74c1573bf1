"""Rows of named values, from JSON, JSON Lines or CSV as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from core.errors import InputError

MAX_TABLE_BYTES = 50_000_000
LINES_ABOVE_HEADER = 20
Row = dict[str, Any]


def read_table(data: bytes, name: str, needed: Collection[str]) -> list[Row]:
    """Column names come in lower case, with `_` between words. One of the `needed` names marks the header."""
    text = read_text(data, name).strip()
    is_json = name.lower().endswith((".json", ".jsonl")) or re.match(r"\{|\[\s*[\[{\]]", text)
    rows = _json_rows(text, name) if is_json else _csv_rows(text, name, needed)
    return [row for row in rows if any(value not in ("", None) for value in row.values())]


def read_text(data: bytes, name: str) -> str:
    if len(data) > MAX_TABLE_BYTES:
        raise InputError(f"{name} is over 50 MB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8; in Excel, as “CSV UTF-8”.") from error


def _json_rows(text: str, name: str) -> list[Row]:
    """One list, an object that holds one, or several of either in a row."""
    decoder, values, at = json.JSONDecoder(), list[Any](), 0
    try:
        while (start := re.compile(r"\S").search(text, at)) is not None:
            value, at = decoder.raw_decode(text, start.start())
            lists = [value[key] for key in ("items", "issues", "rows") if isinstance(value, dict) and key in value]
            values += next((each for each in [*lists, value] if isinstance(each, list)), [value])
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    if not all(isinstance(value, dict) for value in values):
        raise InputError(f"{name} must hold a list of JSON objects.")
    return [dict(zip(_names(value), value.values(), strict=True)) for value in values]


def _csv_rows(text: str, name: str, needed: Collection[str]) -> list[Row]:
    csv.field_size_limit(MAX_TABLE_BYTES)
    lines = io.StringIO(text, newline="")
    for above, line in enumerate(islice(lines, LINES_ABOVE_HEADER), 1):
        headers = {mark: _names(next(csv.reader([line], delimiter=mark, skipinitialspace=True))) for mark in ",;\t|"}
        marks = [mark for mark, header in headers.items() if not set(needed).isdisjoint(header)]
        if mark := max(marks, key=lambda mark: len(headers[mark]), default=None):
            header, reader = headers[mark], csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True)
            try:
                return [_row(header, cells) for cells in reader]
            except csv.Error as error:
                raise InputError(f"{name}, line {above + reader.line_num}: {error}. Check its quotes.") from error
    raise InputError(f"{name} has no column named {' or '.join(needed)}.")


def _row(header: list[str], cells: list[str]) -> Row:
    if any(map(str.strip, cells[len(header) :])):
        raise csv.Error("more cells than the header has")
    return {name: cell.strip() for name, cell in reversed([*zip(header, cells, strict=False)])}


def _names(written: Iterable[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", "_", name.strip().lower()) for name in written]
