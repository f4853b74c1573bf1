"""A release is a tag that ends with a version number. This module lists them, and finds the first with a commit."""

import re
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from core.records import storable
from core.repo.git import Git

# This finds `1.2.0rc1` in `shop-1.2.0rc1`, and `2` in `v2`.
_VERSION_AT_END = re.compile(r"(?<![\d.])(\d+(\.\d+)+|(?<=\bv)\d+)([-_.]?[a-z]+[-_.]?\d*)?$", re.I)
_FORMAT = "%(refname:strip=2) %(objectname) %(committerdate:unix) %(*objectname) %(*committerdate:unix)"


@dataclass(frozen=True)
class Release:
    tag: str
    version: Version
    commit: str
    time: int
    """This is the time of the commit. A tag may have been added years later."""


def read_version(text: str) -> Version | None:
    """Returns the version with which a text ends, if it does."""
    match = _VERSION_AT_END.search(text)
    try:
        return Version(match[0]) if match else None
    except InvalidVersion:
        return None


def list_releases(git: Git, containing: str = "") -> list[Release]:
    """Returns the releases, oldest first: all of them, or those that have a commit."""
    filters = [f"--contains={containing}"] if containing else []
    releases = []
    for row in storable(git.text("for-each-ref", f"--format={_FORMAT}", *filters, "refs/tags")).split("\n"):
        tag, *fields = row.split(" ")
        # An annotated tag has its commit in the last two fields, and a plain tag in the two before them.
        *_, commit, time = ["", "", *filter(None, fields)]
        version = read_version(tag)
        if version and time.isdigit() and commit:
            releases.append(Release(tag, version, commit, int(time)))
    return sorted(releases, key=lambda release: (release.time, release.version))


def first_release_with(git: Git, commit: str) -> str:
    """Returns the tag of the first release that has the commit. A pre-release counts only if no other has it."""
    releases = list_releases(git, containing=commit)
    final_releases = [release for release in releases if not release.version.is_prerelease]
    candidates = final_releases or releases
    return candidates[0].tag if candidates else ""
