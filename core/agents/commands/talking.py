"""These commands only say something. The engine and the schedulers decide what follows from it."""

from pydantic import Field

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext
from core.errors import InputError


class TalkCommand(AgentCommand):
    """Say something to the other agents, or to one of them, and give up your turn."""

    name = "talk"
    group = "talking"
    line_argument = "message"

    message: str = Field(min_length=1)
    to: str = ""

    def execute(self, context: CommandContext) -> str:
        if self.to and not context.rules.has_agent(self.to):
            raise InputError(f"The agents are: {', '.join(context.rules.agent_names)}.")
        return "Said."


class AskCommand(AgentCommand):
    """Ask the user what the code cannot tell you, and wait for the answer."""

    name = "ask"
    group = "talking"
    line_argument = "question"

    question: str = Field(min_length=1)

    def execute(self, context: CommandContext) -> str:
        """This runs only in an unattended conversation. In any other, the person's answer is the result."""
        return "Nobody is here to answer. Decide for yourself, and say what you assumed when you stop."


class StopCommand(AgentCommand):
    """End the work, because the goal is met or cannot be. Say which, and what was done."""

    name = "stop"
    group = "talking"
    line_argument = "message"

    message: str = ""

    def execute(self, context: CommandContext) -> str:
        return self.message
