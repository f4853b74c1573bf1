"""This framework is Maven, whose plugin Surefire runs the tests."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.repo.snapshot import Snapshot
from core.validate.frameworks.base import NO_SHELL_OPERATORS, Invocation
from core.validate.frameworks.java import JavaFramework
from core.validate.reports import Event
from sandbox import Result

_MODULES_MAY_HAVE_NO_TEST = ("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
_FORK_FAILED = re.compile(
    rb"SurefireBooterForkException|without properly saying goodbye|There was (a timeout|an error) .{0,30}fork"
)
"""Before version 3, Surefire ignores such a crash along with failed tests, and says so only in its output."""
_QUIET = re.compile(r"(^|\s)(-q|--quiet|-l|--log-file)\b")


class Surefire(JavaFramework):
    runner = re.compile(rf"(^|&&|[;\n])\s*(\w+=\S* +)*(\./mvnw|mvn) {NO_SHELL_OPERATORS}\Z")
    reports = "*/*-reports/TEST-*.xml"

    def further_arguments(self, invocation: Invocation) -> list[str]:
        # Without the first, a failed test would keep the later modules from being tested.
        selection = self._selection(invocation.snapshot, invocation.command, invocation.files)
        return ["-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false", *selection]

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        return f"{command} {shlex.join(self._selection(snapshot, command, files))}".strip()

    def _selection(self, snapshot: Snapshot, command: str, files: Sequence[str] | None) -> list[str]:
        classes = [name.replace(".", "/") for name in self.chosen_classes(snapshot, files)]
        if not classes or "-Dtest=" in command:
            return []
        return [f"-Dtest={','.join(classes)}", *_MODULES_MAY_HAVE_NO_TEST]

    def has_finished(self, invocation: Invocation, result: Result, events: list[Event]) -> bool:
        if _FORK_FAILED.search(result.output):
            return False
        if result.exit_code:  # The project's own setting can outweigh the argument that ignores failed tests.
            a_test_fails = any(event.outcome in ("failed", "error") for event in events)
            return a_test_fails and b"There are test failures" in result.output
        # If the tests run in Maven's own process, `System.exit(0)` ends that too.
        configuration = invocation.snapshot.read(str(PurePosixPath(invocation.snapshot.subfolder, ".mvn/maven.config")))
        arguments = f"{invocation.command} {(configuration or b'').decode(errors='replace')}"
        return b"BUILD SUCCESS" in result.output or _QUIET.search(arguments) is not None
