"""The reference of a task: its passing runs, merged into a prefix tree acceptor."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from core.trajectories.labels import Act, Stage, label
from core.trajectories.states import State, places_changed, signature, state_of
from core.trajectories.trajectory import Trajectory

DONORS = 5
FEWEST_DONORS = 2


@dataclass(frozen=True)
class Labelled:
    """A run with what scoring needs of it, worked out once however many references it is part of."""

    trajectory: Trajectory
    corrections: Mapping[int, Stage] = field(default_factory=dict)

    @cached_property
    def acts(self) -> list[Act]:
        return label(self.trajectory.steps, self.corrections)

    @cached_property
    def stages(self) -> str:
        return "".join(act.stage for act in self.acts)

    @cached_property
    def states(self) -> tuple[State, ...]:
        return tuple(map(state_of, self.acts))

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(self.states)

    @cached_property
    def places(self) -> frozenset[str]:
        return frozenset(place for act in self.acts for place in places_changed(act))

    @cached_property
    def signatures(self) -> list[Hashable]:
        return [*map(signature, self.trajectory.steps, self.acts)]


@dataclass(frozen=True)
class Node:
    state: State
    parent: int | None
    """Its place among the nodes; None under the root."""
    depth: int
    paths: tuple[int, ...]
    """Those that pass through it."""


class Reference:
    def __init__(self, donors: Iterable[Labelled]) -> None:
        self.paths = sorted(donors, key=lambda run: (run.states, run.trajectory.digest))
        """From the root to each accepting end. Being sorted, they do not depend on the order of the donors."""

    @cached_property
    def nodes(self) -> list[Node]:
        """Runs share nodes for as long as their states are equal, and never join again."""
        place_of: dict[tuple[int | None, State], int] = {}
        through: list[list[int]] = []
        depths: list[int] = []
        for number, path in enumerate(self.paths):
            at = None
            for depth, state in enumerate(path.states):
                if (at := place_of.setdefault((at, state), len(place_of))) == len(through):
                    through.append([])
                    depths.append(depth)
                through[at].append(number)
        return [Node(state, parent, depths[at], tuple(through[at])) for (parent, state), at in place_of.items()]


def reference_for(run: Labelled, donors: Iterable[Labelled]) -> Reference | None:
    """None without two distinct runs that are not the run itself."""
    distinct = {each.trajectory.digest: each for each in donors if each.trajectory.steps}
    distinct.pop(run.trajectory.digest, None)
    return Reference(distinct.values()) if len(distinct) >= FEWEST_DONORS else None


def choose_donors(
    run: Labelled, others: Sequence[Labelled], *, other_models_first: bool = True, draw: int = 0
) -> list[Labelled]:
    """Passing runs of its task, drawn by their content. A model resembles itself, so its own would flatter it."""
    own = run.trajectory
    passing = {
        each.trajectory.digest: each for each in others if each.trajectory.passed and each.trajectory.task == own.task
    }

    def place(digest: str) -> tuple[bool, bytes]:
        lot = hashlib.sha256(f"{draw} {own.digest} {digest}".encode()).digest()
        return other_models_first and passing[digest].trajectory.model == own.model, lot

    return [passing[digest] for digest in sorted(passing.keys() - {own.digest}, key=place)[:DONORS]]
