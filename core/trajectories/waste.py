"""The five kinds of wasted steps. A step counts for the first kind that finds it; what passing runs do is excused."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from core.repo.paths import is_test
from core.trajectories.reference import Labelled
from core.trajectories.signals import retries

NEARBY = 0.1
"""Two places are the same if they lie within this share of their runs' lengths."""
Finder = Callable[[Labelled, Sequence[Labelled]], Iterator[list[int]]]


@dataclass(frozen=True)
class Waste:
    kind: str
    steps: tuple[int, ...]
    tokens: int


def find_waste(run: Labelled, paths: Sequence[Labelled]) -> list[Waste]:
    """`paths` are the reference's, the best first. Without any, nothing is excused and no exploration is needless."""
    found, taken = [], set[int]()
    for kind, finder in KINDS.items():
        for stretch in finder(run, paths):
            if steps := tuple(step for step in stretch if step not in taken):
                found.append(Waste(kind, steps, sum(run.trajectory.steps[step].tokens for step in steps)))
                taken.update(steps)
    return sorted(found, key=lambda waste: waste.steps)


def _blind_retries(run: Labelled, paths: Sequence[Labelled]) -> Iterator[list[int]]:
    """The third equal step in a row, and those after it."""
    excused = {path.signatures[at] for path in paths[:1] for at in retries(path.signatures)}
    for _, stretch in groupby(enumerate(retries(run.signatures)), key=lambda each: each[1] - each[0]):
        steps = [at for _, at in stretch]
        yield steps * (run.signatures[steps[0]] not in excused or run.acts[steps[0]].refused)


def _cycles(run: Labelled, paths: Sequence[Labelled]) -> Iterator[list[int]]:
    excused = {block for path in paths[:1] for block, _ in _repeated_blocks(path)}
    yield from (steps for block, steps in _repeated_blocks(run) if block not in excused)


def _repeated_blocks(run: Labelled) -> Iterator[tuple[object, list[int]]]:
    """Two to four steps, not all equal, that come again at once. The repeats are the waste."""
    same, at = run.signatures, 0
    while at < len(same) - 3:
        size = next(
            (n for n in (2, 3, 4) if same[at : at + n] == same[at + n : at + 2 * n] and len({*same[at : at + n]}) > 1),
            0,
        )
        end = at + size
        while size and same[end : end + size] == same[at : at + size]:
            end += size
        if size:
            yield tuple(same[at : at + size]), [*range(at + size, end)]
        at = max(end, at + 1)


def _redundant(run: Labelled, paths: Sequence[Labelled]) -> Iterator[list[int]]:
    """Exploring what has been seen since the last edit: the same call, or lines that an earlier read showed."""
    calls, shown = set[object](), dict[str, list[tuple[float, float]]]()
    for at, act in enumerate(run.acts):
        if act.stage == "I" and not act.refused:
            calls, shown = set(), {}
        elif act.stage == "E" and act.kind in ("read", "search", "list"):
            first, last = act.effect.lines or (1, 0)
            again = run.signatures[at] in calls and act.effect.lines != (0, 0)
            # A whole file's output may have been cut, so only a stated range proves that lines were seen.
            if act.kind == "read" and first and last:
                again |= any(start <= first and last <= end for start, end in shown.get(act.path, ()))
                shown.setdefault(act.path, []).append((first, last))
            calls.add(run.signatures[at])
            yield [at] * (again and not any(path.signatures.count(run.signatures[at]) > 1 for path in paths[:1]))


def _unnecessary(run: Labelled, paths: Sequence[Labelled]) -> Iterator[list[int]]:
    """After the first edit, looking at a file that no passing run touches. Tests are always worth a look."""
    known = {state.subject for path in paths for state in path.counts}
    for at in range(run.stages.find("I") + 1, len(run.acts)) if paths and "I" in run.stages else ():
        act, state = run.acts[at], run.states[at]
        if (
            (act.stage, state.kind) == ("E", "look at")
            and "." in state.subject
            and state.subject not in known
            and not is_test(act.path)
        ):
            yield [at]


def _regressions(run: Labelled, paths: Sequence[Labelled]) -> Iterator[list[int]]:
    excused = [stretch[0] / len(path.acts) for path in paths[:1] for stretch in _returns(path.stages)]
    for stretch in _returns(run.stages):
        yield stretch * all(abs(stretch[0] / len(run.acts) - place) > NEARBY for place in excused)


def _returns(stages: str) -> Iterator[list[int]]:
    """Going back to exploring between two edits, for two steps or more, up to the second edit."""
    for edit, following in pairwise(at for at, stage in enumerate(stages) if stage == "I"):
        if 0 <= (back := stages.find("E", edit, following)) <= following - 2:
            yield [*range(back, following)]


KINDS: dict[str, Finder] = {
    "blind retry": _blind_retries,
    "cyclic pattern": _cycles,
    "redundant step": _redundant,
    "unnecessary exploration": _unnecessary,
    "regression loop": _regressions,
}
