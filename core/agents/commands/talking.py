"""Commands that say something. What follows from them is for the engine and the schedulers."""

from typing import TYPE_CHECKING

from pydantic import Field

from core.agents.commands.command import Command
from core.errors import InputError

if TYPE_CHECKING:
    from core.agents.desk import Desk


class Talk(Command):
    """Say something to the other agents, or to one of them, and give up your turn."""

    group, rest = "talking", "message"
    message: str = Field(min_length=1)
    to: str = ""

    def carry_out(self, desk: "Desk") -> str:
        if self.to and desk.rules.agent(self.to) is None:
            raise InputError(f"The agents are: {', '.join(agent.name for agent in desk.rules.agents)}.")
        return "Said."


class Ask(Command):
    """Ask the user what the code cannot tell you, and wait for the answer."""

    group, rest = "talking", "question"
    question: str = Field(min_length=1)

    def carry_out(self, desk: "Desk") -> str:
        """Reached only when nobody attends. Otherwise the person's answer is the result."""
        return "Nobody is here to answer. Decide for yourself, and say what you assumed when you stop."


class Stop(Command):
    """End the work, because the goal is met or cannot be. Say which, and what was done."""

    group, rest = "talking", "message"
    message: str = ""

    def carry_out(self, desk: "Desk") -> str:
        return self.message
