"""Rows of named values, from JSON, JSON Lines, Parquet or CSV as people and spreadsheets save them."""

import csv
import io
import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.policy import permitted_path
from core.records import storable

MAX_TABLE_BYTES = 50_000_000
LINES_ABOVE_HEADER = 20
Row = dict[str, Any]
_TRUE, _FALSE = "true yes y x 1 1.0 pass passed resolved", "false no n 0 0.0 fail failed unresolved"
_TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")


def read_table(data: bytes, name: str, needed: Collection[str], limit: int = MAX_TABLE_BYTES) -> list[Row]:
    """Column names come in lower case, with `_` between words. One of the `needed` names marks the header."""
    if data.startswith(b"PAR1"):
        rows = _parquet_rows(data, name, limit)
    else:
        text = read_text(data, name, limit).strip()
        is_json = name.lower().endswith((".json", ".jsonl")) or re.match(r"\{|\[\s*[\[{\]]", text)
        rows = _json_rows(text, name, needed) if is_json else _csv_rows(text, name, needed)
    return [row for row in rows if any(value not in ("", None) for value in row.values())]


def read_text(data: bytes, name: str, limit: int = MAX_TABLE_BYTES) -> str:
    if len(data) > limit:
        raise InputError(f"{name} is over {limit // 10**6} MB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8; in Excel, as “CSV UTF-8”.") from error


def json_values(text: str, name: str) -> list[Any]:
    """One, or several in a row, as in JSON Lines."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while (start := re.compile(r"\S").search(text, at)) is not None:
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        cut = error.msg.startswith("Unterminated") or not re.search(r"[\n,}\]]", text[error.pos :].rstrip())
        fault = "is cut off" if cut and text.lstrip().startswith(("{", "[")) else "is not valid JSON"
        raise InputError(f"{name} {fault}: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: it is nested too deeply, or has a huge number.") from error
    return values


def read_json(data: bytes, name: str) -> object:
    try:
        return json.loads(read_text(data, name))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error


def read_file(path: Path, limit: int = MAX_TABLE_BYTES, *, named: bool = True) -> bytes:
    """`named` by a user, and not by Patchbay."""
    try:
        with (permitted_path(path) if named else path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit or len(data := file.read(limit + 1)) > limit:
                raise InputError(f"{path} is over {limit // 10**6} MB.")
            return data
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8, and with no text that it would take for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in [header, *rows]
    )
    return text.getvalue().encode("utf-8-sig", "replace")


def unguarded(cell: str) -> str:
    """The text that `as_csv` was given."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def text_of(row: Row, *columns: str) -> str:
    """Of the first of these columns that is filled."""
    value = next((row[name] for name in columns if row.get(name) not in (None, "")), "")
    return unguarded(storable(str(value))).strip()


def truth_of(row: Row, column: str) -> bool | None:
    if (text := text_of(row, column).lower()) and text not in _TRUTHS:
        raise InputError(f"its {column} must be true or false, not “{text[:40]}”.")
    return _TRUTHS.get(text)


def column_name(written: str) -> str:
    return re.sub(r"[\s_-]+", "_", written.strip().lower())


def _parquet_rows(data: bytes, name: str, limit: int) -> list[Row]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        rows, size = list[Row](), 0
        for batch in file.iter_batches(batch_size=100):
            if (size := size + batch.nbytes) > limit:
                raise InputError(f"{name} unpacks to over {limit // 10**6} MB.")
            rows += batch.rename_columns(_names(batch.schema.names)).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is not a whole Parquet file: {error}") from error
    return rows


def _json_rows(text: str, name: str, needed: Collection[str]) -> list[Row]:
    """One list, an object that holds one, an object of rows by their ids, or several of these in a row."""
    values: list[Any] = []
    for value in json_values(text, name):
        lists = [value[key] for key in ("items", "issues", "rows") if isinstance(value, dict) and key in value]
        if isinstance(value, dict) and all(
            isinstance(row, dict) and not set(needed).isdisjoint(_names(row)) for row in value.values()
        ):
            lists.append([*value.values()])
        values += next((each for each in [*lists, value] if isinstance(each, list)), [value])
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
    cells = [cell if "\n" in cell.strip() else cell.strip() for cell in cells]  # A diff may end in a blank line.
    return dict(reversed([*zip(header, cells, strict=False)]))


def _names(written: Iterable[str]) -> list[str]:
    return [*map(column_name, written)]
