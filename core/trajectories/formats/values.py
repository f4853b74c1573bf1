"""Reads JSON whose fields may be missing, null, or lists of parts."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from core.trajectories.trajectory import Step


class TokenCounts(NamedTuple):
    prompt: int = 0
    answer: int = 0


NO_TOKENS = TokenCounts()


class Invocation(NamedTuple):
    """An Invocation is a tool's name with its arguments: a step without its output."""

    tool: str
    arguments: dict[str, Any]

    def as_step(self, output: str, thought: str, tokens: TokenCounts = NO_TOKENS) -> Step:
        return Step(self.tool, self.arguments, output, thought, tokens.prompt, tokens.answer)


def lookup(value: Any, *keys: str) -> Any:
    """Follows keys through nested objects, and returns None if any is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_text(value: Any) -> str:
    """Returns any value as text. A list of content parts gives its text parts, one on each line."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, list):
        texts = [as_text(part.get("text") if isinstance(part, dict) else part) for part in value]
        return "\n".join(text for text in texts if text)
    return json.dumps(value)


def first_text(values: list[Any]) -> str:
    """Returns, as text, the first value that is not empty."""
    for value in values:
        if value:
            return as_text(value)
    return ""


def as_object(value: Any) -> dict[str, Any]:
    """Returns an object, parsing it if it is a JSON string. Anything else, such as broken JSON, gives an empty one."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def as_boolean(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None


def token_counts(usage: Any, prompt_key: str = "prompt_tokens", answer_key: str = "completion_tokens") -> TokenCounts:
    return TokenCounts(prompt=int(lookup(usage, prompt_key) or 0), answer=int(lookup(usage, answer_key) or 0))


def objects_with_key(value: Any, *keys: str) -> list[dict[str, Any]] | None:
    """Returns the value if it is a list whose first item is an object with one of these keys, and None otherwise."""
    if not isinstance(value, list) or not value:
        return None
    first = value[0]
    if isinstance(first, dict) and any(key in first for key in keys):
        return value
    return None
