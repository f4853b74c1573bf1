"""AgentLens-Bench: a chain of states. The stages that its authors' program gave them are not read."""

from typing import Any

from core.trajectories.formats.values import at, text, tokens
from core.trajectories.trajectory import Step, Trajectory


def read(data: Any) -> Trajectory | None:
    if not (at(data, "initial_state") and isinstance(at(data, "states"), dict)):
        return None
    about, states = data.get("metadata"), sorted(data["states"].values(), key=lambda state: state["step"])
    return Trajectory(
        tuple(_step(state) for state in states if state.get("tool_used")),
        task=text(at(about, "task_name")),
        model=text(at(about, "model_name")),
        request=text(at(about, "task_description")),
        passed={"passed": True, "failed": False}.get(text(at(about, "pass_fail_status"))),
    )


def _step(state: dict[str, Any]) -> Step:
    entry, about = state.get("log_entry") or {}, state.get("metadata") or {}
    arguments = dict(entry.get("args") or {})
    if "filePath" in arguments:  # The project's folder was cut from the front of each path, leaving a slash.
        arguments["filePath"] = text(arguments["filePath"]).lstrip("/") or "."
    output, thought = text(entry.get("response_preview")), text(about.get("thought"))
    return Step(text(state["tool_used"]), arguments, output, thought, *tokens(about, "input_tokens", "output_tokens"))
