"""This module says whether the issue's bug shows on one version of the code, from one run of its example."""

from typing import Literal

from core.errors import InputError
from core.issue_examples.example import IssueExample, Statement
from core.issue_examples.statements import statements_of
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate.example_claims import meets_expected, shows_reported, why_it_does_not_run
from core.validate.example_runs import ExampleRun, run_example
from core.validate.observations import Observation
from core.validate.runner import RunsTests

ExampleResult = Literal["reproduces", "not_reproduced", "unclear", "no_example"]
RESULT_LABELS: dict[ExampleResult, str] = {
    "reproduces": "Reproduces",
    "not_reproduced": "Not reproduced",
    "unclear": "Unclear",
    "no_example": "No example",
}
OUTPUT_KEPT = 4000


class StatementOutcome(Record):
    """A StatementOutcome holds what one statement did, beside what the issue says of it."""

    observation: Observation
    reported: str = ""
    expected: str = ""
    asserts: bool = False
    shows_reported: bool = False
    meets_expected: bool | None = None
    shows_the_bug: bool = False

    @property
    def first_line(self) -> str:
        return self.observation.input.partition("\n")[0][:80]


class ExampleOutcome(Record):
    """An ExampleOutcome says whether the bug reproduces, and why."""

    result: ExampleResult
    reason: str
    example: IssueExample | None = None
    statements: tuple[StatementOutcome, ...] = ()
    """These are the statements that have run."""
    ran_properly: bool = False
    """The example ran to its end, reached the project's code, and lacked nothing that it needs."""
    other_output: str = ""
    """The command printed this outside any statement."""

    @property
    def script(self) -> str:
        return self.example.script if self.example else ""

    @property
    def output(self) -> str:
        """Returns each statement that has a result, with that result below it."""
        observations = [statement.observation for statement in self.statements]
        parts = [
            f">>> {seen.input}\n{seen.result}" for seen in observations if seen.value or seen.output or seen.raised
        ]
        return "\n".join([*parts, self.other_output]).strip()

    @property
    def failing_place(self) -> str:
        """Returns the class of the bug's error and the project's function that raised it, or an empty string."""
        for statement in self.statements:
            observation = statement.observation
            if statement.shows_the_bug and observation.raised_at:
                return f"{observation.raised.partition(':')[0]} in {observation.raised_at}"
        return ""


NO_EXAMPLE = ExampleOutcome(result="no_example", reason="The issue holds no code that uses the project.")


def reproduce(
    runner: RunsTests, snapshot: Snapshot, example: IssueExample | None, suite_command: str, attempt: int = 0
) -> ExampleOutcome:
    """Runs the example once in the sandbox, and holds its results to the issue's words."""
    if example is None:
        return NO_EXAMPLE
    try:
        return outcome_of(example, run_example(runner, snapshot, example, suite_command, attempt))
    except InputError as error:
        return ExampleOutcome(result="unclear", reason=str(error), example=example)


def outcome_of(example: IssueExample, run: ExampleRun) -> ExampleOutcome:
    statements = [
        _statement_outcome(example, statement, run.observations[statement.key])
        for statement in statements_of(example)
        if statement.key in run.observations
    ]
    problem = why_it_does_not_run(example, run)
    result, reason = ("unclear", f"The example does not run. {problem}") if problem else _judge(example, statements)
    faults = _faults(statements) if result == "reproduces" else []
    return ExampleOutcome(
        result=result,
        reason=reason,
        example=example,
        statements=[statement.but(shows_the_bug=statement in faults) for statement in statements],
        ran_properly=not problem,
        other_output=run.output[-OUTPUT_KEPT:],
    )


def _statement_outcome(example: IssueExample, statement: Statement, observation: Observation) -> StatementOutcome:
    """A model supplies inputs only, so nothing that its example claims counts."""
    if example.author == "model":
        return StatementOutcome(observation=observation)
    return StatementOutcome(
        observation=observation,
        reported=statement.reported,
        expected=statement.expected,
        asserts=statement.asserts,
        shows_reported=shows_reported(example, statement, observation),
        meets_expected=meets_expected(statement, observation),
    )


def _faults(statements: list[StatementOutcome]) -> list[StatementOutcome]:
    seen = [statement for statement in statements if statement.shows_reported and not statement.meets_expected]
    errors = [statement for statement in seen if statement.observation.raised]
    missed = [statement for statement in statements if statement.meets_expected is False]
    return errors or missed or seen


def _judge(example: IssueExample, statements: list[StatementOutcome]) -> tuple[ExampleResult, str]:
    claimed = [one for one in statements if one.reported or one.shows_reported or one.meets_expected is not None]
    if example.author == "model" or not (claimed or example.reported_error):
        return "unclear", "The example runs, but the issue does not state its result."
    faults = _faults(statements)
    unseen = [statement for statement in statements if statement.reported and not statement.shows_reported]
    if faults and (faults[0].observation.raised or not unseen):
        return "reproduces", f"`{faults[0].first_line}` gives what the issue reports."
    if any(statement.observation.raised and not statement.meets_expected for statement in statements):
        return "unclear", "The example raises an error that the issue does not report."
    return "not_reproduced", "The example runs, and does not give what the issue reports."
