"""The code across files that a traceback involves."""

from core.localize.clues import find_frames
from core.repo.calls import called_from, definitions_near
from core.repo.outline import Element
from core.repo.snapshot import Snapshot

FRAMES = 10


def traceback_context(snapshot: Snapshot, text: str) -> list[tuple[Element, str]]:
    """The innermost frames' functions, and then what they call in other files; each with the reason."""
    found: dict[Element, str] = {}
    for frame in reversed(find_frames(text, snapshot.files)[-FRAMES:]):
        if element := frame.element(snapshot.source(frame.path).outline):
            found.setdefault(element, "in the traceback")
    for caller in list(found):
        for element in called_from(snapshot, [caller], definitions_near(snapshot, [caller])):
            if element.path != caller.path:
                found.setdefault(element, f"called by {caller.name}")
    return list(found.items())
