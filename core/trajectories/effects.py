"""What a step does, told apart from the tool with which it does it."""

from typing import Literal, NamedTuple

Kind = Literal["list", "search", "read", "create", "edit", "apply", "test", "run", "review", "chore", "think", "other"]
"""`apply` is of a patch in a file, `run` of a script or a program, and `review` of the changes so far."""


class Effect(NamedTuple):
    kind: Kind
    path: str = ""
    """As it was written, but for a `cd` before it in the same command."""
    text: str = ""
    """What is written, or searched for."""
    replaced: str = ""
    lines: tuple[int, int] | None = None
    """Of a read: the first and the last, if it is not the whole file."""
