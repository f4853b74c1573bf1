"""This framework takes a command such as `npm test`, which does not say what runs the tests."""

import re

from core.validate.frameworks.base import Invocation
from core.validate.frameworks.exit_code import ExitCode
from core.validate.frameworks.javascript import JavaScriptFramework, program_pattern
from core.validate.frameworks.javascript_results import probe_events
from core.validate.reports import Event
from sandbox import Result

_RUNS_A_TEST_SCRIPT = re.compile(r"(?<![\w./-])node [^;&|\n]{0,300}(test|spec)")
"""This finds `node test.js` and `node -r esm spec/index.js`. Such a script may load any runner."""


class PackageScript(JavaScriptFramework):
    """Each test is reported if the script starts a runner that a probe knows. Otherwise the exit code decides."""

    can_select_tests = False
    program = program_pattern("npm|npx|pnpm|yarn")
    how_to_write_a_test = "Write a test file for the runner that the project's other tests use. Use no snapshots."

    def recognises(self, command: str) -> bool:
        return super().recognises(command) or _RUNS_A_TEST_SCRIPT.search(command) is not None

    def variables(self, invocation: Invocation) -> dict[str, str]:
        return ExitCode().variables(invocation) | super().variables(invocation)

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        if events := probe_events(invocation):
            return events
        return ExitCode().events(invocation, result)
