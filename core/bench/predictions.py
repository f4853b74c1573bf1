"""A prediction is what one system made of one instance. It is imported from the system's files, or left by a batch."""

import hashlib
import json
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from core.bench.datasets import Dataset, checked_name
from core.bench.instances import parse_patch, read_instance_rows
from core.bench.sources import default_name_of
from core.errors import InputError, located
from core.formats.tables import Row, cell_boolean, cell_text
from core.llm.model import Usage
from core.records import Record
from core.repo.outline import Span
from core.store import prediction_table
from core.store.database import transaction
from core.wording import count, list_first_few

SystemKind = Literal["imported", "unattended", "assisted"]
GradeStatus = Literal["resolved", "unresolved", "not applied", "no patch", "environment", "not graded"]
_PATCH_COLUMNS = ("model_patch", "patch", "prediction")


class LocalizationTrail(Record):
    """A LocalizationTrail holds what each localization stage of a run kept. The lines include their context."""

    files: tuple[str, ...]
    elements: tuple[Span, ...] = ()
    lines: tuple[Span, ...] = ()


class VotedPatch(Record):
    """A VotedPatch holds one patch of a group of equal candidates, and the group's votes."""

    patch: bytes
    votes: int


class Prediction(Record):
    """A Prediction holds a system's patch for one instance, and what is known about it."""

    patch: bytes = b""
    usage: Usage | None = None
    claimed: bool | None = None
    """This tells whether the patch resolves the instance, according to the file that it was imported from."""
    official: GradeStatus | None = None
    """This is the verdict in the official harness's report."""

    # Only a prediction from one of Patchbay's own runs has the remaining fields.
    run: str = ""
    head: int | None = None
    trail: LocalizationTrail | None = None
    groups: tuple[VotedPatch, ...] = ()
    """The group with the most votes comes first."""
    greedy: bytes | None = None
    """This is the greedy sample's patch. It is None if no sample was greedy, and empty if that one was invalid."""
    tested: bool = False
    """This tells whether tests had a part in the choice of the patch."""


class ImportOutcome(NamedTuple):
    """An ImportOutcome holds the systems that an imported file was about, and a message for the user."""

    systems: list[str]
    message: str


def candidate_id(patch: bytes) -> str:
    """Returns a short id for the patch. It starts with a letter, so that no spreadsheet takes it for a number."""
    return f"p{hashlib.sha256(patch).hexdigest()[:12]}"


def system_kinds(dataset: Dataset) -> dict[str, SystemKind]:
    """Returns the kind of each system that has predictions, by name and oldest first."""
    return cast(dict[str, SystemKind], prediction_table.kind_by_system(dataset.home, dataset.name))


def require_systems(dataset: Dataset, names: Iterable[str]) -> list[str]:
    """Returns the names without repeats, and refuses any that is no system's. Given no names, it returns them all."""
    known = list(system_kinds(dataset))
    wanted = list(dict.fromkeys(names))
    if unknown := [name for name in wanted if name not in known]:
        known_names = list_first_few(known, 10) or "none"
        raise InputError(f"{dataset.name} has no predictions of {list_first_few(unknown)}. It has: {known_names}.")
    return wanted or known


def predictions_of_system(dataset: Dataset, system: str) -> dict[str, Prediction]:
    """Returns one system's predictions, by instance."""
    stored = prediction_table.json_by_instance(dataset.home, dataset.name, system)
    return {instance_id: Prediction.model_validate_json(data) for instance_id, data in stored.items()}


def predictions_for_instance(dataset: Dataset, instance_id: str) -> dict[str, Prediction]:
    """Returns the predictions for one instance, by system."""
    stored = prediction_table.json_by_system(dataset.home, dataset.name, instance_id)
    return {system: Prediction.model_validate_json(data) for system, data in stored.items()}


def save_prediction(dataset: Dataset, system: str, kind: SystemKind, instance_id: str, prediction: Prediction) -> None:
    """Stores the prediction, in place of the system's earlier one for this instance."""
    candidate = candidate_id(prediction.patch) if prediction.patch else None
    data = prediction.model_dump_json()
    prediction_table.save(dataset.home, dataset.name, system, instance_id, kind=kind, candidate=candidate, data=data)


def import_predictions(dataset: Dataset, name: str, data: bytes, system: str = "") -> ImportOutcome:
    """Imports the predictions that the file `name` has for this data set. `system` replaces the names in the file."""
    in_file = _read_predictions(data, name, system)
    instance_ids = set(dataset.ids)
    wanted = {
        (system_name, instance_id): prediction
        for (system_name, instance_id), prediction in in_file.items()
        if instance_id in instance_ids
    }
    if not wanted:
        raise InputError(f"{name} has no prediction for an instance of {dataset.name}.")
    system_names = list(dict.fromkeys(system_name for system_name, _ in wanted))
    kinds = system_kinds(dataset)
    for system_name in system_names:
        if kinds.get(system_name, "imported") != "imported":
            raise InputError(f"{system_name} is the name of a batch. Give this system another.")

    with transaction(dataset.home):
        stored = {system_name: predictions_of_system(dataset, system_name) for system_name in system_names}
        for (system_name, instance_id), prediction in wanted.items():
            official = _verdict_that_still_holds(stored[system_name].get(instance_id), prediction.patch)
            save_prediction(dataset, system_name, "imported", instance_id, prediction.but(official=official))

    message = f"Imported {count(len(wanted), 'prediction')} of {list_first_few(system_names)}."
    if left_out := len(in_file) - len(wanted):
        message += f" {left_out:,} for other instances are left out."
    return ImportOutcome(system_names, message)


def export_predictions(dataset: Dataset, system: str) -> bytes:
    """Returns a system's patches as JSON Lines for the official harness. The only system needs no naming."""
    names = require_systems(dataset, [system] if system else [])
    if len(names) != 1:
        raise InputError(f"Name the system to export. {dataset.name} has: {list_first_few(names, 10) or 'none'}.")
    system = names[0]
    predictions = predictions_of_system(dataset, system)
    lines = []
    for instance_id in dataset.ids:
        if instance_id in predictions:
            patch = predictions[instance_id].patch.decode(errors="surrogateescape")
            row = {"instance_id": instance_id, "model_name_or_path": system, "model_patch": patch}
            lines.append(f"{json.dumps(row)}\n")
    return "".join(lines).encode()


def _read_predictions(data: bytes, file_name: str, system: str) -> dict[tuple[str, str], Prediction]:
    """Returns the file's predictions, by the pair of a system's name and an instance's id."""
    predictions: dict[tuple[str, str], Prediction] = {}
    for where, instance_id, row in read_instance_rows(data, file_name):
        system_name = system or cell_text(row, "model_name_or_path", "system", "model") or default_name_of(file_name)
        with located(where):
            prediction = _parse_prediction(row)
        key = (checked_name(system_name, "system"), instance_id)
        first = predictions.setdefault(key, prediction)
        if first != prediction:
            raise InputError(f"{where}: {system_name} has two different predictions for it.")
    return predictions


def _parse_prediction(row: Row) -> Prediction:
    for column in _PATCH_COLUMNS:
        if column in row:
            return Prediction(patch=parse_patch(row[column]), claimed=cell_boolean(row, "resolved"))
    message = "it has no model_patch."
    if "raw_output" in row or "found_files" in row:
        message += " Agentless's own files are replayed by a batch, as recorded answers."
    raise InputError(message)


def _verdict_that_still_holds(old: Prediction | None, new_patch: bytes) -> GradeStatus | None:
    """Returns the old prediction's official verdict, if it was given for the patch that is being imported."""
    if old is None:
        return None
    # The harness's report may be imported first. It then leaves a verdict that waits for its patch.
    waits_for_patch = not old.patch and old.official != "no patch"
    if old.patch == new_patch or waits_for_patch:
        return old.official
    return None
