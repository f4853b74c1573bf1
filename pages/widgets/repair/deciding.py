"""These functions change the Tests stage from the Decision page, and bring the person back to a new decision."""

from collections.abc import Callable

import streamlit as st

from core.runs import Stage
from core.runs.run import Run
from core.runs.stages.decision import change_tests_and_decide, decide_again
from pages.widgets.common.session import apply_action, view_state_of


def change_tests(run: Run, change: Callable[[Run], Run], chosen: int | None) -> None:
    """Applies the change. If tests must run first, the tab remembers to ask for the new decision after them."""
    changed_run = apply_action(change_tests_and_decide, run, change, chosen)
    if changed_run and changed_run.job_of(Stage.TESTS):
        view_state_of(run, "deciding").update(head=changed_run.head, chosen=chosen)


def is_returning_to_decision(run: Run) -> bool:
    """Returns whether the run's job is the one that this tab has started from the Decision page."""
    return run.job_of(Stage.TESTS) is not None and view_state_of(run, "deciding").get("head") == run.head


def finish_changing_tests(run: Run) -> None:
    """Asks for the new decision, if the newest revision is the result of the job that this tab has started."""
    pending = view_state_of(run, "deciding")
    if not pending or is_returning_to_decision(run):
        return
    head = pending.pop("head")
    chosen = pending.pop("chosen")
    newest = run.path[-1]
    if run.job is None and newest.stage == Stage.TESTS and newest.kind == "proposal" and newest.parent == head:
        apply_action(decide_again, run, chosen)
        st.rerun()
