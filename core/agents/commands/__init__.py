"""This package holds the commands that agents can give. To add one, write its class and list it in `_CLASSES`.

Imports go one way. The rules import this table, and a command learns of the rules only through its `CommandContext`.
"""

from pydantic import ValidationError

from core.agents.commands import editing, git, installing, reading, running, talking
from core.agents.commands.command import AgentCommand
from core.agents.steps import CommandCall
from core.errors import InputError
from core.records import first_problem

_CLASSES: tuple[type[AgentCommand], ...] = (
    reading.GrepCommand,
    reading.FindCommand,
    reading.LsCommand,
    reading.CatCommand,
    reading.RetrieveCommand,
    editing.WriteCommand,
    editing.EditCommand,
    editing.InsertCommand,
    editing.DeleteCommand,
    running.BuildCommand,
    installing.InstallCommand,
    running.RunCommand,
    running.TestCommand,
    running.SyntaxCommand,
    running.LintCommand,
    git.StatusCommand,
    git.DiffCommand,
    git.CommitCommand,
    git.MergeCommand,
    git.PushCommand,
    talking.TalkCommand,
    talking.AskCommand,
    talking.StopCommand,
)
COMMANDS = {command.name: command for command in _CLASSES}
"""This maps each command's name to its class, in the order in which models are shown them."""


def command_from_call(call: CommandCall) -> AgentCommand:
    """Returns the command that a call means, or raises an InputError that tells the model how to write it."""
    command = COMMANDS.get(call.name)
    if command is None:
        raise InputError(call.problem or f"There is no command “{call.name}”.")
    if call.problem:
        raise InputError(f"{call.problem} {_usage_hint(command, call)}")
    try:
        return command.model_validate(call.arguments)
    except ValidationError as error:
        raise InputError(f"{first_problem(error)}. {_usage_hint(command, call)}") from error


def _usage_hint(command: type[AgentCommand], call: CommandCall) -> str:
    is_tool_call = bool(call.id)
    if is_tool_call:
        return f"It takes: {', '.join(command.model_fields) or 'nothing'}."
    return f"Write:\n{command.usage()}"
