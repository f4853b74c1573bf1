"""On the Issue page, a person can edit the example, or say which of its results is the bug.

Each decision is a revision of the Issue stage. Only the tests depend on the example, so the stages before them stay.
"""

from collections.abc import Mapping

from core.errors import InputError
from core.issue_examples.example import ExampleLanguage
from core.issue_examples.statements import written_example
from core.runs.case import ChosenExample
from core.runs.chosen_examples import current_example
from core.runs.conflicts import Conflict
from core.runs.keeping_stages import override_issue_keeping_stages
from core.runs.preparation import run_example_if_approved
from core.runs.run import Run
from core.validate.confirmed_examples import confirmed_example
from core.validate.example_outcome import ExampleOutcome
from core.wording import on_one_line

_NOTE_WIDTH = 80


def edit_example(
    run: Run, script: str, language: ExampleLanguage = "python", files: Mapping[str, str] | None = None
) -> Run:
    """Takes a person's script. A confirmation holds while its comment and the code up to its statement stay."""
    example = written_example(script, language, files)
    old = current_example(run)
    if old is None:
        return _decide(run, ChosenExample(example=example), "Wrote an example")
    example = example.but(reported_error=old.example.reported_error)
    return _decide(run, ChosenExample(example=example, confirmed_key=old.confirmed_key), "Edited the example")


def confirm_bug(run: Run, outcome: ExampleOutcome, key: str) -> Run:
    """Stores that the result of one statement, in the outcome that the person has seen, is the bug."""
    example = confirmed_example(outcome, key)
    seen = next(statement.observation for statement in outcome.statements if statement.observation.key == key)
    note = f"Confirmed as the bug: {on_one_line(seen.input, _NOTE_WIDTH)} → {on_one_line(seen.result, _NOTE_WIDTH)}"
    return _decide(run, ChosenExample(example=example, confirmed_key=key, before_confirming=outcome.example), note)


def withdraw_confirmation(run: Run) -> Run:
    chosen = current_example(run)
    if chosen is None or chosen.before_confirming is None:
        raise InputError("There is no confirmation to withdraw.")
    example = chosen.before_confirming
    earlier = None if example.author == "issue" else ChosenExample(example=example)
    return _decide(run, earlier, "Withdrew the confirmation of the bug")


def use_issues_example(run: Run) -> Run:
    return _decide(run, None, "Went back to the issue's example")


def _decide(run: Run, chosen: ChosenExample | None, note: str) -> Run:
    """The later stages may have moved on since the page was drawn. That is no conflict, since they are kept."""
    latest = run.reloaded()
    if latest.case != run.case or current_example(latest) != current_example(run):
        raise Conflict("The issue or its example has changed since this page was drawn. Look again, then repeat it.")
    case = latest.case.but(chosen_example=chosen, example_decision=_next_number(latest))
    decided = override_issue_keeping_stages(latest, case, note)
    run_example_if_approved(decided)
    return decided


def _next_number(run: Run) -> int:
    """Each decision adds a revision, so no branch has had this number."""
    return len(run.revisions)
