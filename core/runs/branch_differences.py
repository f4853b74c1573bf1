"""Describes how two branches of a run differ."""

import difflib

from core.repo.snapshot import Snapshot
from core.runs.history import StageComparison, compare
from core.runs.run import Run


def describe_differences(first: Run, second: Run) -> list[str]:
    """Returns lines of text, stage by stage. A stage that neither branch has reached is left out."""
    return [line for comparison in compare(first, second) for line in _describe_stage(comparison)]


def _describe_stage(comparison: StageComparison) -> list[str]:
    label = comparison.stage.label
    if comparison.left is None and comparison.right is None:
        return []
    if comparison.left is None or comparison.right is None:
        branch = "the second" if comparison.left is None else "the first"
        return [f"{label}: only {branch} has reached it"]
    if comparison.left == comparison.right:
        return [f"{label}: the same"]
    return [f"{label}:", *_changed_lines(comparison.left, comparison.right)]


def _changed_lines(first: list[str], second: list[str]) -> list[str]:
    """Returns the lines that only the first list has, marked with "-", and those that only the second has, with "+"."""
    lines = []
    matcher = difflib.SequenceMatcher(a=first, b=second)
    for kind, first_start, first_end, second_start, second_end in matcher.get_opcodes():
        if kind != "equal":
            lines += [f"  - {line}" for line in first[first_start:first_end]]
            lines += [f"  + {line}" for line in second[second_start:second_end]]
    return lines


def snapshot_with_chosen_patch(run: Run) -> Snapshot | None:
    """Returns the code with the patch that this branch has chosen, or None if it has chosen none."""
    if not run.patch or run.decision.chosen is None:
        return None
    return run.patches.candidate(run.decision.chosen).patched(run.snapshot)
