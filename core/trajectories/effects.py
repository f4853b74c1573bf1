"""Describes what a step does, whichever tool it uses to do it."""

from typing import Literal, NamedTuple

EffectKind = Literal[
    "list", "search", "read", "create", "edit", "apply", "test", "run", "review", "chore", "think", "other"
]
"""`apply` applies a patch from a file, `run` runs a script or a program, and `review` inspects the changes so far."""

END_OF_FILE = 0


class LineRange(NamedTuple):
    """A LineRange says which lines of a file a read shows, counted from 1 and with both ends included."""

    first: int
    """This is 0 if the lines cannot be told."""
    last: int
    """This may be `END_OF_FILE`."""


UNKNOWN_LINES = LineRange(0, 0)
"""A read shows a part of the file, but the call does not tell which."""


class Effect(NamedTuple):
    """An Effect is one thing that a step does. A shell command may have several."""

    kind: EffectKind
    path: str = ""
    """The path is as the agent wrote it, joined to the folder of any earlier `cd` in the same command."""
    text: str = ""
    """This is the text that is written or searched for, or the inline code that is run."""
    replaced: str = ""
    """This is the text that an edit removes, if its tool tells that."""
    lines: LineRange | None = None
    """These are the lines that a read shows. None stands for the whole file."""
