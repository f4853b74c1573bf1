"""Applying SEARCH/REPLACE blocks to a snapshot: all of them, each at one certain place, or none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath

from core.errors import InputError
from core.localize.excerpts import window
from core.records import Record
from core.repair.blocks import Block
from core.repair.draft import Draft
from core.repair.matching import Match, find, nearest
from core.repo.outline import Span
from core.repo.paths import is_secret, resolve
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.wording import some

NEAR_ENOUGH = 0.5
"""The likeness from which a place is offered to the user."""
PLACES_OFFERED = 12
_FILE_NAME = re.compile(r"[^\s`*(){}=,\"']*[\w-]\.[A-Za-z]\w*|[\w.-]*(/[\w.-]+)+|\.\w+|[A-Z]\w*file")


class Place(Record):
    """Somewhere that a block could go, for the user to pick."""

    block: int
    start: int
    stop: int
    """As a slice of the file's lines once the earlier blocks are applied."""
    span: Span
    """The same place in the unchanged file."""


class Misplaced(InputError):
    """A block matches nowhere, or in several places."""

    def __init__(self, message: str, search: Sequence[str] = (), places: Sequence[Place] = ()) -> None:
        super().__init__(message)
        self.search, self.places = "\n".join(search), tuple(places[:PLACES_OFFERED])


@dataclass
class Editor:
    snapshot: Snapshot
    locations: Sequence[Span] = ()
    context: int = 10
    """The model saw this many lines around each location."""
    picked: Mapping[int, Place] = field(default_factory=dict)
    loose: list[str] = field(default_factory=list)
    """How each block that did not match exactly was fitted."""
    _drafts: dict[str, Draft] = field(default_factory=dict)

    def apply(self, blocks: Sequence[Block]) -> dict[str, bytes]:
        """The new content of each file that changes."""
        path, edits = None, dict[tuple[str, tuple[str, ...]], list[int]]()
        for number, block in enumerate(blocks, 1):
            path = self._path(number, block, path)
            self._draft(path)
            edits.setdefault((path, block.lines), []).append(number)
        for (path, _), numbers in edits.items():
            # Written again after more words, as in a closing summary, an edit is still one edit.
            in_one_breath = not any(block.after_prose for block in blocks[numbers[0] : numbers[-1]])
            self._edit(numbers[0], blocks[numbers[0] - 1], self._draft(path), len(numbers) if in_one_breath else 1)
        return {
            path: draft.data
            for path, draft in self._drafts.items()
            if draft.data != draft.source.data or path not in self.snapshot.entries
        }

    def _path(self, number: int, block: Block, previous: str | None) -> str:
        known = self.snapshot.files.keys() | self._drafts.keys()
        creates = block.dividers[0] == 0
        for written in block.lead_in:
            if written.startswith("`"):
                path = resolve(written.strip("`"), known)
                if path and not creates and (previous is None or self._occurs(block, path)):
                    return previous if previous and self._occurs(block, previous) else path
            elif written in known or _FILE_NAME.fullmatch(written):
                check_path(self.snapshot, written)
                if creates:
                    return self._new_path(written)
                shown = [span.path for span in self.locations if span.path.endswith("/" + written)]
                if path := resolve(written, known) or resolve(written, set(shown)):
                    return path
                raise InputError(f"Edit {number} is for {written}, which is not in the repository.")
        if previous:
            return previous
        shown = [path for path in dict.fromkeys(span.path for span in self.locations) if self._occurs(block, path)]
        if len(shown) != 1:
            raise InputError(f"Edit {number} does not say which file it is for.")
        return shown[0]

    def _new_path(self, written: str) -> str:
        path, subfolder = PurePosixPath(written.replace("\\", "/")), self.snapshot.subfolder
        inside = str(path if path.is_relative_to(subfolder) else subfolder / path)
        check_path(self.snapshot, inside)
        return inside

    def _occurs(self, block: Block, path: str) -> bool:
        lines = self._draft(path).lines
        return any(any(find(lines, *reading)) for reading in block.readings())

    def _draft(self, path: str) -> Draft:
        if path not in self._drafts:
            exists = path in self.snapshot.entries
            self._drafts[path] = Draft(self.snapshot.source(path) if exists else Source(path, b""))
        return self._drafts[path]

    def _edit(self, number: int, block: Block, draft: Draft, times: int) -> None:
        path = draft.source.path
        for search, replace in block.readings():
            if search == replace:
                return None
            if not any(map(str.strip, search)):
                if any(map(str.strip, draft.lines)):
                    raise InputError(f"Edit {number} has an empty SEARCH, but {path} exists already.")
                return draft.change(Match(0, len(draft.lines), replace))
            if matches := self._likeliest(draft, find(draft.lines, search, replace)):
                break
        else:
            matches = [match for likeness, match in nearest(draft.lines, search, replace) if likeness >= NEAR_ENOUGH]
            if number not in self.picked:
                raise self._not_found(number, draft, search, replace, matches)
        if pick := self.picked.get(number):
            everywhere = [match for kind in find(draft.lines, search, replace) for match in kind] + matches
            matches = [match for match in everywhere if (match.start, match.stop) == (pick.start, pick.stop)][:1]
        if len(matches) != 1 and not self._once_for_each(draft, matches, times):
            lines = some([draft.origin(match).start for match in matches], 6)
            message = f"The SEARCH of edit {number} matches {len(matches)} places in {path} (lines {lines})."
            raise Misplaced(f"{message} It is ambiguous.", search, self._places(number, draft, matches))
        for match in reversed(matches):
            if not self._already_there(draft, match):
                self.loose += [f"Edit {number}: {match.looseness}."] if match.looseness else []
                draft.change(match)
        return None

    def _once_for_each(self, draft: Draft, matches: list[Match], times: int) -> bool:
        """An edit written twice, which fits just two of the edit locations, is meant for both."""
        apart = all(first.stop <= second.start for first, second in pairwise(matches))
        return len(matches) == times and apart and all(draft.touches(match, self.locations) for match in matches)

    def _likeliest(self, draft: Draft, kinds: list[list[Match]]) -> list[Match]:
        """Whole lines beat parts of lines; then what the model saw beats the rest; then strict beats loose."""
        windows = [
            window(draft.source, span, self.context) for span in self.locations if span.path == draft.source.path
        ]
        for group in (kinds[:2], kinds[2:]):
            seen = [[match for match in kind if draft.touches(match, windows)] for kind in group]
            if matches := next(filter(None, seen + group), []):
                return [match for match in matches if draft.touches(match, self.locations)] or matches
        return []

    @staticmethod
    def _already_there(draft: Draft, match: Match) -> bool:
        """An edit that only adds lines still matches once it is applied; it must not add them twice."""
        extra = len(match.lines) - (match.stop - match.start)
        starts = range(max(0, match.start - extra), match.start + 1)
        added_text = sum(map(bool, map(str.strip, match.lines))) > sum(
            map(bool, map(str.strip, draft.lines[match.start : match.stop]))
        )
        return added_text and any(draft.lines[start : start + len(match.lines)] == match.lines for start in starts)

    def _not_found(
        self, number: int, draft: Draft, search: list[str], replace: list[str], near: list[Match]
    ) -> Misplaced:
        path = draft.source.path
        present = [match for kind in find(draft.lines, replace, replace)[:2] for match in kind] if replace else []
        # Short code such as `return 0` may stand anywhere, so it must stand where SEARCH would have.
        if any(not near or (match.start < near[0].stop and near[0].start < match.stop) for match in present):
            return Misplaced(f"Edit {number} changes nothing: its REPLACE is already in {path}.")
        message = f"The SEARCH of edit {number} is not in {path}."
        if near:
            text = " ".join(" ".join(draft.lines[near[0].start : near[0].stop]).split())
            message += f" The nearest text is at line {draft.origin(near[0]).start}: {text[:200]}"
        return Misplaced(message, search, self._places(number, draft, near))

    @staticmethod
    def _places(number: int, draft: Draft, matches: Sequence[Match]) -> list[Place]:
        return [
            Place(block=number, start=match.start, stop=match.stop, span=draft.origin(match))
            for match in matches[:PLACES_OFFERED]
        ]


def check_path(snapshot: Snapshot, written: str) -> None:
    """Refuse a path that leads out of the repository, into git's own files or to a secret."""
    path = PurePosixPath(written.replace("\\", "/"))
    entry, above = (snapshot.entries.get(str(path)), [snapshot.entries.get(str(parent)) for parent in path.parents])
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:|~", written):
        problem = "leads outside the repository"
    elif ".git" in map(str.lower, path.parts):
        problem = "leads into .git"
    elif any(above) or (entry and not entry.is_file):
        problem = "leads through a symbolic link, a submodule or a file"
    elif any(other.startswith(f"{path}/") for other in snapshot.entries):
        problem = "is a folder"
    elif is_secret(str(path)):
        problem = "may hold secrets"
    elif not written.isprintable():
        problem = "holds a control character"
    else:
        return
    raise InputError(f"The path {written} is refused: it {problem}.")
