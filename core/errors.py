"""Errors whose message is written for the user, and is shown as it stands."""


class PatchbayError(Exception):
    """The root of every expected failure."""


class InputError(PatchbayError, ValueError):
    """What the user gave, or how Patchbay is set up, cannot work."""


class Cancelled(PatchbayError):
    """The user stopped the job."""
