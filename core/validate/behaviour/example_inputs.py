"""This module runs the issue's example without any patch and with each, and holds the results to the issue's words."""

import ast
import warnings
from collections.abc import Mapping

from core.errors import InputError
from core.issue_examples.example import IssueExample, Statement
from core.issue_examples.statements import statements_of
from core.repo.snapshot import Snapshot
from core.validate.behaviour.records import ExampleResults, ObservedInput, SharedResult
from core.validate.behaviour.stability import UNPATCHED, Observations, compare_versions
from core.validate.example_claims import meets_expected, shows_all_reported, shows_reported, why_it_does_not_run
from core.validate.example_runs import run_example
from core.validate.observations import Observation
from core.validate.reports import NOT_REBUILT
from core.validate.runner import RunsTests

DID_NOT_GET_HERE = "a crash: the example did not get this far"
OUTPUT_KEPT = 4000


def observe_example(
    runner: RunsTests, versions: Mapping[str, Snapshot], example: IssueExample, command: str, parallel: int
) -> ExampleResults:
    """`versions` maps each group's label to its code, and `UNPATCHED` to the code without any patch."""
    try:
        statements = {statement.key: statement for statement in statements_of(example)}
    except InputError as error:
        return ExampleResults(problem=str(error))
    before = run_example(runner, versions[UNPATCHED], example, command)
    results = ExampleResults(problem=why_it_does_not_run(example, before), output=before.output[-OUTPUT_KEPT:])
    if not before.observations:
        return results

    def observe(group: str, attempt: int) -> Observations:
        run = run_example(runner, versions[group], example, command, attempt)
        if run.problem.startswith(NOT_REBUILT):
            return {}
        crashes = {key: Observation(key=key, raised=DID_NOT_GET_HERE) for key in before.observations}
        return crashes | run.observations

    # An example that can prove a fix runs three times without it, as a patch's own test does.
    can_prove = any(meets_expected(statements[key], seen) is False for key, seen in before.observations.items())
    groups = [group for group in versions if group != UNPATCHED]
    comparison = compare_versions(observe, groups, parallel, unpatched_reruns=2 if can_prove else 1)
    inputs = [_with_claims(observed, example, statements[observed.key]) for observed in comparison.inputs]
    return results.but(
        inputs=inputs,
        shows_all_reported=shows_all_reported(example, before),
        groups=[group for group in groups if any(observed.result_of(group) for observed in inputs)],
        varying=[observation.input for observation in comparison.varying],
    )


def _with_claims(observed: ObservedInput, example: IssueExample, statement: Statement) -> ObservedInput:
    """Adds what the issue says of the statement. A model supplies inputs only, so nothing that it claims counts."""
    if example.author == "model":
        return observed

    def judged(result: SharedResult) -> SharedResult:
        return result.but(meets_expected=meets_expected(statement, result.observation))

    before = judged(observed.before)
    is_assertion = before.meets_expected is not None and not statement.expected
    return observed.but(
        before=before,
        changes=[judged(result) for result in observed.changes],
        shows_reported=shows_reported(example, statement, before.observation),
        expected=statement.expected,
        expected_is_exact=is_assertion or example.author == "person" or is_literal(statement.expected),
    )


def is_literal(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    return True
