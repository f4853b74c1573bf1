"""Reads the verdicts in a report of the official `swebench` harness."""

from pathlib import PurePosixPath
from typing import Any, Literal

from core.errors import InputError

HarnessVerdict = Literal["resolved", "unresolved", "no patch", "environment"]
# If an instance is in several lists, the later one wins. The harness puts both a patch that does not apply and an image
# that does not build in `error_ids`. They count as unresolved, as they do in the harness's own resolve rate.
_VERDICT_BY_LIST: dict[str, HarnessVerdict] = {
    "error_ids": "unresolved",
    "unresolved_ids": "unresolved",
    "empty_patch_ids": "no patch",
    "infra_failure_ids": "environment",
    "resolved_ids": "resolved",
}


def verdicts_in(report: object, name: str) -> dict[str, HarnessVerdict]:
    """Returns the verdict for each instance id in a summary (`MODEL.RUN.json`) or in an instance's `report.json`."""
    if isinstance(report, dict):
        if _is_summary(report):
            return _summary_verdicts(report)
        if _is_instance_report(report):
            return {instance_id: _instance_verdict(result) for instance_id, result in report.items()}
    raise InputError(f"{name} is not a report of the swebench harness: it has no list resolved_ids.")


def _is_summary(report: dict[str, Any]) -> bool:
    return "resolved_ids" in report and all(isinstance(report.get(field) or [], list) for field in _VERDICT_BY_LIST)


def _is_instance_report(report: dict[str, Any]) -> bool:
    if "resolved_ids" in report:
        return False
    return all(isinstance(result, dict) and "resolved" in result for result in report.values())


def _summary_verdicts(summary: dict[str, Any]) -> dict[str, HarnessVerdict]:
    verdicts = {}
    for field, verdict in _VERDICT_BY_LIST.items():
        for instance_id in summary.get(field) or []:
            verdicts[str(instance_id).strip()] = verdict
    return verdicts


def _instance_verdict(result: dict[str, object]) -> HarnessVerdict:
    if result["resolved"] is True:
        return "resolved"
    return "environment" if result.get("infra_failure") else "unresolved"


def possible_model_names(file: str) -> set[str]:
    """Returns every model name that a summary's file name could stand for.

    The name is `MODEL.RUN.json`, with a slash in MODEL written as two underscores. Any dot may be the one that ends
    MODEL, so "org__m-2.5.run.json" gives "org/m-2" and "org/m-2.5", among others.
    """
    parts = PurePosixPath(file).name.split(".")
    names = {".".join(parts[:end]) for end in range(1, len(parts))}
    return names | {name.replace("__", "/") for name in names}
