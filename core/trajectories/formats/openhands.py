"""OpenHands: the event stream of 0.x, bare or as a line of output.jsonl, and the events of its SDK."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from core.trajectories.formats.values import as_object, at, objects, outcome, text, tokens
from core.trajectories.trajectory import Step, Trajectory

_NO_STEP = (
    "message",
    "system",
    "recall",
    "finish",
    "change_agent_state",
    "condensation",
    "condensation_request",
    "null",
)
_SKILLS = re.compile(
    r"\s*(print\()?(file_editor|(open|create|append|edit|search|find)_(file|dir)\w*|insert_content_at_line)\("
)


def read_events(data: Any) -> Trajectory | None:
    history = at(data, "history") or data
    if isinstance(history, list):  # The earliest versions kept pairs of action and observation.
        history = [event for each in history for event in (each if isinstance(each, list) else [each])]
    if not (events := objects(history, "action", "observation")) or "kind" in events[0]:
        return None
    outputs = {
        event.get("cause"): text(event.get("content"))
        for event in events
        if event.get("observation") not in (None, "null")
    }
    steps, counted, models = [], set(), [at(data, "metadata", "llm_config", "model")]
    for event, following in zip(events, [*events[1:], {}], strict=True):
        if event.get("action") in (None, *_NO_STEP) or event.get("source") == "user":
            continue
        response, arguments = at(event, "tool_call_metadata", "model_response"), as_object(event.get("args", event))
        spent = tokens(at(response, "usage")) if at(response, "id") not in counted else (0, 0)
        output = outputs.get(event.get("id", "")) or text(
            following.get("content") if following.get("cause") is None else None
        )
        steps.append(Step(*_call(text(event["action"]), arguments), output, text(arguments.get("thought")), *spent))
        counted.add(at(response, "id"))
        models.append(at(response, "model"))
    asked = next(
        (
            each.get("args", each).get("content")
            for each in events
            if (each.get("action"), each.get("source", "user")) == ("message", "user")
        ),
        None,
    )
    return Trajectory(
        tuple(steps),
        task=text(at(data, "instance_id")),
        model=text(next(filter(None, models), None)),
        request=text(asked or at(data, "instruction")),
        passed=outcome(at(data, "report", "resolved")),
    )


def _call(action: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    code = text(arguments.get("translated_ipython_code") or arguments.get("code"))
    with suppress(StopIteration, ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if skill := _SKILLS.match(code):
            return _skill(skill[2], code)
    kept = (name for name in arguments if arguments[name] is not None and (name != "thought" or action == "think"))
    return action, {name: arguments[name] for name in kept}


def _skill(name: str, code: str) -> tuple[str, dict[str, Any]]:
    """For a time, the editing tools were Python functions. The code is read, and not run."""
    calls = (node for node in ast.walk(ast.parse(code.strip())) if isinstance(node, ast.Call))
    call = next(node for node in calls if getattr(node.func, "id", "") == name)
    order = (
        ("query", "path")
        if name.startswith(("search", "find"))
        else ("command", "path")
        if name == "file_editor"
        else ("path",)
    )
    arguments = dict(zip(order, map(ast.literal_eval, call.args), strict=False))
    for keyword in call.keywords:
        value = ast.literal_eval(keyword.value)
        arguments |= {keyword.arg: value} if keyword.arg else value
    return name, as_object(json.dumps(arguments))


def read_sdk_events(data: Any) -> Trajectory | None:
    events = objects(at(data, "history") or at(data, "events") or data, "kind")
    if not events or not any(text(event.get("kind")).endswith("Event") for event in events):
        return None
    answers = {
        event["tool_call_id"]: event for event in events if event.get("tool_call_id") and event["kind"] != "ActionEvent"
    }
    steps = []
    for event in (each for each in events if each.get("kind") == "ActionEvent" and each["tool_name"] != "finish"):
        call, answer = event.get("tool_call"), answers.get(event.get("tool_call_id"))
        arguments = as_object(event.get("action") or at(call, "arguments") or at(call, "function", "arguments"))
        said = at(answer, "observation", "output") or at(answer, "observation", "content") or at(answer, "error")
        given = {name: value for name, value in arguments.items() if name != "kind" and value is not None}
        steps.append(
            Step(
                text(event["tool_name"]),
                given,
                text(said or at(answer, "rejection_reason")),
                text(event.get("thought")),
            )
        )
    asked = next((each for each in events if (each.get("kind"), each.get("source")) == ("MessageEvent", "user")), None)
    return Trajectory(
        tuple(steps),
        task=text(at(data, "instance_id")),
        model=text(at(data, "agent", "llm", "model") or at(data, "metadata", "llm", "model")),
        request=text(at(asked, "llm_message", "content")),
    )
