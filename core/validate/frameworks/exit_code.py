"""This framework takes any command that no other one recognises, such as `make test`."""

from core.validate.frameworks.base import Invocation
from core.validate.frameworks.compiler_output import from_first_error, shows_compile_error
from core.validate.frameworks.probed import ProbedFramework
from core.validate.reports import DOES_NOT_COMPILE, FAILURE_DETAIL_KEPT, WHOLE_COMMAND, Event, Outcome, readable_output
from sandbox import Result

_COMMAND_DID_NOT_START = (126, 127)
"""A shell exits with one of these if the program is not executable, or is not found."""


class ExitCode(ProbedFramework):
    """The command counts as one test, which passes if it exits with 0, unless it starts a runner that is probed."""

    def recognises(self, command: str) -> bool:
        return True

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        probe_events = super().events(invocation, result)
        if probe_events or result.exit_code in _COMMAND_DID_NOT_START:
            return probe_events
        outcome: Outcome = "failed" if result.exit_code else "passed"
        output = readable_output(result, invocation.root)
        detail = output[-FAILURE_DETAIL_KEPT:]
        if result.exit_code and shows_compile_error(output):
            detail = f"{DOES_NOT_COMPILE}\n{from_first_error(output)[:FAILURE_DETAIL_KEPT]}"
        test = Event(event="test", id=WHOLE_COMMAND, outcome=outcome, detail=detail)
        return [Event(event="start"), test, Event(event="finish")]
