"""A failure at an old commit counts only if it is the bug's own."""

import pytest

from core.repo.lineage import Commit
from core.triage.bisecting.records import BisectStep
from core.triage.bisecting.trials import FAILED_CHECK, MISSING_NAME, Trial, unless_another_failure


@pytest.mark.parametrize(
    ("first_seen_at", "first_error", "error", "result"),
    [
        ("newer end", "KeyError", "KeyError", "reproduces"),
        ("newer end", MISSING_NAME, MISSING_NAME, "reproduces"),
        ("newer end", FAILED_CHECK, "KeyError", "skipped"),
        ("newer end", "KeyError", FAILED_CHECK, "skipped"),
        ("newer end", "TypeError", MISSING_NAME, "skipped"),
        ("older", "KeyError", FAILED_CHECK, "reproduces"),
        ("older", FAILED_CHECK, "KeyError", "skipped"),
        (None, None, "KeyError", "reproduces"),
        (None, None, MISSING_NAME, "skipped"),
    ],
)
def test_a_failure_is_held_to_the_first_that_was_seen(first_seen_at, first_error, error, result):
    steps = []
    if first_seen_at:
        steps = [BisectStep(commit=Commit(id=first_seen_at), result="reproduces", reason="", errors=[first_error])]
    trial = Trial("reproduces", "It fails.", errors=(error,))
    assert unless_another_failure(trial, steps, "newer end").result == result
