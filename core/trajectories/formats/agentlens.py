"""Reads AgentLens-Bench, in which a run is a chain of states. The stages stored in the file are ignored."""

from typing import Any

from core.trajectories.formats.values import Invocation, as_text, lookup, token_counts
from core.trajectories.trajectory import Step, Trajectory

_PASSED_BY_STATUS = {"passed": True, "failed": False}


def read(data: Any) -> Trajectory | None:
    if not lookup(data, "initial_state") or not isinstance(lookup(data, "states"), dict):
        return None
    metadata = data.get("metadata")
    states = sorted(data["states"].values(), key=lambda state: state["step"])
    return Trajectory(
        tuple(_step(state) for state in states if state.get("tool_used")),
        task=as_text(lookup(metadata, "task_name")),
        model=as_text(lookup(metadata, "model_name")),
        request=as_text(lookup(metadata, "task_description")),
        passed=_PASSED_BY_STATUS.get(as_text(lookup(metadata, "pass_fail_status"))),
    )


def _step(state: dict[str, Any]) -> Step:
    log_entry = state.get("log_entry") or {}
    metadata = state.get("metadata") or {}
    arguments = dict(log_entry.get("args") or {})
    if "filePath" in arguments:  # The project's folder was cut from the front of each path, leaving a slash.
        arguments["filePath"] = as_text(arguments["filePath"]).lstrip("/") or "."
    return Invocation(as_text(state["tool_used"]), arguments).as_step(
        output=as_text(log_entry.get("response_preview")),
        thought=as_text(metadata.get("thought")),
        tokens=token_counts(metadata, "input_tokens", "output_tokens"),
    )
