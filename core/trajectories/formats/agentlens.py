"""Reads AgentLens-Bench, in which a run is a chain of states. The stages stored in the file are ignored."""

from typing import Any

from core.trajectories.formats.values import (
    Invocation,
    as_text,
    lookup,
    object_field,
    required_field,
    token_counts,
    wrong_type,
)
from core.trajectories.trajectory import Step, Trajectory

_PASSED_BY_STATUS = {"passed": True, "failed": False}


def read(data: Any) -> Trajectory | None:
    if not lookup(data, "initial_state") or not isinstance(lookup(data, "states"), dict):
        return None
    metadata = data.get("metadata")
    states = sorted(data["states"].values(), key=_step_number)
    return Trajectory(
        tuple(_step(state) for state in states if state.get("tool_used")),
        task=as_text(lookup(metadata, "task_name")),
        model=as_text(lookup(metadata, "model_name")),
        request=as_text(lookup(metadata, "task_description")),
        passed=_PASSED_BY_STATUS.get(as_text(lookup(metadata, "pass_fail_status"))),
    )


def _step_number(state: Any) -> float:
    if not isinstance(state, dict):
        raise wrong_type("states", "an object of objects")
    number = required_field(state, "step")
    if not isinstance(number, int | float):
        raise wrong_type("step", "a number")
    return number


def _step(state: dict[str, Any]) -> Step:
    log_entry = object_field(state, "log_entry")
    metadata = object_field(state, "metadata")
    arguments = dict(object_field(log_entry, "args"))
    if "filePath" in arguments:  # The project's folder was cut from the front of each path, leaving a slash.
        arguments["filePath"] = as_text(arguments["filePath"]).lstrip("/") or "."
    return Invocation(as_text(state["tool_used"]), arguments).as_step(
        output=as_text(log_entry.get("response_preview")),
        thought=as_text(metadata.get("thought")),
        tokens=token_counts(metadata, "input_tokens", "output_tokens"),
    )
