"""These records are the parts of a trial that say whether a patch fixes the bug, and what could not be judged."""

from typing import Literal

from core.records import Record

Review = Literal["accepted", "refused"]
"""A person accepts or refuses a changed test, or a test that failed before only for lack of a new name."""


class BugTests(Record):
    """BugTests holds how some tests of the bug did with one patch."""

    fail_to_pass: tuple[str, ...] = ()
    """These tests fail without the patch's source change, and pass with it."""
    failing: dict[str, str] = {}
    """These tests fail with the patch, or cannot be collected. Each has its output."""
    lacked_names: dict[str, str] = {}
    """Some tests in `fail_to_pass` failed only for lack of a new name, which the issue does not mention."""
    unable_to_run: tuple[str, ...] = ()
    """The patch changes these tests, but they fail even as they were and with no patch, so they show nothing."""


class ChangedTest(Record):
    """A ChangedTest is an old test that passes only as the patch rewrote it, or that the patch keeps from running."""

    change: Literal["rewritten", "removed", "skipped", "deselected"]
    old: str
    new: str
    """`old` and `new` are the test's code or, if that is the same, the changed lines of what it depends on."""
    detail: str = ""
    """This is the old test's output with the patch, if it fails."""


class BlindSpot(Record):
    """A BlindSpot holds the tests that could judge a patch but fail even without it, and how many others pass."""

    related_failing: tuple[str, ...] = ()
    """These tests, or files that cannot be collected, import the changed code."""
    related_passing: int = 0
    reaching_failing: tuple[str, ...] = ()
    """These are those of `related_failing` that are known to run the changed code, or are not known to miss it."""
    reaching_passing: int = 0
