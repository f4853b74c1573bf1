"""What agents can do. To add a command, write its class and list it here."""

from pydantic import ValidationError

from core.agents.commands import editing, git, reading, running, talking
from core.agents.commands.command import Command
from core.agents.steps import Call
from core.errors import InputError
from core.records import first_problem

COMMANDS: dict[str, type[Command]] = {
    command.__name__.lower(): command
    for command in (
        *(reading.Grep, reading.Find, reading.Ls, reading.Cat, reading.Retrieve),
        *(editing.Write, editing.Edit, editing.Insert, editing.Delete),
        *(running.Build, running.Run, running.Test, running.Syntax, running.Lint),
        *(git.Status, git.Diff, git.Commit, git.Merge, git.Push),
        *(talking.Talk, talking.Ask, talking.Stop),
    )
}


def checked(call: Call) -> Command:
    """The command that a call means, if its form is right."""
    if call.name not in COMMANDS:
        raise InputError(call.problem or f"There is no command “{call.name}”.")
    command = COMMANDS[call.name]
    try:
        if call.problem:
            raise InputError(call.problem)
        return command.model_validate(call.arguments)
    except (ValidationError, InputError) as error:
        problem = f"{first_problem(error)}." if isinstance(error, ValidationError) else str(error)
        form = f"It takes: {', '.join(command.model_fields) or 'nothing'}." if call.id else f"Write:\n{command.usage()}"
        raise InputError(f"{problem} {form}") from error
