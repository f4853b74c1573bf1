"""A run against its reference: the best path, the states that they share, and where they part."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.trajectories.reference import Labelled, Reference
from core.trajectories.states import State


@dataclass(frozen=True)
class Divergence:
    step: int
    """The place at which the run should have done it; the run's length, if it ended before."""
    missed: State


def structure(run: Labelled, path: Labelled) -> float:
    """The harmonic mean of the path's share that the run visits in order, and the run's share that is on the path."""
    if not (shared := (run.counts & path.counts).total()):
        return 0
    recall = _in_order(_rows(run.states, path.states)[-1], len(path.states)) / len(path.states)
    precision = shared / len(run.states)
    return 2 * recall * precision / (recall + precision)


def best_path(run: Labelled, reference: Reference) -> tuple[int, float]:
    """Its place among the reference's paths, and its structure."""
    scores = [structure(run, path) for path in reference.paths]
    return scores.index(max(scores)), max(scores)


def coverage(run: Labelled, reference: Reference) -> tuple[float, float | None]:
    """The share of the states that the run matches, and of the changed places. Each counts once for each path."""
    paths, places = reference.paths, sum(len(path.places) for path in reference.paths)
    states = sum(len(path.counts.keys() & run.counts.keys()) for path in paths) / sum(
        len(path.counts) for path in paths
    )
    return states, sum(len(path.places & run.places) for path in paths) / places if places else None


def alignment(run: Labelled, path: Labelled) -> dict[int, int]:
    """A longest common subsequence: for each place on the path, that of the run's step which matches it."""
    rows, matched = _rows(run.states, path.states), {}
    step, at = len(run.states), len(path.states)
    while step and at:
        if _in_order(rows[step - 1], at) == _in_order(rows[step], at):
            step -= 1
        elif _in_order(rows[step], at - 1) == _in_order(rows[step], at):
            at -= 1
        else:
            step, at = step - 1, at - 1
            matched[at] = step
    return matched


def divergence(run: Labelled, path: Labelled) -> Divergence | None:
    """At the path's first state that the run never reaches, housekeeping and listings aside."""
    for at, state in enumerate(path.states):
        if state not in run.counts and state.stage != "O" and state.kind not in ("list", "failed edit"):
            return Divergence(
                max((step + 1 for place, step in alignment(run, path).items() if place < at), default=0), state
            )
    return None


def _rows(run: Sequence[State], path: Sequence[State]) -> list[int]:
    """The rows of the usual table for common subsequences, each as bits: a 0 where the length grows."""
    masks: dict[State, int] = {}
    for at, state in enumerate(path):
        masks[state] = masks.get(state, 0) | 1 << at
    rows = [full := (1 << len(path)) - 1]
    for state in run:
        matches = rows[-1] & masks.get(state, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & full)
    return rows


def _in_order(row: int, first: int) -> int:
    """How many of the path's first states are matched in order."""
    return first - (row & ((1 << first) - 1)).bit_count()
