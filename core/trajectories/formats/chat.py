"""Runs that are kept as chat messages: mini-swe-agent's, and those with tool calls, as OpenHands' for SWE-Gym."""

import re
from collections.abc import Iterator
from typing import Any

from core.trajectories.formats.values import as_object, at, objects, outcome, text, tokens
from core.trajectories.trajectory import Step, Trajectory

_FENCED = re.compile(r"```(?:bash|mswea_bash_command)[ \t\r]*\n((?:[^\n]|\n(?!```))*+)\n```")


def read_mini(data: Any) -> Trajectory | None:
    messages = _messages(data)
    declared = text(at(data, "trajectory_format")).startswith("mini-swe-agent") or at(data, "info", "mini_version")
    if not messages or not (declared or any("<returncode>" in text(each.get("content")) for each in messages)):
        return None
    return _trajectory(data, messages, text(at(data, "info", "config", "model", "model_name")))


def read_messages(data: Any) -> Trajectory | None:
    messages = _messages(data)
    if not messages or not any(each.get("tool_calls") for each in messages):
        return None
    return _trajectory(data, messages, text(at(data, "model")) or text(at(data, "run_id")).partition("_maxiter")[0])


def _messages(data: Any) -> list[dict[str, Any]] | None:
    return objects(at(data, "messages") or data, "role")


def _trajectory(data: Any, messages: list[dict[str, Any]], model: str) -> Trajectory:
    return Trajectory(
        tuple(_steps(messages)),
        task=text(at(data, "instance_id")),
        model=model,
        request=next((text(each.get("content")) for each in messages if each.get("role") == "user"), ""),
        passed=outcome(at(data, "resolved")),
    )


def _steps(messages: list[dict[str, Any]]) -> Iterator[Step]:
    for place, message in enumerate(messages):
        if message.get("role") != "assistant":
            continue
        said, spent, calls = (
            text(message.get("content")),
            tokens(at(message, "extra", "response", "usage")),
            _calls(message),
        )
        replies = [each for each in messages[place + 1 : place + 1 + len(calls)] if each.get("role") != "assistant"]
        by_call = {reply["tool_call_id"]: reply for reply in replies if reply.get("tool_call_id")}
        for number, (key, tool, arguments) in enumerate(calls):
            reply = by_call.get(key) or (replies[number] if number < len(replies) and not by_call else {})
            if tool != "finish":
                yield Step(
                    tool,
                    arguments,
                    text(reply.get("content")).removeprefix("OBSERVATION:\n"),
                    _FENCED.sub("", said).strip(),
                    *spent,
                )
                said, spent = "", (0, 0)


def _calls(message: dict[str, Any]) -> list[tuple[str | None, str, dict[str, Any]]]:
    """An answer with no fenced command, or with several, was refused, and so did nothing."""
    if calls := message.get("tool_calls"):
        return [
            (call.get("id"), text(call["function"]["name"]), as_object(call["function"].get("arguments")))
            for call in calls
        ]
    if actions := at(message, "extra", "actions"):
        return [(None, "bash", {"command": action["command"]}) for action in actions]
    fenced = _FENCED.findall(text(message.get("content")))
    return [(None, "bash", {"command": fenced[0].strip()})] if len(fenced) == 1 else []
