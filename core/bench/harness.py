"""Importing the verdicts of the official `swebench` harness."""

from pathlib import Path

from core.bench.datasets import Dataset, checked_name
from core.bench.predictions import Prediction, Status, keep_prediction, predictions_of, systems
from core.errors import InputError
from core.tables import read_json
from core.wording import count

# A later list overrules an earlier one. Among its errors the harness does not tell a patch that does not apply from
# an image that does not build; as in its own share, they are not resolved.
_LISTS: dict[str, Status] = {
    "error_ids": "unresolved",
    "unresolved_ids": "unresolved",
    "empty_patch_ids": "no patch",
    "infra_failure_ids": "environment",
    "resolved_ids": "resolved",
}


def import_report(dataset: Dataset, name: str, data: bytes, system: str = "") -> tuple[list[str], str]:
    """The summary, `MODEL.RUN.json`, or an instance's `report.json`. Returns the system, and what happened in words."""
    ids, kinds = set(dataset.ids), systems(dataset)
    verdicts = {key: status for key, status in _verdicts(read_json(data, name), name).items() if key in ids}
    named = [known for known in kinds if Path(name).name.startswith(f"{known.replace('/', '__')}.")]
    if not verdicts:
        raise InputError(f"{name} has no verdict on an instance of {dataset.name}.")
    if not system and not named:
        raise InputError(f"Say which system {name} is about: its file name matches none.")
    system = checked_name(system or max(named, key=len), "system")
    with dataset.store.transaction():
        known = predictions_of(dataset, system)
        for key, status in verdicts.items():
            prediction = known.get(key, Prediction()).but(official=status)
            keep_prediction(dataset, system, kinds.get(system, "imported"), key, prediction)
    return [system], f"Imported {count(len(verdicts), 'verdict')} on {system}."


def _verdicts(report: object, name: str) -> dict[str, Status]:
    if isinstance(report, dict) and "resolved_ids" in report:
        lists = [(report.get(field) or [], status) for field, status in _LISTS.items()]
        if all(isinstance(keys, list) for keys, _ in lists):
            return {str(key).strip(): status for keys, status in lists for key in keys}
    elif isinstance(report, dict) and all(isinstance(each, dict) and "resolved" in each for each in report.values()):
        return {
            key: "resolved"
            if each["resolved"] is True
            else "environment"
            if each.get("infra_failure")
            else "unresolved"
            for key, each in report.items()
        }
    raise InputError(f"{name} is not a report of the swebench harness: it has no list resolved_ids.")
