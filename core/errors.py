"""Errors whose message is written for the user, and is shown as it stands."""

from collections.abc import Iterator
from contextlib import contextmanager


class PatchbayError(Exception):
    """The root of every expected failure."""


class InputError(PatchbayError, ValueError):
    """What the user gave, or how Patchbay is set up, cannot work."""


class Cancelled(PatchbayError):
    """The user stopped the job."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Says where in a file the bad input is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
