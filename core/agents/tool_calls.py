"""This module reads commands that a model gives as JSON: as real tool calls, or as tool calls typed into its text."""

import json
import re
from itertools import islice

from core.agents.steps import CommandCall
from core.llm.model import ToolCall
from core.records import storable

MAX_CALLS = 20
"""One answer may give this many commands, in whatever form."""
_START_OF_JSON_CALL = re.compile(r'\{\s*"(name|arguments)"\s*:')
"""This matches the start of `{"name": "cat", "arguments": {"path": "a.py"}}`, with either key first."""


def from_tool_call(call: ToolCall, fallback_id: str = "") -> CommandCall:
    """Returns the call that a tool call stands for. If its arguments are unusable, the call's `problem` says so."""
    name = call.name.strip().lower().removeprefix("git_")
    call_id = call.id or fallback_id
    arguments = parse_json_arguments(call.arguments or "{}")
    if arguments is None:
        return CommandCall(
            name=name, id=call_id, problem="Its arguments are not one whole JSON object of texts and numbers."
        )
    return CommandCall(name=name, arguments=arguments, id=call_id)


def parse_json_arguments(text: str) -> dict[str, object] | None:
    """Returns the arguments in a JSON text, or None unless it is one object with no list or object inside."""
    try:
        arguments = json.loads(text)
        # JSON can spell lone surrogates, which cannot be stored. A round trip through UTF-8 replaces them.
        arguments = json.loads(json.dumps(arguments, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(arguments, dict) or any(isinstance(value, list | dict) for value in arguments.values()):
        return None
    return arguments


def find_json_calls(text: str) -> list[CommandCall]:
    """Returns the tool calls that a model has typed into its text, as it does when its server fails to extract them."""
    calls = []
    end_of_last_object = 0
    for match in islice(_START_OF_JSON_CALL.finditer(text), 10 * MAX_CALLS):
        if match.start() < end_of_last_object:
            continue
        try:
            json_object, end_of_last_object = json.JSONDecoder().raw_decode(text, match.start())
        except (ValueError, RecursionError):
            continue
        name = json_object.get("name")
        arguments = json_object.get("arguments", json_object.get("parameters"))
        if isinstance(name, str) and arguments is not None:
            arguments_text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            calls.append(from_tool_call(ToolCall(name=storable(name), arguments=arguments_text)))
    return calls
