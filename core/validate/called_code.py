"""This module runs an issue's example, and records which of the project's functions it calls. The ranking uses that."""

from collections.abc import Iterable

from core.errors import InputError
from core.issue_examples.example import IssueExample
from core.localize.coverage import Coverage
from core.repo.snapshot import Snapshot
from core.validate.confirmed_examples import outcome_with_confirmation
from core.validate.example_outcome import ExampleOutcome, StatementOutcome, outcome_of
from core.validate.example_runs import run_example
from core.validate.runner import RunsTests


def check_language(example: IssueExample) -> None:
    if example.language != "python":
        raise InputError("Patchbay can see what an example calls only if it is written in Python.")


def is_evidence(outcome: ExampleOutcome) -> bool:
    """Only an example that shows the bug counts. One that merely runs often misses the faulty code."""
    is_python = outcome.example is not None and outcome.example.language == "python"
    return is_python and outcome.result == "reproduces"


def measure_example(
    runner: RunsTests, snapshot: Snapshot, example: IssueExample, suite_command: str, confirmed_key: str = ""
) -> Coverage:
    """Runs the example once more, since recording slows it down and must not change what its verdict rests on."""
    check_language(example)
    run = run_example(runner, snapshot, example, suite_command, records_calls=True)
    outcome = outcome_with_confirmation(outcome_of(example, run), confirmed_key)
    if not is_evidence(outcome):
        raise InputError(f"The example does not show the bug, so it tells nothing of the place. {outcome.reason}")
    coverage = _coverage_of(outcome)
    if not coverage.branches:
        raise InputError("The example calls no Python function of the repository.")
    return coverage


def _coverage_of(outcome: ExampleOutcome) -> Coverage:
    """Treats the example as two failing tests, the whole of it and its faulty statements, and the rest as passing.

    So a function is most suspect if only a faulty statement calls it. One that only the set-up calls still counts,
    since the faulty statement may merely show a value that was computed before.
    """
    by_faulty = _called_by(statement for statement in outcome.statements if statement.shows_the_bug)
    by_others = _called_by(statement for statement in outcome.statements if not statement.shows_the_bug)
    branches = []
    for function in sorted(by_faulty | by_others):
        failing = 2 if function in by_faulty else 1
        passing = 1 if function in by_others else 0
        branches.append((*function, failing, passing))
    return Coverage(failing=2, branches=tuple(branches), of_example=True)


def _called_by(statements: Iterable[StatementOutcome]) -> set[tuple[str, int]]:
    """Returns the path and the first line of each function that one of the statements called."""
    return {(path, line) for statement in statements for path, lines in statement.observation.called for line in lines}
