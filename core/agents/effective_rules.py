"""The effective rules are the user's rules as they apply to one agent.

`rules.py` checks the user's text against the table of commands, so a command cannot import it. The engine works out
this plain value instead, and hands it to the command.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Right = Literal["deny", "ask", "allow"]


@dataclass(frozen=True)
class EffectiveRules:
    """EffectiveRules hold all that a running command needs to know of the rules."""

    rights: Mapping[str, Right]
    """This maps the name of each command to the agent's right to it."""
    may_write: Callable[[str], bool]
    """This tells whether the agent may write to a path."""
    agent_names: Sequence[str]
    shell_seconds: float
    build_command: str
    lint_command: str

    def has_agent(self, name: str) -> bool:
        return any(is_same_name(agent_name, name) for agent_name in self.agent_names)


def is_same_name(agent_name: str, written: str) -> bool:
    """Returns whether a name, as a model or a person wrote it, means this agent."""
    return agent_name.lower() == written.strip().lower()
