"""This module reads from an installer's log which package could not be built or found."""

import re
from dataclasses import dataclass

from packaging.utils import canonicalize_name

_NAME = r"[A-Za-z0-9][\w.-]*"
_FAILED_BUILD = re.compile(
    rf"Failed to (?:download and )?build `(?P<name>{_NAME})(?P<own> @ file:)?"  # uv
    rf"|not supporting PEP 517 builds[^\n]*?\"(?P<poetry>{_NAME}) "
    rf"|Failed (?:building wheel for|to build) (?P<pip>{_NAME})$",
    re.MULTILINE,
)
_NOT_AVAILABLE = re.compile(
    rf"(?P<name>{_NAME}) was not found in the\s+package\s+registry"
    rf"|there (?:is|are) no versions? of (?P<version_of>{_NAME})"
    rf"|Distribution `(?P<distribution>{_NAME})==[^`]*` can't be installed"
    rf"|(?P<without_wheels>{_NAME})(?:[<>=]\S*)? has no (?:usable )?wheels"
)
_INCLUDED_BECAUSE = re.compile(r"was included because ([^\n]+)")


@dataclass(frozen=True)
class FailedPackage:
    """A FailedPackage is the package at which an installation stopped."""

    name: str
    is_own: bool = False
    """The package is the project itself, or another that lies in its folder."""
    needed_by: tuple[str, ...] = ()
    """This chain of packages leads to it, starting from the one that was asked for."""


def package_that_did_not_build(log: str) -> FailedPackage | None:
    match = _FAILED_BUILD.search(log)
    if match is None:
        return None
    chain = _INCLUDED_BECAUSE.search(log)
    needed_by = [canonicalize_name(name) for name in re.findall(rf"`({_NAME})", chain[1])] if chain else []
    name = canonicalize_name(match["name"] or match["poetry"] or match["pip"])
    return FailedPackage(name, is_own=bool(match["own"]), needed_by=tuple(needed_by[:-1]))


def package_that_is_not_available(log: str) -> FailedPackage | None:
    match = _NOT_AVAILABLE.search(log)
    if match is None:
        return None
    name = canonicalize_name(next(group for group in match.groups() if group))
    dependents = re.findall(rf"({_NAME})(?:\[[^\]]*\])?(?:[<>=]\S*)? depends? on", log[match.start() :])
    return FailedPackage(name, needed_by=tuple(canonicalize_name(dependent) for dependent in reversed(dependents)))
