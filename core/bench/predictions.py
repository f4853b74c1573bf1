"""What each system made of each instance: imported from its files, or left by a batch; and exported again."""

import hashlib
import json
from collections.abc import Iterable
from typing import Literal, cast

from core.bench.datasets import Dataset, checked_name
from core.bench.instances import patch_of, rows_by_instance
from core.bench.sources import name_for
from core.errors import InputError, located
from core.llm.model import Usage
from core.records import Record
from core.repo.outline import Span
from core.store import prediction_table
from core.store.database import transaction
from core.tables import Row, text_of, truth_of
from core.wording import count, some

Kind = Literal["imported", "unattended", "assisted"]
Status = Literal["resolved", "unresolved", "not applied", "no patch", "environment", "not graded"]
_PATCH_COLUMNS = ("model_patch", "patch", "prediction")


class Trail(Record):
    """What each localization stage kept. The lines include their context."""

    files: tuple[str, ...]
    elements: tuple[Span, ...] = ()
    lines: tuple[Span, ...] = ()


class Sampled(Record):
    """A group of equal candidates."""

    patch: bytes
    votes: int


class Prediction(Record):
    patch: bytes = b""
    usage: Usage | None = None
    claimed: bool | None = None
    """Whether it resolves, by its own file."""
    official: Status | None = None
    """By the official harness's report."""

    run: str = ""
    head: int | None = None
    trail: Trail | None = None
    groups: tuple[Sampled, ...] = ()
    """Most votes first."""
    greedy: bytes | None = None
    """None if no sample was greedy, and empty if it was invalid."""
    tested: bool = False
    """Whether tests had a part in the choice."""


def candidate_id(patch: bytes) -> str:
    """It starts with a letter, or a spreadsheet could take it for a number."""
    return f"p{hashlib.sha256(patch).hexdigest()[:12]}"


def systems(dataset: Dataset) -> dict[str, Kind]:
    return cast(dict[str, Kind], prediction_table.kind_by_system(dataset.home, dataset.name))


def known_systems(dataset: Dataset, names: Iterable[str]) -> list[str]:
    """These, or with none, all."""
    known, wanted = systems(dataset), list(dict.fromkeys(names))
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(
            f"{dataset.name} has no predictions of {some(unknown)}. It has: {some([*known], 10) or 'none'}."
        )
    return wanted or list(known)


def predictions_of(dataset: Dataset, system: str) -> dict[str, Prediction]:
    rows = prediction_table.json_by_instance(dataset.home, dataset.name, system).items()
    return {key: Prediction.model_validate_json(data) for key, data in rows}


def predictions_for(dataset: Dataset, key: str) -> dict[str, Prediction]:
    rows = prediction_table.json_by_system(dataset.home, dataset.name, key).items()
    return {name: Prediction.model_validate_json(data) for name, data in rows}


def keep_prediction(dataset: Dataset, system: str, kind: Kind, key: str, prediction: Prediction) -> None:
    candidate = candidate_id(prediction.patch) if prediction.patch else None
    data = prediction.model_dump_json()
    prediction_table.save(dataset.home, dataset.name, system, key, kind=kind, candidate=candidate, data=data)


def import_predictions(dataset: Dataset, name: str, data: bytes, system: str = "") -> tuple[list[str], str]:
    """Returns the systems, and what happened in words. `system` replaces the name that the file gives."""
    found: dict[tuple[str, str], Prediction] = {}
    for where, key, row in rows_by_instance(data, name):
        whose = system or text_of(row, "model_name_or_path", "system", "model") or name_for(name)
        with located(where):
            prediction = _prediction(row)
        if found.setdefault((checked_name(whose, "system"), key), prediction) != prediction:
            raise InputError(f"{where}: {whose} has two different predictions for it.")
    ids, kinds = set(dataset.ids), systems(dataset)
    kept = {(whose, key): prediction for (whose, key), prediction in found.items() if key in ids}
    names = list(dict.fromkeys(whose for whose, _ in kept))
    if not kept:
        raise InputError(f"{name} has no prediction for an instance of {dataset.name}.")
    if taken := [whose for whose in names if kinds.get(whose, "imported") != "imported"]:
        raise InputError(f"{taken[0]} is the name of a batch. Give this system another.")
    with transaction(dataset.home):
        before = {whose: predictions_of(dataset, whose) for whose in names}
        for (whose, key), prediction in kept.items():
            old = before[whose].get(key)
            same = old and (old.patch == prediction.patch or (not old.patch and old.official != "no patch"))
            official = old.official if old and same else None
            keep_prediction(dataset, whose, "imported", key, prediction.but(official=official))
    others = f" {len(found) - len(kept):,} for other instances are left out." * (len(found) > len(kept))
    return names, f"Imported {count(len(kept), 'prediction')} of {some(names)}.{others}"


def export_predictions(dataset: Dataset, system: str) -> bytes:
    """JSON Lines for the official harness."""
    if len(names := known_systems(dataset, [system] if system else [])) != 1:
        raise InputError(f"Name the system to export. {dataset.name} has: {some(names, 10) or 'none'}.")
    system, found = names[0], predictions_of(dataset, names[0])
    rows = (
        {
            "instance_id": key,
            "model_name_or_path": system,
            "model_patch": found[key].patch.decode(errors="surrogateescape"),
        }
        for key in dataset.ids
        if key in found
    )
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def _prediction(row: Row) -> Prediction:
    column = next((name for name in _PATCH_COLUMNS if name in row), None)
    if column is None:
        replay = " Agentless's own files are replayed by a batch, as recorded answers."
        raise InputError("it has no model_patch." + replay * ("raw_output" in row or "found_files" in row))
    return Prediction(patch=patch_of(row[column]), claimed=truth_of(row, "resolved"))
