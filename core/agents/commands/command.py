"""What every command has: its arguments, its description for the model, and how it is written as text."""

import inspect
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import ConfigDict, model_validator

from core.errors import PatchbayError
from core.records import Record

if TYPE_CHECKING:
    from core.agents.desk import Desk

OUTPUT_CHARACTERS = 6000


class Failed(PatchbayError):
    """The command ran, and what it found is bad news."""


class Command(Record):
    """A subclass's name is the command's, and its docstring is what the model is told."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    group: ClassVar[str]
    words: ClassVar[tuple[str, ...]] = ()
    """As text, these arguments follow its name."""
    rest: ClassVar[str] = ""
    """This one is the rest of the line, as it stands."""
    blocks: ClassVar[tuple[str, ...]] = ()
    """These come below, each in a fenced block."""

    def carry_out(self, desk: "Desk") -> str:
        """Returns what the agent is told. Raises `Failed`, or `InputError` for what cannot be done."""
        raise NotImplementedError

    @model_validator(mode="before")
    @classmethod
    def _as_models_give_them(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Null stands for nothing, and a command with one argument does not mind what it is called."""
        given = {name: value for name, value in given.items() if value is not None}
        return (
            dict(zip(cls.model_fields, given.values(), strict=True))
            if len(given) == len(cls.model_fields) == 1
            else given
        )

    @classmethod
    def description(cls) -> str:
        return " ".join((inspect.getdoc(cls) or "").split())

    @classmethod
    def as_tool(cls) -> dict[str, Any]:
        fields = cls.model_fields
        parameters = {
            "type": "object",
            "properties": {
                name: {"type": "string" if field.annotation is str else "integer"} for name, field in fields.items()
            },
            "required": [name for name, field in fields.items() if field.is_required()],
        }
        function = {"name": cls.__name__.lower(), "description": cls.description(), "parameters": parameters}
        return {"type": "function", "function": function}

    @classmethod
    def usage(cls) -> str:
        fields = cls.model_fields
        words = [
            name.upper() if fields[name].is_required() else f"[{name.upper()}]"
            for name in (*cls.words, cls.rest)
            if name
        ]
        words += ["[START_LINE-END_LINE]"] * ("start_line" in fields)
        words[:0] = ["[to=AGENT]"] * ("to" in fields)
        blocks = [f"```\n{name.upper()}\n```" for name in cls.blocks]
        return "\n".join([" ".join([f"/{cls.__name__.lower()}", *words]), *blocks])


def shortened(text: str, most: int = OUTPUT_CHARACTERS) -> str:
    """Its start and its end, which is where a program says how things went."""
    if len(text) <= most + 50:
        return text
    head, tail = most // 3, most - most // 3
    return f"{text[:head]}\n[{len(text) - most:,} characters left out]\n{text[len(text) - tail :]}"


def listing(lines: list[str], most: int, nothing: str) -> str:
    more = [f"[{len(lines) - most:,} more; ask for less]"] * (len(lines) > most)
    return "\n".join([*lines[:most], *more]) or nothing
