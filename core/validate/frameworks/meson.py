"""This framework is `meson test`. Its results come from the log that Meson writes in JSON."""

import json
import re
import signal

from core.records import storable
from core.validate.frameworks.base import NO_SHELL_OPERATORS, Invocation
from core.validate.frameworks.programs import NamedResult, ProgramRunner
from core.validate.reports import Event, Outcome
from sandbox import Result

_LOG_NAME = "meson-log"
_FOLDER = re.compile(r"""\s-C *("[^"]*"|'[^']*'|\S+)""")
_REBUILD_FAILED = 125
"""Meson exits with this if a test's program, which it compiles itself, does not compile."""
_SIGNALS_OF_A_CRASH = (signal.SIGSEGV, signal.SIGILL, signal.SIGFPE)
"""Meson takes these for the failure that `should_fail` expects. SIGABRT is not here, since `assert` ends with it."""
_OUTCOMES_BY_RESULT: dict[str, Outcome] = {
    "OK": "passed",
    "EXPECTEDFAIL": "passed",
    "SKIP": "skipped",
    "IGNORED": "skipped",
    "FAIL": "failed",
    "TIMEOUT": "failed",
    "UNEXPECTEDPASS": "failed",
}


class Meson(ProgramRunner):
    build_file = "meson.build"
    runner = re.compile(rf"(^|&&|[;\n])\s*(?P<runner>(\w+=\S* +)*meson +test(?!\S){NO_SHELL_OPERATORS})\Z")

    def compile_command(self, runner: str) -> str:
        folder = _FOLDER.search(runner)
        return f"meson compile -C {folder[1] if folder else '.'}"

    def further_arguments(self, invocation: Invocation) -> list[str]:
        return ["--logbase", str(invocation.work / _LOG_NAME)]

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        if result.exit_code == _REBUILD_FAILED and not self.results(invocation):
            return self.compile_failure(invocation, result)
        return super().events(invocation, result)

    def results(self, invocation: Invocation) -> list[NamedResult] | None:
        # A set-up of the tests adds its name to the logs' names. The JUnit file is written after the last test.
        finished = sorted(invocation.work.glob(f"{_LOG_NAME}*.junit.xml"))
        if len(finished) != 1:
            return None
        log = invocation.read(finished[0].name.removesuffix(".junit.xml") + ".json")
        try:
            results = [_read_result(line) for line in log.splitlines()]
        except (ValueError, LookupError, TypeError, RecursionError):
            return None
        return sorted(results, key=lambda result: result[0])


def _read_result(line: bytes) -> NamedResult:
    entry = json.loads(line)
    ending = f"{entry['result']}, exit code {entry['returncode']}"
    output = "\n".join(text for text in (entry.get("stdout"), entry.get("stderr"), ending) if text)
    outcome = _OUTCOMES_BY_RESULT.get(entry["result"], "error")
    if entry["result"] == "EXPECTEDFAIL" and -entry["returncode"] in _SIGNALS_OF_A_CRASH:
        outcome = "failed"
    return storable(str(entry["name"])), outcome, storable(output)
