"""The votes stage: candidates that are the same program form a group, and each is one vote for it."""

import hashlib
import string
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from core.errors import InputError
from core.records import Proposal, Record
from core.repair.candidates import Candidate
from core.repo.languages import Language, language_of
from core.repo.snapshot import Snapshot
from core.wording import count


class Group(Record):
    label: str
    members: tuple[int, ...]
    representative: int
    """The member that is tested and offered: the most common spelling."""
    dropped: bool = False

    @property
    def votes(self) -> int:
        return len(self.members)


class Votes(Proposal):
    groups: tuple[Group, ...]
    """Most votes first."""

    @property
    def kept(self) -> list[Group]:
        return [group for group in self.groups if not group.dropped]

    def group(self, label: str) -> Group:
        for group in self.groups:
            if group.label == label:
                return group
        raise InputError(f"There is no group {label}.")

    def group_of(self, candidate: int) -> Group | None:
        return next((group for group in self.groups if candidate in group.members), None)

    def summary(self) -> list[str]:
        return [f"Group {g.label}: {count(g.votes, 'vote')}{', dropped' if g.dropped else ''}" for g in self.groups]


def propose_votes(snapshot: Snapshot, candidates: Sequence[Candidate]) -> Votes:
    alike: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        if candidate.counts:
            alike.setdefault(_meaning(snapshot, candidate.patched(snapshot)), []).append(candidate)
    groups = []
    for index, members in enumerate(sorted(alike.values(), key=len, reverse=True)):
        spellings = Counter(member.tree for member in members)
        typical = max(members, key=lambda member: spellings[member.tree])
        numbers = tuple(member.number for member in members)
        groups.append(Group(label=_label(index), members=numbers, representative=typical.number))
    return Votes(groups=tuple(groups))


@lru_cache(maxsize=512)
def _meaning(snapshot: Snapshot, patched: Snapshot) -> object:
    """What a patch does to the code; failing that, to the docstrings; failing that, to the text."""
    files = [(path, snapshot.read(path), patched.read(path)) for path in snapshot.changed(patched)]
    for docstrings in (False, True):
        changes = [
            (path, after)
            for path, old, new in files
            if (after := _digest(language_of(path), new, docstrings)) != _digest(language_of(path), old, docstrings)
        ]
        if changes:
            return docstrings, *changes
    return patched.tree


@lru_cache(maxsize=64)
def _digest(language: Language, data: bytes | None, docstrings: bool) -> bytes | None:
    return None if data is None else hashlib.sha256(language.normalise(data, docstrings=docstrings)).digest()


def _label(index: int) -> str:
    """A to Z, then AA, as columns in a spreadsheet."""
    above, letter = divmod(index, 26)
    return (_label(above - 1) if above else "") + string.ascii_uppercase[letter]
