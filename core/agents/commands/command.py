"""Every command has arguments, a description for the model, and two forms: a tool call and a line of text."""

import inspect
from typing import Any, ClassVar

from pydantic import ConfigDict, model_validator

from core.agents.commands.context import CommandContext
from core.records import Record


class AgentCommand(Record):
    """An AgentCommand is one thing that an agent can do, and its fields are the arguments.

    The docstring of each subclass is a prompt: the model reads it as the command's description.
    """

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    name: ClassVar[str]
    group: ClassVar[str]
    """The rules can grant or deny all the commands of a group at once."""
    word_arguments: ClassVar[tuple[str, ...]] = ()
    """In the text form, these arguments follow the name as single words, as in `/cat PATH`."""
    line_argument: ClassVar[str] = ""
    """In the text form, this argument takes the rest of the line as it stands, as in `/run COMMAND`."""
    block_arguments: ClassVar[tuple[str, ...]] = ()
    """In the text form, these arguments come below the line, each in a fenced block."""

    def execute(self, context: CommandContext) -> str:
        """Runs the command, and returns the text that the agent gets back.

        It raises CommandFailed if it ran and has bad news, and InputError if it cannot be run as given.
        """
        raise NotImplementedError

    @model_validator(mode="before")
    @classmethod
    def _forgive_common_slips(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """Drops null arguments, and lets a model call the only argument of a command by any name."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if len(cls.model_fields) == 1 and len(arguments) == 1:
            [field_name] = cls.model_fields
            [value] = arguments.values()
            return {field_name: value}
        return arguments

    @classmethod
    def description(cls) -> str:
        """Returns the subclass's docstring on one line."""
        return " ".join((inspect.getdoc(cls) or "").split())

    @classmethod
    def as_tool(cls) -> dict[str, Any]:
        """Returns the schema by which a chat request offers this command as a tool."""
        fields = cls.model_fields
        parameters = {
            "type": "object",
            "properties": {
                name: {"type": "string" if field.annotation is str else "integer"} for name, field in fields.items()
            },
            "required": [name for name, field in fields.items() if field.is_required()],
        }
        function = {"name": cls.name, "description": cls.description(), "parameters": parameters}
        return {"type": "function", "function": function}

    @classmethod
    def usage(cls) -> str:
        """Returns the text form with placeholders, such as `/cat PATH [START_LINE-END_LINE]`."""
        words = [f"/{cls.name}"]
        if "to" in cls.model_fields:
            words.append("[to=AGENT]")
        words += [cls._placeholder(name) for name in cls.word_arguments]
        if cls.line_argument:
            words.append(cls._placeholder(cls.line_argument))
        if "start_line" in cls.model_fields:
            words.append("[START_LINE-END_LINE]")
        blocks = [f"```\n{name.upper()}\n```" for name in cls.block_arguments]
        return "\n".join([" ".join(words), *blocks])

    @classmethod
    def _placeholder(cls, argument: str) -> str:
        return argument.upper() if cls.model_fields[argument].is_required() else f"[{argument.upper()}]"
