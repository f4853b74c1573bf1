"""This module reads the commits that led to a revision: the message of each, and the files that it changed."""

import os
from functools import lru_cache
from typing import NamedTuple

from core.home import Home
from core.repo import cache
from core.repo.capture import Origin, git_of
from core.repo.git import Git, GitError
from core.repo.words import packed_terms

MAX_COMMITS = 12_000
MAX_FILES = 30
"""A commit that changes more files than this says little about any of them, and is left out."""
MAX_MESSAGE_BYTES = 400
_ID_LENGTH = 40
_SEPARATOR = b"\0" * 8
"""In a cache entry, this stands between a commit's subject and paths, and its terms."""


class PastCommit(NamedTuple):
    """A PastCommit holds what the ranking needs of one commit in the repository's history."""

    subject: str
    paths: list[str]
    terms: bytes
    """These are the packed terms of the start of the message."""


@lru_cache(maxsize=2)
def read_history(home: Home, origin: Origin) -> list[PastCommit]:
    """Returns the commits up to the origin's commit, newest first, without merges.

    The list is empty if the repository has no commits, or is gone.
    """
    if origin.commit is None:
        return []
    git = git_of(home, origin.repository)
    try:
        ids = git.text("rev-list", "--no-merges", f"-{MAX_COMMITS}", origin.commit, "--").split()
        entries = cache.look_up(home, ids)
        uncached_ids = [commit_id for commit_id in ids if commit_id not in entries]
        if uncached_ids:
            new_entries = _read_entries(git, uncached_ids)
            cache.keep(home, new_entries)
            entries |= new_entries
    except GitError:
        return []
    return [_unpack(entries[commit_id]) for commit_id in ids if entries.get(commit_id)]


def _read_entries(git: Git, ids: list[str]) -> dict[str, bytes]:
    """Returns the cache entry of each commit, which is empty if the commit changes too many files.

    A commit without a parent gets no entry, because in a shallow clone it may yet get a parent.
    """
    offline = ("-c", "protocol.allow=never")  # A partial clone would fetch each tree that it lacks.
    options = ("--stdin", "-r", "-z", "--name-only", "--no-renames", "--format=%x00%x00%H%B")
    request = "".join(f"{commit_id}\n" for commit_id in ids)
    output = git(*offline, "diff-tree", *options, stdin=request.encode())
    entries = {}
    # A record is "<id><message>\0\n<path>\0<path>".
    for record in output.split(b"\0\0"):
        if not record:
            continue
        id_and_message, _, path_list = record.lstrip(b"\0").partition(b"\0")
        commit_id = id_and_message[:_ID_LENGTH].decode()
        message = id_and_message[_ID_LENGTH : _ID_LENGTH + MAX_MESSAGE_BYTES]
        paths = path_list.removeprefix(b"\n").rstrip(b"\0").split(b"\0")
        entries[commit_id] = _pack(message, paths) if len(paths) <= MAX_FILES else b""
    return entries


def _pack(message: bytes, paths: list[bytes]) -> bytes:
    first_line = message.partition(b"\n")[0]
    subject = first_line.decode(errors="replace").encode()  # This makes it valid UTF-8.
    return b"\0".join([subject, *paths]) + _SEPARATOR + packed_terms(message)


def _unpack(entry: bytes) -> PastCommit:
    subject_and_paths, _, terms = entry.partition(_SEPARATOR)
    subject, *paths = os.fsdecode(subject_and_paths).split("\0")
    return PastCommit(subject, paths, terms)
