"""Finds the five kinds of wasted steps.

A step counts only for the first kind that finds it. What the reference's best path does too is excused.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.repo.paths import is_test
from core.trajectories.effects import END_OF_FILE, UNKNOWN_LINES, LineRange
from core.trajectories.reference import LabelledRun
from core.trajectories.signals import retry_indexes

NEARBY_SHARE = 0.1
"""Steps of two runs are at the same point if their positions, as shares of the runs' lengths, are this close."""
CYCLE_LENGTHS = (2, 3, 4)

WasteFinder = Callable[[LabelledRun, Sequence[LabelledRun]], Iterator[list[int]]]
"""Given a run and the reference's paths, a finder yields the step indexes of each wasteful stretch."""


@dataclass(frozen=True)
class Waste:
    """A Waste is one stretch of wasted steps."""

    kind: str
    steps: tuple[int, ...]
    """These are the indexes of its steps."""
    tokens: int


def find_waste(run: LabelledRun, paths: Sequence[LabelledRun]) -> list[Waste]:
    """Returns a run's wasted stretches in order.

    `paths` are the reference's, the best first. Without any, nothing is excused and no exploration is unnecessary.
    """
    wastes = []
    counted: set[int] = set()
    for kind, finder in FINDERS.items():
        for stretch in finder(run, paths):
            indexes = tuple(index for index in stretch if index not in counted)
            if indexes:
                tokens = sum(run.trajectory.steps[index].tokens for index in indexes)
                wastes.append(Waste(kind, indexes, tokens))
                counted.update(indexes)
    return sorted(wastes, key=lambda waste: waste.steps)


def _blind_retries(run: LabelledRun, paths: Sequence[LabelledRun]) -> Iterator[list[int]]:
    """Yields the third equal step in a row, with those after it. Failed edits are never excused."""
    best_signatures = paths[0].signatures if paths else []
    excused = {best_signatures[index] for index in retry_indexes(best_signatures)}
    for stretch in _consecutive_groups(retry_indexes(run.signatures)):
        first = stretch[0]
        if run.signatures[first] not in excused or run.labels[first].failed:
            yield stretch


def _consecutive_groups(indexes: list[int]) -> list[list[int]]:
    """Groups ascending indexes, so that [2, 3, 7] gives [[2, 3], [7]]."""
    groups: list[list[int]] = []
    for index in indexes:
        if groups and groups[-1][-1] == index - 1:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _cyclic_patterns(run: LabelledRun, paths: Sequence[LabelledRun]) -> Iterator[list[int]]:
    """Yields the repeats of each cycle. Its first occurrence is not waste."""
    best_signatures = paths[0].signatures if paths else []
    excused = [cycle for cycle, _ in _cycles(best_signatures)]
    for cycle, repeats in _cycles(run.signatures):
        if cycle not in excused:
            yield repeats


def _cycles(signatures: list[Hashable]) -> Iterator[tuple[list[Hashable], list[int]]]:
    """Yields each cycle with the indexes of the steps that repeat it."""
    start = 0
    while start < len(signatures):
        cycle = _cycle_at(signatures, start)
        if not cycle:
            start += 1
            continue
        first_repeat = start + len(cycle)
        end = first_repeat
        while signatures[end : end + len(cycle)] == cycle:
            end += len(cycle)
        yield cycle, list(range(first_repeat, end))
        start = end


def _cycle_at(signatures: list[Hashable], start: int) -> list[Hashable] | None:
    """Returns the shortest block of steps from here that is repeated at once, and whose steps are not all equal."""
    for length in CYCLE_LENGTHS:
        block = signatures[start : start + length]
        next_block = signatures[start + length : start + 2 * length]
        if block == next_block and len(set(block)) > 1:
            return block
    return None


def _redundant_steps(run: LabelledRun, paths: Sequence[LabelledRun]) -> Iterator[list[int]]:
    """Yields each exploration that shows nothing new since the last edit: the same call, or lines already shown."""
    best_signatures = paths[0].signatures if paths else []
    earlier_calls: set[Hashable] = set()
    shown_ranges: dict[str, list[LineRange]] = {}
    for index, label in enumerate(run.labels):
        if label.stage == "I" and not label.failed:
            earlier_calls.clear()
            shown_ranges.clear()
        if label.stage != "E" or label.kind not in ("read", "search", "list"):
            continue

        signature = run.signatures[index]
        lines = label.effect.lines
        repeats_call = signature in earlier_calls and lines != UNKNOWN_LINES
        earlier_calls.add(signature)

        # The output for a whole file may have been cut, so only a stated range proves that lines were seen.
        repeats_lines = False
        if label.kind == "read" and lines and lines.first and lines.last != END_OF_FILE:
            shown_in_file = shown_ranges.setdefault(label.path, [])
            repeats_lines = any(shown.first <= lines.first and lines.last <= shown.last for shown in shown_in_file)
            shown_in_file.append(lines)

        if repeats_call or repeats_lines:
            best_path_repeats_it = best_signatures.count(signature) > 1
            if not best_path_repeats_it:
                yield [index]


def _unnecessary_exploration(run: LabelledRun, paths: Sequence[LabelledRun]) -> Iterator[list[int]]:
    """Yields each look, after the first edit, at a file that no passing run touches. Tests are always worth a look."""
    if not paths or "I" not in run.stages:
        return
    touched_files = {state.subject for path in paths for state in path.counts}
    first_edit = run.stages.index("I")
    for index in range(first_edit + 1, len(run.labels)):
        state = run.states[index]
        explores_a_file = state.stage == "E" and state.kind == "look at" and "." in state.subject
        if explores_a_file and state.subject not in touched_files and not is_test(run.labels[index].path):
            yield [index]


def _regression_loops(run: LabelledRun, paths: Sequence[LabelledRun]) -> Iterator[list[int]]:
    """Yields each return to exploring, unless the best path has one at about the same point."""
    best_stages = paths[0].stages if paths else ""
    excused_positions = [stretch[0] / len(best_stages) for stretch in _returns_to_exploring(best_stages)]
    for stretch in _returns_to_exploring(run.stages):
        position = stretch[0] / len(run.stages)
        if all(abs(position - excused) > NEARBY_SHARE for excused in excused_positions):
            yield stretch


def _returns_to_exploring(stages: str) -> Iterator[list[int]]:
    """Yields the steps from the first exploration after an edit up to the next edit, if they are two or more."""
    edits = [index for index, stage in enumerate(stages) if stage == "I"]
    for edit, next_edit in pairwise(edits):
        first_exploration = stages.find("E", edit, next_edit)
        if first_exploration != -1 and next_edit - first_exploration >= 2:
            yield list(range(first_exploration, next_edit))


FINDERS: dict[str, WasteFinder] = {
    "blind retry": _blind_retries,
    "cyclic pattern": _cyclic_patterns,
    "redundant step": _redundant_steps,
    "unnecessary exploration": _unnecessary_exploration,
    "regression loop": _regression_loops,
}
