"""The verdicts in a report of the official `swebench` harness."""

from pathlib import PurePosixPath
from typing import Literal

from core.errors import InputError

Official = Literal["resolved", "unresolved", "no patch", "environment"]
# A later list overrules an earlier one. Among its errors the harness does not tell a patch that does not apply from
# an image that does not build; as in its own share, they are not resolved.
_LISTS: dict[str, Official] = {
    "error_ids": "unresolved",
    "unresolved_ids": "unresolved",
    "empty_patch_ids": "no patch",
    "infra_failure_ids": "environment",
    "resolved_ids": "resolved",
}


def verdicts_in(report: object, name: str) -> dict[str, Official]:
    """Of the summary, `MODEL.RUN.json`, or of an instance's `report.json`."""
    if isinstance(report, dict) and "resolved_ids" in report:
        lists = [(report.get(field) or [], status) for field, status in _LISTS.items()]
        if all(isinstance(keys, list) for keys, _ in lists):
            return {str(key).strip(): status for keys, status in lists for key in keys}
    elif isinstance(report, dict) and all(isinstance(each, dict) and "resolved" in each for each in report.values()):
        return {key: _verdict(each) for key, each in report.items()}
    raise InputError(f"{name} is not a report of the swebench harness: it has no list resolved_ids.")


def _verdict(instance: dict[str, object]) -> Official:
    if instance["resolved"] is True:
        return "resolved"
    return "environment" if instance.get("infra_failure") else "unresolved"


def models_named_by(file: str) -> set[str]:
    """The harness writes a model's slash as two underscores. Any dot may be the one that ends its name."""
    parts = PurePosixPath(file).name.split(".")
    names = {".".join(parts[:end]) for end in range(1, len(parts))}
    return names | {name.replace("__", "/") for name in names}
