"""The commits that led to a revision: what each said, and which files it changed."""

import os
from functools import lru_cache
from typing import NamedTuple

from core.home import Home
from core.repo import cache
from core.repo.capture import Origin, git_of
from core.repo.git import Git, GitError
from core.repo.words import terms

MAX_COMMITS = 12_000
MAX_FILES = 30
"""A commit that changes more files is about none of them."""
MAX_MESSAGE_BYTES = 400
_SEPARATOR = b"\0" * 8


class Commit(NamedTuple):
    subject: str
    paths: list[str]
    terms: bytes
    """Of its message."""


@lru_cache(maxsize=2)
def history(home: Home, origin: Origin) -> list[Commit]:
    """Newest first, and nothing later than the revision. Empty if the repository has none, or is gone."""
    if origin.commit is None:
        return []
    git = git_of(home, origin.repository)
    try:
        ids = git.text("rev-list", "--no-merges", f"-{MAX_COMMITS}", origin.commit, "--").split()
        known = cache.look_up(home, ids)
        if new := [each for each in ids if each not in known]:
            known |= (found := _read(git, new))
            cache.keep(home, found)
    except GitError:
        return []
    commits = []
    for names, _, packed in (known[each].partition(_SEPARATOR) for each in ids if known.get(each)):
        subject, *paths = os.fsdecode(names).split("\0")
        commits.append(Commit(subject, paths, packed))
    return commits


def _read(git: Git, ids: list[str]) -> dict[str, bytes]:
    """A commit without a parent is left out: in a shallow clone, it may yet get one."""
    options = ("--stdin", "-r", "-z", "--name-only", "--no-renames", "--format=%x00%x00%H%B")
    offline, found = ("-c", "protocol.allow=never"), {}  # A partial clone would fetch each tree that it lacks.
    for entry in filter(
        None, git(*offline, "diff-tree", *options, stdin="\n".join([*ids, ""]).encode()).split(b"\0\0")
    ):
        head, _, listed = entry.lstrip(b"\0").partition(b"\0")
        message, paths = head[40 : 40 + MAX_MESSAGE_BYTES], listed.removeprefix(b"\n").rstrip(b"\0").split(b"\0")
        subject = message.partition(b"\n")[0].decode(errors="replace").encode()
        found[head[:40].decode()] = (b"\0".join([subject, *paths]) + _SEPARATOR + terms(message)) * (
            len(paths) <= MAX_FILES
        )
    return found
