"""The base of every value that is stored."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, PlainSerializer, SerializationInfo, ValidationError


def _collect_tree(tree: str, serialization: SerializationInfo) -> str:
    if isinstance(serialization.context, set):
        serialization.context.add(tree)
    return tree


TreeId = Annotated[str, PlainSerializer(_collect_tree, return_type=str)]
"""The type of a field that names a git tree. The store keeps that tree for as long as it keeps the record."""


class SerializedRecord(NamedTuple):
    json: str
    trees: set[str]
    """The git trees that the record names, in fields of the type `TreeId` at any depth."""


class Record(BaseModel):
    """A Record is an immutable value that is checked when it is made, and is stored as JSON."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

    def but(self, **changes: Any) -> Self:
        """Returns a checked copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})

    def serialized(self) -> SerializedRecord:
        trees: set[str] = set()
        return SerializedRecord(self.model_dump_json(context=trees), trees)


class Proposal(Record):
    """A Proposal is the result of a stage, which the user approves or overrides."""

    notes: tuple[str, ...] = ()
    """What the user should know about how it was made, such as a prompt that had to be cut."""
    answers: tuple[tuple[str, int], ...] = ()
    """The request key and the sample number of each model answer that it rests on."""

    def summary(self) -> list[str]:
        """Returns the proposal as lines of text, by which two branches of a run are compared."""
        raise NotImplementedError


def first_problem(error: ValidationError) -> str:
    """Returns the first of the error's problems as "field: what is wrong"."""
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


def storable(text: str) -> str:
    """Replaces lone surrogates, which file names and JSON can hold but UTF-8 cannot."""
    return text.encode(errors="replace").decode()
