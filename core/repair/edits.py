"""Applies SEARCH/REPLACE blocks to a snapshot. Either every block goes to one certain place, or none is applied."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.errors import InputError
from core.records import Record
from core.repair.blocks import FILE_NAME, Block
from core.repair.draft import Draft
from core.repair.leftovers import check_no_marker_added, check_nothing_omitted
from core.repair.matching import Match, find_matches, has_text, nearest_matches
from core.repair.path_rules import check_path
from core.repair.placement import (
    has_added_lines_already,
    has_replacement_already,
    is_meant_for_every_match,
    likeliest_matches,
    matches_at_hints,
)
from core.repo.outline import Span
from core.repo.paths import resolve_path
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.wording import list_first_few

MIN_SIMILARITY = 0.5
"""A place is offered to the user only if its text is at least this similar to SEARCH."""
MAX_PLACES_OFFERED = 12


class Place(Record):
    """A Place is somewhere that a block could go. The user can pick it."""

    block: int
    """This is the block's number, counted from 1."""
    start: int
    stop: int
    """`start` and `stop` slice the file's lines as they are once the earlier blocks are applied."""
    span: Span
    """This is the same place in the unchanged file."""


class PlacementError(InputError):
    """A block matches nowhere, or in several places."""

    def __init__(self, message: str, search: Sequence[str] = (), places: Sequence[Place] = ()) -> None:
        super().__init__(message)
        self.search = "\n".join(search)
        self.places = tuple(places[:MAX_PLACES_OFFERED])


@dataclass
class Editor:
    """An Editor applies the blocks of one answer to drafts of a snapshot's files."""

    snapshot: Snapshot
    locations: Sequence[Span] = ()
    context: int = 10
    """The model saw this many lines around each location."""
    picked: Mapping[int, Place] = field(default_factory=dict)
    """This maps a block's number to the place that the user picked for it."""
    loose: list[str] = field(default_factory=list)
    """These notes say how each block that did not match exactly was fitted."""
    _drafts: dict[str, Draft] = field(default_factory=dict)
    _block_count: int = 0
    _last_path: str | None = None

    def move_to(self, snapshot: Snapshot) -> None:
        """Goes on from the snapshot that the edits so far have given."""
        if self.locations:  # In a file that has changed, the locations would point at other lines.
            changed_paths = self.snapshot.changed(snapshot)
            self.locations = [span for span in self.locations if span.path not in changed_paths]
        self.snapshot = snapshot
        self._drafts = {}

    def continue_in(self, path: str | None) -> None:
        """Makes this the file of the next block, unless that names its own."""
        self._last_path = path

    def insert(self, path: str, index: int, lines: list[str]) -> None:
        """Inserts lines into a file's draft. The next call of `apply` returns the result."""
        self._draft(path).change(Match(index, index, lines))

    def apply(self, blocks: Sequence[Block]) -> dict[str, bytes]:
        """Applies the blocks, and returns the new content of each file that changes."""
        numbered = dict(enumerate(blocks, self._block_count + 1))
        self._block_count += len(blocks)
        for path, numbers in self._group_equal_blocks(numbered):
            first_number = numbers[0]
            # An edit that is written again after more prose, as in a closing summary, is still one edit.
            is_restated = any(numbered[number].after_prose for number in range(first_number + 1, numbers[-1] + 1))
            times_written = 1 if is_restated else len(numbers)
            self._apply_block(first_number, numbered[first_number], self._draft(path), times_written)
        return {
            path: draft.data
            for path, draft in self._drafts.items()
            if draft.data != draft.source.data or path not in self.snapshot.entries
        }

    def _group_equal_blocks(self, blocks: Mapping[int, Block]) -> list[tuple[str, list[int]]]:
        """Returns the path of each distinct edit, with the numbers of the blocks that make it."""
        numbers: dict[tuple[str, Block], list[int]] = {}
        for number, block in blocks.items():
            path = block.possible_paths[0] if block.is_hunk else self._path_of(number, block, self._last_path)
            self._last_path = path
            self._draft(path)  # This makes a new file known to the later blocks.
            edit = dataclasses.replace(block, possible_paths=(), after_prose=False)
            numbers.setdefault((path, edit), []).append(number)
        return [(path, equal_numbers) for (path, _), equal_numbers in numbers.items()]

    def _path_of(self, number: int, block: Block, previous_path: str | None) -> str:
        """Returns the file that a block is for.

        That is the one named above it; or else the previous block's; or else the only shown file that it matches.
        """
        known_paths = self.snapshot.files.keys() | self._drafts.keys()
        creates_file = block.dividers[0] == 0
        for written in block.possible_paths:
            is_weak_hint = written.startswith("`")
            if is_weak_hint:
                hinted_path = resolve_path(written.strip("`"), known_paths)
                if not hinted_path or creates_file:
                    continue
                if previous_path is None:
                    return hinted_path
                if self._matches_in(block, hinted_path):
                    return previous_path if self._matches_in(block, previous_path) else hinted_path
            elif written in known_paths or FILE_NAME.fullmatch(written):
                check_path(self.snapshot, written)
                if creates_file:
                    return self._new_path(written)
                return self._existing_path(number, written, known_paths)
        return previous_path or self._only_shown_path(number, block)

    def _new_path(self, written: str) -> str:
        """Returns the path of a new file, which always goes inside the snapshot's subfolder."""
        path = PurePosixPath(written.replace("\\", "/"))
        if not path.is_relative_to(self.snapshot.subfolder):
            path = self.snapshot.subfolder / path
        check_path(self.snapshot, str(path))
        return str(path)

    def _existing_path(self, number: int, written: str, known_paths: set[str]) -> str:
        """Resolves a written path. If it could mean several files, one that the model was shown is taken."""
        shown_paths = {span.path for span in self.locations if span.path.endswith("/" + written)}
        path = resolve_path(written, known_paths) or resolve_path(written, shown_paths)
        if not path:
            raise InputError(f"Edit {number} is for {written}, which is not in the repository.")
        return path

    def _only_shown_path(self, number: int, block: Block) -> str:
        shown_paths = dict.fromkeys(span.path for span in self.locations)
        matching_paths = [path for path in shown_paths if self._matches_in(block, path)]
        if len(matching_paths) != 1:
            raise InputError(f"Edit {number} does not say which file it is for.")
        return matching_paths[0]

    def _matches_in(self, block: Block, path: str) -> bool:
        lines = self._draft(path).lines
        return any(find_matches(lines, search, replace).all_matches() for search, replace in block.readings())

    def _draft(self, path: str) -> Draft:
        """Returns the draft of a file, and starts it on first use."""
        if path not in self._drafts:
            exists = path in self.snapshot.entries
            source = self.snapshot.source(path) if exists else Source(path, b"")
            self._drafts[path] = Draft(source)
        return self._drafts[path]

    def _apply_block(self, number: int, block: Block, draft: Draft, times_written: int) -> None:
        """Applies the first reading of a block whose SEARCH matches."""
        matches: list[Match] = []
        for search, replace in block.readings():
            if search == replace:
                return
            if not has_text(search) and not block.is_hunk:
                _check_new_lines(number, block, search, replace)
                _fill_empty_file(number, draft, replace)
                return
            by_kind = find_matches(draft.lines, search, replace)
            matches = matches_at_hints(draft, by_kind, block)
            matches = matches or likeliest_matches(draft, by_kind, self.locations, self.context)
            if matches:
                break

        # From here on, `search` and `replace` are those of the reading that matched, or else of the last one.
        picked_place = self.picked.get(number)
        if not matches:
            near_places = nearest_matches(draft.lines, search, replace)
            matches = [match for similarity, match in near_places if similarity >= MIN_SIMILARITY]
            if picked_place is None:
                raise _not_found_error(number, draft, search, replace, matches)
        if picked_place is not None:
            possible_matches = find_matches(draft.lines, search, replace).all_matches() + matches
            matches = _first_match_at(picked_place, possible_matches)
        if len(matches) != 1 and not is_meant_for_every_match(draft, matches, times_written, self.locations):
            raise _ambiguity_error(number, draft, search, matches)
        _check_new_lines(number, block, search, replace)

        for match in reversed(matches):  # Changing the last first keeps the indexes of the others valid.
            if has_added_lines_already(draft, match):
                continue
            if match.looseness:
                self.loose.append(f"Edit {number}: {match.looseness}.")
            draft.change(match)


def _check_new_lines(number: int, block: Block, search: list[str], replace: list[str]) -> None:
    if not block.is_hunk:
        check_no_marker_added(f"Edit {number}", search, replace)
        check_nothing_omitted(f"Edit {number}", search, replace)


def _fill_empty_file(number: int, draft: Draft, lines: list[str]) -> None:
    if has_text(draft.lines):
        raise InputError(f"Edit {number} has an empty SEARCH, but {draft.source.path} exists already.")
    draft.change(Match(0, len(draft.lines), lines))


def _first_match_at(place: Place, matches: list[Match]) -> list[Match]:
    """Returns a list with the first match at this place, or an empty list."""
    for match in matches:
        if match.start == place.start and match.stop == place.stop:
            return [match]
    return []


def _not_found_error(
    number: int, draft: Draft, search: list[str], replace: list[str], near_matches: list[Match]
) -> PlacementError:
    path = draft.source.path
    if has_replacement_already(draft, replace, near_matches):
        return PlacementError(f"Edit {number} changes nothing: its REPLACE is already in {path}.")
    message = f"The SEARCH of edit {number} is not in {path}."
    if near_matches:
        best = near_matches[0]
        words = " ".join(draft.lines[best.start : best.stop]).split()
        text = " ".join(words)
        message += f" The nearest text is at line {draft.original_span(best).start}: {text[:200]}"
    return PlacementError(message, search, _places_to_offer(number, draft, near_matches))


def _ambiguity_error(number: int, draft: Draft, search: list[str], matches: list[Match]) -> PlacementError:
    line_numbers = list_first_few([draft.original_span(match).start for match in matches], 6)
    message = (
        f"The SEARCH of edit {number} matches {len(matches)} places in {draft.source.path} (lines {line_numbers}). "
        "It is ambiguous."
    )
    return PlacementError(message, search, _places_to_offer(number, draft, matches))


def _places_to_offer(number: int, draft: Draft, matches: Sequence[Match]) -> list[Place]:
    return [
        Place(block=number, start=match.start, stop=match.stop, span=draft.original_span(match))
        for match in matches[:MAX_PLACES_OFFERED]
    ]
