"""These records hold what the unpatched code and each group's patch did on the same inputs."""

from typing import Literal

from core.records import Record
from core.repo.outline import Span
from core.validate.observations import Observation

OLD_TEST_PREFIX = "test:"
"""This and a test's id make the key of the answer that an old test is right, or that it is outdated."""


class SharedResult(Record):
    """A SharedResult is one result on an input, with all the groups that give it."""

    observation: Observation
    groups: tuple[str, ...] = ()
    meets_expected: bool | None = None
    """This is None if neither the issue nor the example says what the result should be."""


class ObservedInput(Record):
    """An ObservedInput holds the results on one input. Only results that a second run has repeated can differ."""

    before: SharedResult
    """This is the result without any patch. Its groups leave it as it is."""
    changes: tuple[SharedResult, ...] = ()
    """A group that is neither here nor in `before` was not seen on this input, or its result varies."""
    shows_reported: bool = False
    """Without any patch, this statement gives the output or the error that the issue reports."""
    expected: str = ""
    expected_is_exact: bool = False
    """The expected result is a literal or an assertion. Any other may be the reporter's own spelling of it."""

    @property
    def key(self) -> str:
        return self.before.observation.key

    @property
    def text(self) -> str:
        """Returns the statement, or the call with its arguments."""
        return self.before.observation.input

    @property
    def is_call(self) -> bool:
        return bool(self.before.observation.function)

    @property
    def results(self) -> tuple[SharedResult, ...]:
        return (self.before, *self.changes)

    def result_of(self, group: str) -> SharedResult | None:
        return next((result for result in self.results if group in result.groups), None)

    def is_changed_by(self, group: str) -> bool:
        return any(group in result.groups for result in self.changes)


class ExampleResults(Record):
    """ExampleResults holds the results of the issue's example, statement by statement."""

    inputs: tuple[ObservedInput, ...] = ()
    groups: tuple[str, ...] = ()
    """The example ran with the patches of these groups."""
    varying: tuple[str, ...] = ()
    """These statements are left out, since their results differ between two runs of the unpatched code."""
    shows_all_reported: bool = False
    """Without any patch, every result that the issue reports is seen."""
    problem: str = ""
    """This says why the example does not run, or not all of it."""
    output: str = ""


class CallResults(Record):
    """CallResults holds the calls to changed functions whose result some patch changes."""

    inputs: tuple[ObservedInput, ...] = ()
    groups: tuple[str, ...] = ()
    """The calls were recorded with the patches of these groups."""
    left_out_groups: tuple[str, ...] = ()
    """There was no time for these groups. They run on request."""
    compared: int = 0
    """This many calls were compared."""
    tests: int = 0
    """This many tests made those calls."""
    left_out_tests: int = 0
    """There was no time for this many other tests that reach a changed function."""
    problem: str = ""
    """This says why no calls can be compared."""

    @property
    def has_more_on_request(self) -> bool:
        return bool(self.left_out_groups or self.left_out_tests)


class HunkResults(Record):
    """HunkResults says which hunks of one patch can be taken out alone, with no test and no example the worse."""

    tried: int = 0
    unneeded: tuple[Span, ...] = ()
    """These are the hunks' changed lines in the patched files."""
    problem: str = ""


class Answer(Record):
    """An Answer says which result on one input is right."""

    key: str
    input: str
    choice: Literal["result", "typed", "either", "none"]
    right: str = ""
    """This is the chosen result or the typed one."""
    wrong: tuple[str, ...] = ()
    """These are the results to which the answer was "none of these"."""
    author: Literal["person", "model"] = "person"
    function: str = ""
    test: str = ""
    """For a call, `function` and `test` say how to see the same call with a later patch."""

    @property
    def is_about_an_old_test(self) -> bool:
        return self.key.startswith(OLD_TEST_PREFIX)

    @property
    def calls_a_test_outdated(self) -> bool:
        return self.is_about_an_old_test and self.choice == "none"

    @property
    def in_words(self) -> str:
        if self.is_about_an_old_test:
            return "it asserts a wrong result" if self.calls_a_test_outdated else "it is right"
        return {"either": "either result will do", "none": "none of these results is right"}.get(
            self.choice, self.right
        )
