"""The base of every value that is stored."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


class Proposal(Record):
    """What a stage puts before the user."""

    notes: tuple[str, ...] = ()
    """What the user should know about how it came about: a cut prompt, a fallback."""
    answers: tuple[tuple[str, int], ...] = ()
    """The request key and sample number of each model answer behind it."""

    def summary(self) -> list[str]:
        """The decision as lines of text, by which two branches are compared."""
        raise NotImplementedError


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


def storable(text: str) -> str:
    """File names and JSON can hold lone surrogates, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
