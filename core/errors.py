"""Errors whose message is written for the user, and is shown as it stands."""

from collections.abc import Iterator
from contextlib import contextmanager


class PatchbayError(Exception):
    """Every failure that Patchbay expects is a PatchbayError."""


class InputError(PatchbayError, ValueError):
    """What the user gave, or how Patchbay is set up, cannot work."""


class Cancelled(PatchbayError):
    """The user stopped the job."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Starts the message of any `InputError` with the place of the bad input, such as "bugs.csv, row 3"."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
