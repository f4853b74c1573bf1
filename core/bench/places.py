"""This module finds the places that a patch edits, and whether another patch or a run's locations have them too."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from core.bench.predictions import LocalizationTrail
from core.errors import InputError
from core.repo.diffs import DiffLine, read_diff
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

LOCATION_LEVELS = ("file", "function", "line")
FUNNEL_STAGES = ("files", "elements", "edit locations", "chosen patch")


class EditedPlace(NamedTuple):
    """An EditedPlace is a line that a patch changes, or a gap into which it inserts lines."""

    path: str
    line: float
    """This is the line's number before the patch. An insertion between the lines 4 and 5 is at 4.5."""
    indent: int

    @property
    def is_insertion(self) -> bool:
        return self.line % 1 != 0

    def is_within(self, span: Span) -> bool:
        """Tells whether the place is in the span. An insertion just before or just after the span counts."""
        return self.path == span.path and span.start - 0.5 <= self.line <= span.end + 0.5

    def is_within_any(self, spans: Sequence[Span]) -> bool:
        return any(self.is_within(span) for span in spans)


def edited_places(patch: bytes) -> list[EditedPlace]:
    """Returns the places that the patch edits, or none if it is malformed.

    New files count only if the patch changes no existing file.
    """
    try:
        files = read_diff(patch)
    except InputError:
        return []
    existing_files = [file for file in files if not file.created]
    if not existing_files:
        return [EditedPlace(file.path, line=0.5, indent=0) for file in files]
    places: list[EditedPlace] = []
    for file in existing_files:
        for hunk, lines_above in zip(file.hunks, file.lines_above_hunks, strict=True):
            places += _places_in_hunk(file.path, hunk, lines_above)
    return places


def _places_in_hunk(path: str, hunk: Sequence[DiffLine], lines_above: int) -> Iterator[EditedPlace]:
    """Yields each line that the hunk removes or replaces, and each gap in which it only adds lines."""
    previous_number = lines_above
    for is_context, grouped_lines in groupby(hunk, key=lambda line: line.sign == " "):
        block = list(grouped_lines)
        old_numbers = [line.old for line in block if line.old]
        if not is_context:
            first_text = next((line.text for line in block if line.text.strip()), "")
            indent = _indent(first_text)
            for number in old_numbers:
                yield EditedPlace(path, float(number), indent)
            if not old_numbers:
                yield EditedPlace(path, previous_number + 0.5, indent)
        previous_number = max(old_numbers, default=previous_number)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def functions_edited(snapshot: Snapshot, patch: bytes) -> tuple[Span, ...]:
    """Returns the functions that the patch edits, each once. For an edit outside any function, it returns the class."""
    spans = []
    for place in edited_places(patch):
        with suppress(InputError):  # The file may be missing or unreadable.
            if span := _definition_around(snapshot, place):
                spans.append(span)
    return tuple(dict.fromkeys(spans))


def _definition_around(snapshot: Snapshot, place: EditedPlace) -> Span | None:
    """Returns the outermost function around the place, or else the innermost class."""
    source = snapshot.source(place.path)
    innermost_class = None
    for element in source.outline.around(int(place.line)):
        if element.kind not in ("class", "function"):
            continue
        # Lines that are added just after a definition belong to it only if they are indented further.
        is_after_end = place.line > element.end
        if is_after_end and place.indent <= _indent(source.lines[element.start - 1]):
            continue
        span = Span(path=element.path, start=element.start, end=element.end)
        if element.kind == "function":
            return span
        innermost_class = span
    return innermost_class


def location_by_level(gold: bytes, gold_functions: Sequence[Span] | None, patch: bytes) -> dict[str, bool | None]:
    """Tells, for each of `LOCATION_LEVELS`, whether the patch edits every place that the gold patch does.

    The answer for functions is None while `gold_functions` is not known.
    """
    gold_places = edited_places(gold)
    places = edited_places(patch)
    gold_files = {place.path for place in gold_places}
    has_files = bool(gold_files) and gold_files <= {place.path for place in places}

    has_functions = None
    if gold_functions is not None:
        has_functions = has_files and all(_edits_span(places, function) for function in gold_functions)

    edited_lines = {(place.path, place.line) for place in places}
    has_lines = has_files and all(_is_among(gold_place, edited_lines) for gold_place in gold_places)
    return {"file": has_files, "function": has_functions, "line": has_lines}


def _edits_span(places: Sequence[EditedPlace], span: Span) -> bool:
    return any(place.is_within(span) for place in places)


def _is_among(gold_place: EditedPlace, edited_lines: Collection[tuple[str, float]]) -> bool:
    """Tells whether the gold patch's place is edited. For an insertion, a change to a line next to it will do."""
    accepted_lines = [gold_place.line]
    if gold_place.is_insertion:
        accepted_lines += [gold_place.line - 0.5, gold_place.line + 0.5]
    return any((gold_place.path, line) in edited_lines for line in accepted_lines)


def stage_that_lost_location(
    gold: bytes, gold_functions: Sequence[Span], trail: LocalizationTrail, patch: bytes
) -> str | None:
    """Returns the first of `FUNNEL_STAGES` that lacks a place of the gold patch, or None if none does."""
    gold_places = edited_places(gold)
    if not {place.path for place in gold_places} <= set(trail.files):
        return "files"
    for function in gold_functions:
        if not any(function.overlaps(element) for element in trail.elements):
            return "elements"
    # An edit outside the functions, such as a new import, is required only if the gold patch has no other kind.
    places_in_functions = [place for place in gold_places if place.is_within_any(gold_functions)]
    required_places = places_in_functions or gold_places
    if not all(place.is_within_any(trail.lines) for place in required_places):
        return "edit locations"
    if not location_by_level(gold, gold_functions, patch)["function"]:
        return "chosen patch"
    return None
