"""This module finds the code, across files, that a traceback involves."""

from core.localize.clues import find_frames
from core.repo.calls import called_from, definitions_near
from core.repo.outline import Element
from core.repo.snapshot import Snapshot

MAX_FRAMES = 10
IN_THE_TRACEBACK = "in the traceback"


def traceback_context(snapshot: Snapshot, text: str) -> list[tuple[Element, str]]:
    """Returns the innermost frames' functions, and then what they call in other files. Each comes with its reason."""
    reasons: dict[Element, str] = {}
    for frame in reversed(find_frames(text, snapshot.files)[-MAX_FRAMES:]):
        if element := frame.element(snapshot.source(frame.path).outline):
            reasons.setdefault(element, IN_THE_TRACEBACK)
    for caller in list(reasons):
        for callee in called_from(snapshot, [caller], definitions_near(snapshot, [caller])):
            if callee.path != caller.path:
                reasons.setdefault(callee, f"called by {caller.name}")
    return list(reasons.items())
