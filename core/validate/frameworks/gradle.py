"""This framework is Gradle. The script `probe/patchbay_tests.gradle` sets up its test tasks."""

import re
import shlex
from collections.abc import Sequence

from core.repo.snapshot import Snapshot
from core.validate.frameworks.base import NO_SHELL_OPERATORS, Invocation
from core.validate.frameworks.java import JavaFramework
from core.validate.reports import Event
from sandbox import Result

_LOG_FILE = "gradle-tasks"
"""The script notes here when each test task starts and ends."""


class Gradle(JavaFramework):
    runner = re.compile(rf"(^|&&|[;\n])\s*(\w+=\S* +)*(\./gradlew|gradle) {NO_SHELL_OPERATORS}\Z")
    reports = "*/test-results/*TEST-*.xml"

    def further_arguments(self, invocation: Invocation) -> list[str]:
        return ["--init-script", str(invocation.probe / "patchbay_tests.gradle"), "--continue", "--no-daemon"]

    def variables(self, invocation: Invocation) -> dict[str, str]:
        return {
            "PATCHBAY_CLASSES": ",".join(self.chosen_classes(invocation.snapshot, invocation.files)),
            "PATCHBAY_TASK_LOG": str(invocation.work / _LOG_FILE),
        }

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        if not command.endswith("test"):  # Only a test task takes `--tests`.
            return command
        return " ".join([command, *(f"--tests {shlex.quote(name)}" for name in self.chosen_classes(snapshot, files))])

    def has_finished(self, invocation: Invocation, result: Result, events: list[Event]) -> bool:
        steps = invocation.read(_LOG_FILE).split()
        return result.exit_code == 0 and steps.count(b"start") == steps.count(b"end")
