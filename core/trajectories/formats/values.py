"""Reading JSON whose fields may be missing, null, or lists of parts."""

import json
from contextlib import suppress
from typing import Any


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any) -> str:
    """Of a list of parts, the text ones."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, (text(at(part, "text") if isinstance(part, dict) else part) for part in value)))
    return "" if value is None else json.dumps(value)


def as_object(value: Any) -> dict[str, Any]:
    """Also from its JSON, which a model may have spoiled."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def tokens(usage: Any, prompt: str = "prompt_tokens", answer: str = "completion_tokens") -> tuple[int, int]:
    return int(at(usage, prompt) or 0), int(at(usage, answer) or 0)


def outcome(value: Any) -> bool | None:
    return value if isinstance(value, bool) else None


def objects(value: Any, *keys: str) -> list[dict[str, Any]] | None:
    """A list of objects of which the first has one of these keys."""
    fits = isinstance(value, list) and value and isinstance(value[0], dict) and any(key in value[0] for key in keys)
    return value if fits else None
