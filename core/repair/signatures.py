"""The signatures of what the edit windows call, so that a model need not invent methods."""

from collections.abc import Sequence

from core.localize.excerpts import excerpt
from core.repo.calls import called_from, definitions_near
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

MAX_SIGNATURES = 60


def signatures_text(snapshot: Snapshot, windows: Sequence[Span]) -> list[str]:
    """What is called, from the windows' files and those that they import; then the other methods of its classes."""
    definitions = definitions_near(snapshot, windows)
    called = called_from(snapshot, windows, definitions)
    owners = {(each.path, each.name.rpartition(".")[0]) for each in called if "." in each.name}
    siblings = [
        each
        for each in definitions
        if (each.path, each.name.rpartition(".")[0]) in owners and each.short_name[0] != "_"
    ]
    unseen = [each for each in dict.fromkeys([*called, *siblings]) if not any(span.holds(each) for span in windows)]
    numbers: dict[str, set[int]] = {}
    for element in unseen[:MAX_SIGNATURES]:
        for holder in snapshot.source(element.path).outline.around(element.header[0]):
            numbers.setdefault(element.path, set()).update(range(holder.start, holder.header[1] + 1))
    return [line for path in numbers for line in excerpt(snapshot.source(path), numbers[path]) if line != "..."]
