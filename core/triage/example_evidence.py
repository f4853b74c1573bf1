"""This module measures what an issue's example calls, for a caller that has no run."""

from core.errors import InputError
from core.home import Home
from core.issue_examples.reading import example_from_issue
from core.issues.issue import Issue
from core.localize.coverage import Coverage
from core.repo.capture import Origin
from core.triage.reproducing import open_project
from core.validate.called_code import check_language, measure_example
from core.validate.example_outcome import NO_EXAMPLE
from core.validate.settings import CheckSettings


def example_coverage(home: Home, origin: Origin, issue: Issue, checks: CheckSettings) -> Coverage:
    """Builds the environment and runs the example. Raises InputError if the example tells nothing of the place."""
    example = example_from_issue(issue.text, origin.snapshot(home))
    if example is None:
        raise InputError(NO_EXAMPLE.reason)
    check_language(example)
    with open_project(home, origin, checks.but(parallel=1)) as project:
        return measure_example(project.runner, project.snapshot, example, project.plan.command)
