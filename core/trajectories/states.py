"""When two steps are the same: across runs as a state of the reference, and within a run as a repetition."""

from collections.abc import Hashable
from typing import NamedTuple

from core.trajectories.labels import Act, Stage, same_file
from core.trajectories.tools import in_words
from core.trajectories.trajectory import Step


class State(NamedTuple):
    """Steps match if their states are equal. That is transitive, so no order of merging can change a reference."""

    stage: Stage
    kind: str
    subject: str

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}".strip()


def state_of(act: Act) -> State:
    """Reading a file and searching in it are one state, whichever tool does it and at whichever lines."""
    if act.refused:
        return State(act.stage, "failed edit", "")
    kind = "look at" if act.kind in ("read", "search") else act.kind
    return State(act.stage, kind, same_file(act.path) if kind in ("look at", "edit", "test") else "")


def places_changed(act: Act) -> set[str]:
    """The file that an edit changes, and the lines that it replaces, where its tool tells them."""
    if act.stage != "I" or act.refused or not act.path:
        return set()
    old, new = (
        {"".join(line.partition("#")[0].split()) for line in side.split("\n")}
        for side in (act.effect.replaced, act.effect.text)
    )
    return {same_file(act.path), *(old - new - {""})}


def signature(step: Step, act: Act) -> Hashable:
    """Equal for steps that bring nothing new: the same call, or another edit that the same file refuses."""
    if act.refused:
        return act.stage, act.path
    return act.stage, " ".join(in_words(step).split())
