"""Where a patch edits, and whether another patch, or a run's locations, have those places too."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from core.bench.predictions import Trail
from core.errors import InputError
from core.repo.diffs import DiffLine, read_diff
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

LEVELS = ("file", "function", "line")
STAGES = ("files", "elements", "edit locations", "chosen patch")


class Edit(NamedTuple):
    path: str
    line: float
    """The line that it changes; or for an insertion, halfway between two."""
    indent: int

    def within(self, span: Span) -> bool:
        return self.path == span.path and span.start - 0.5 <= self.line <= span.end + 0.5


def edits_of(patch: bytes) -> list[Edit]:
    """A new file counts only in a patch that changes no other. A malformed patch edits nothing."""
    with suppress(InputError):
        files = [file for file in read_diff(patch) if not file.created]
        new = [Edit(file.path, 0.5, 0) for file in read_diff(patch) if not files]
        return new + [edit for file in files for hunk in file.hunks for edit in _in_hunk(file.path, hunk)]
    return []


def _in_hunk(path: str, hunk: Sequence[DiffLine]) -> Iterator[Edit]:
    last = next((line.old for line in hunk if line.old), 1) - 1
    for unchanged, run in groupby(hunk, key=lambda line: line.sign == " "):
        lines = list(run)
        old, text = (
            [line.old for line in lines if line.old],
            next((line.text for line in lines if line.text.strip()), ""),
        )
        if not unchanged:
            yield from (Edit(path, line, _indent(text)) for line in [*map(float, old)] or [last + 0.5])
        last = max(old, default=last)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def functions_edited(snapshot: Snapshot, patch: bytes) -> tuple[Span, ...]:
    """For each edit the outermost function around it, or else its class. At a function's end, the indent decides."""
    found = []
    for edit in edits_of(patch):
        with suppress(InputError):
            source = snapshot.source(edit.path)
            around = [
                each
                for each in source.outline.around(int(edit.line))
                if each.kind in ("class", "function")
                if edit.line <= each.end or edit.indent > _indent(source.lines[each.start - 1])
            ]
            found += [each for each in around if each.kind == "function"][:1] or around[-1:]
    return tuple(dict.fromkeys(Span(path=each.path, start=each.start, end=each.end) for each in found))


def right_levels(gold: bytes, functions: Sequence[Span] | None, patch: bytes) -> dict[str, bool | None]:
    """At each level, whether the patch edits every place that the gold patch does. None where that is not known."""
    wanted, made = edits_of(gold), edits_of(patch)
    lines = {(edit.path, edit.line) for edit in made}
    files = bool(wanted) and {edit.path for edit in wanted} <= {edit.path for edit in made}

    def has(edit: Edit) -> bool:
        """Where the gold patch inserts, a change to a line on either side will do."""
        return any((edit.path, edit.line + step) in lines for step in ((-0.5, 0, 0.5) if edit.line % 1 else (0,)))

    inside = None if functions is None else files and all(any(edit.within(span) for edit in made) for span in functions)
    return {"file": files, "function": inside, "line": files and all(map(has, wanted))}


def lost_at(gold: bytes, functions: Sequence[Span], trail: Trail, patch: bytes) -> str | None:
    """The first of `STAGES` that lacks a place of the gold patch. Edits outside functions count only if all are."""
    edits = edits_of(gold)
    essential = [edit for edit in edits if any(map(edit.within, functions))] or edits
    kept = (
        {edit.path for edit in edits} <= set(trail.files),
        all(any(map(span.overlaps, trail.elements)) for span in functions),
        all(any(map(edit.within, trail.lines)) for edit in essential),
        right_levels(gold, functions, patch)["function"],
    )
    return next((stage for stage, has in zip(STAGES, kept, strict=True) if not has), None)
