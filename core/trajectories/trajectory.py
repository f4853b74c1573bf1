"""Defines an agent's run, independently of the format that it came in."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True, slots=True)
class Step:
    """A Step is one call of a tool, with its output."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    output: str = ""
    thought: str = ""
    prompt_tokens: int = 0
    answer_tokens: int = 0
    """The tokens are those of the answer that made the call. If it made several calls, only the first has them."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens


@dataclass(frozen=True)
class Trajectory:
    """A Trajectory is one run of an agent on one task."""

    steps: tuple[Step, ...]
    format: str = ""
    name: str = ""
    task: str = ""
    model: str = ""
    request: str = ""
    """This is what the agent was asked to do."""
    passed: bool | None = None
    """This is None while the outcome is unknown."""

    @cached_property
    def digest(self) -> str:
        """Returns a hash of the steps alone, so that a copy under another name is recognised as the same run."""
        text = "\0".join(f"{step.tool}\0{step.arguments}\0{step.output}" for step in self.steps)
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
