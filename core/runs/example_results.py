"""This module keeps what a run's example did on the unpatched code, for the Issue page.

An outcome describes a build on this machine. So it lies with the built environments, and no bundle holds it.
"""

from pathlib import Path

from pydantic import ValidationError

from core.environments.environment import digest
from core.environments.plan import Plan
from core.issue_examples.example import IssueExample
from core.runs.case import ChosenExample
from core.runs.run import Run
from core.validate.confirmed_examples import outcome_with_confirmation
from core.validate.example_outcome import ExampleOutcome


def keep_outcome(run: Run, plan: Plan, example: IssueExample, outcome: ExampleOutcome) -> None:
    run.home.write(str(_file_of(run, plan, example)), outcome.model_dump_json())


def stored_outcome(run: Run, plan: Plan, chosen: ChosenExample) -> ExampleOutcome | None:
    """Returns None if this example has not run with this plan."""
    try:
        outcome = ExampleOutcome.model_validate_json(_file_of(run, plan, chosen.example).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    return outcome_with_confirmation(outcome, chosen.confirmed_key)


def _file_of(run: Run, plan: Plan, example: IssueExample) -> Path:
    key = digest(run.id, run.case.origin.tree, plan.what_is_run(), plan.packaging_tree, example.model_dump_json())
    return run.home.folder("environments") / f"{key}.outcome"
