"""This module imports the verdicts of the official `swebench` harness."""

from core.bench.datasets import Dataset, checked_name
from core.bench.predictions import ImportOutcome, Prediction, predictions_of_system, save_prediction, system_kinds
from core.errors import InputError
from core.formats.harness_reports import possible_model_names, verdicts_in
from core.formats.tables import read_json
from core.store.database import transaction
from core.wording import count


def import_harness_report(dataset: Dataset, name: str, data: bytes, system: str = "") -> ImportOutcome:
    """Adds the verdicts in the file `name` to a system's predictions. Without `system`, the file's name tells which."""
    instance_ids = set(dataset.ids)
    in_report = verdicts_in(read_json(data, name), name)
    verdicts = {instance_id: status for instance_id, status in in_report.items() if instance_id in instance_ids}
    if not verdicts:
        raise InputError(f"{name} has no verdict on an instance of {dataset.name}.")
    system = checked_name(system or _system_named_by(dataset, name), "system")
    kind = system_kinds(dataset).get(system, "imported")
    with transaction(dataset.home):
        predictions = predictions_of_system(dataset, system)
        for instance_id, status in verdicts.items():
            prediction = predictions.get(instance_id, Prediction())
            save_prediction(dataset, system, kind, instance_id, prediction.but(official=status))
    return ImportOutcome([system], f"Imported {count(len(verdicts), 'verdict')} on {system}.")


def _system_named_by(dataset: Dataset, file_name: str) -> str:
    """Returns the system that a report's file name stands for. Of several that fit, the longest name wins."""
    matching = [system for system in system_kinds(dataset) if system in possible_model_names(file_name)]
    if not matching:
        raise InputError(f"Say which system {file_name} is about: its file name matches none.")
    return max(matching, key=len)
