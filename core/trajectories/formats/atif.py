"""The Agent Trajectory Interchange Format, in all its versions."""

import re
from collections.abc import Iterator
from typing import Any

from core.trajectories.formats.values import as_object, at, outcome, text, tokens
from core.trajectories.trajectory import Step, Trajectory

ENDINGS = ("finish", "mark_task_complete")
_KEYSTROKES_IN_XML = re.compile(r"<keystrokes[^<>]*>((?:[^<]|<(?!/?keystrokes))*+)</keystrokes>")


def read(data: Any) -> Trajectory | None:
    if not text(at(data, "schema_version")).upper().startswith("ATIF"):
        return None
    models = [
        at(data, "agent", "model_name"),
        *(step.get("model_name") for step in data["steps"]),
        at(data, "agent", "name"),
    ]
    return Trajectory(
        tuple(_steps(data)),
        task=text(at(data, "extra", "task") or at(data, "extra", "instance_id")),
        model=text(next(filter(None, models), None)),
        request=next((text(step.get("message")) for step in data["steps"] if step["source"] == "user"), ""),
        passed=outcome(at(data, "extra", "passed")),
    )


def _steps(data: dict[str, Any]) -> Iterator[Step]:
    """An embedded subagent's steps stand where it was called."""
    subagents = {each.get("trajectory_id"): each for each in data.get("subagent_trajectories") or ()}
    for step in (each for each in data["steps"] if not each.get("is_copied_context")):
        results, spent = at(step, "observation", "results") or [], tokens(step.get("metrics"))
        calls = step.get("tool_calls") or (
            _typed_commands(text(step.get("message"))) if step["source"] == "agent" else []
        )
        thought = "\n\n".join(filter(None, map(text, (step.get("reasoning_content"), step.get("message")))))
        named: dict[object, list[str]] = {}
        for result in results:
            named.setdefault(result.get("source_call_id"), []).append(text(result.get("content")))
        unnamed = named.pop(None, [])
        calls = [call for call in calls if call["function_name"] not in ENDINGS]
        for place, call in enumerate(calls):
            # Results that name no call are one for each, or else all the last one's.
            shared = [unnamed[place]] if len(unnamed) == len(calls) else unnamed * (place == len(calls) - 1)
            output = "\n".join(named.get(call.get("tool_call_id"), shared))
            yield Step(text(call["function_name"]), as_object(call.get("arguments")), output, thought, *spent)
            thought, spent = "", (0, 0)
        for reference in (each for result in results for each in result.get("subagent_trajectory_ref") or ()):
            if subagent := subagents.pop(reference.get("trajectory_id"), None):
                yield from _steps(subagent)


def _typed_commands(message: str) -> list[dict[str, Any]]:
    """Terminus may leave its commands in its raw answer."""
    commands = as_object(message[message.find("{") : message.rfind("}") + 1]).get("commands")
    typed = (
        [at(each, "keystrokes") for each in commands]
        if isinstance(commands, list)
        else _KEYSTROKES_IN_XML.findall(message)
    )
    return [{"function_name": "bash_command", "arguments": {"keystrokes": keys}} for keys in typed if keys]
