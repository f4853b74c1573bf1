"""Importing the verdicts of the official `swebench` harness."""

from core.bench.datasets import Dataset, checked_name
from core.bench.predictions import Prediction, keep_prediction, predictions_of, systems
from core.errors import InputError
from core.harness_reports import models_named_by, verdicts_in
from core.store.database import transaction
from core.tables import read_json
from core.wording import count


def import_report(dataset: Dataset, name: str, data: bytes, system: str = "") -> tuple[list[str], str]:
    """Returns the system, and what happened in words."""
    ids, kinds = set(dataset.ids), systems(dataset)
    verdicts = {key: status for key, status in verdicts_in(read_json(data, name), name).items() if key in ids}
    named = [known for known in kinds if known in models_named_by(name)]
    if not verdicts:
        raise InputError(f"{name} has no verdict on an instance of {dataset.name}.")
    if not system and not named:
        raise InputError(f"Say which system {name} is about: its file name matches none.")
    system = checked_name(system or max(named, key=len), "system")
    with transaction(dataset.home):
        known = predictions_of(dataset, system)
        for key, status in verdicts.items():
            prediction = known.get(key, Prediction()).but(official=status)
            keep_prediction(dataset, system, kinds.get(system, "imported"), key, prediction)
    return [system], f"Imported {count(len(verdicts), 'verdict')} on {system}."
