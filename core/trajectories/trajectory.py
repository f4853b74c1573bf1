"""An agent's run, whichever format it came in."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True, slots=True)
class Step:
    """One call of a tool."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    output: str = ""
    thought: str = ""
    prompt_tokens: int = 0
    answer_tokens: int = 0
    """Of the answer that made the call. If that made several, they count for its first."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens


@dataclass(frozen=True)
class Trajectory:
    steps: tuple[Step, ...]
    format: str = ""
    name: str = ""
    task: str = ""
    model: str = ""
    request: str = ""
    """What the agent was asked to do."""
    passed: bool | None = None

    @cached_property
    def digest(self) -> str:
        """Of its steps alone, so that a copy under another name is known for the same run."""
        text = "\0".join(f"{step.tool}\0{step.arguments}\0{step.output}" for step in self.steps)
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
