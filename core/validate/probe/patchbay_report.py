"""This module runs inside the tested project's interpreter, and writes a JSON line for each test's result.

The first runner to start claims the report, so that runners which the tests themselves start stay out of it.
Like all of the probe, it must work on Python 3.6.
"""

import json
import os
import sys
import time
from typing import Any, Callable, Dict, Optional

import patchbay_marks

MAX_DETAIL = 6000
MIN_SECONDS_BEFORE_STOPPING = 3
"""A run goes on for this long even if a test has failed, so that a quick one reports all its tests."""
SHARED_BY_FILE = "around "
"""This and a file's path take the place of a test's id for a set-up that the file's tests share."""

# In a guarded run, the guard sets these two to its own methods.
check_runner: Optional[Callable[[], None]] = None
log_runner_change: Optional[Callable[[str], None]] = None


class ReportWriter:
    """A ReportWriter writes the events of one test run to the report file, and knows which tests were requested."""

    def __init__(self, path: str) -> None:
        self._file = open(path, "a", encoding="ascii")  # noqa: PTH123, SIM115
        self._order = patchbay_marks.read_order()
        self._pid = os.getpid()
        self._first_result_time = 0.0
        self._has_new_failure = False
        self.stopped = False
        self.files = None if self._order["files"] is None else set(self._order["files"])
        self._tests = None if self._order["tests"] is None else set(self._order["tests"])
        self._left_out = set(self._order["left_out"])
        self._times_named: Dict[str, int] = {}
        self.guarded: bool = self._order["guarded"]
        self.records_calls = bool(self._order["recorded"])
        os.environ.pop("PYTEST_PLUGINS", None)
        self.write(event="start")
        if self.guarded and check_runner is None:  # The command has put another module of this name first.
            with open(self._order["runner_changes"], "a", encoding="ascii") as log:  # noqa: PTH123
                log.write("sitecustomize\n")

    @classmethod
    def claim(cls) -> Optional["ReportWriter"]:
        """Returns a writer to the first runner that asks, and None to any later one."""
        path = os.environ.pop("PATCHBAY_REPORT", None)
        return cls(path) if path else None

    def write(self, **fields: Any) -> None:
        if os.getpid() == self._pid:  # A process that a test has forked writes nothing.
            self._file.write(json.dumps(fields) + "\n")
            self._file.flush()

    def write_test(self, name: str, file: str, outcome: str, detail: str = "", raised: str = "") -> None:
        self.write(event="test", id=name, file=file, outcome=outcome, detail=detail[-MAX_DETAIL:], raised=raised)
        if self._order["tolerated"] is None:
            return
        if not self._first_result_time:
            self._first_result_time = time.monotonic()
        if outcome in ("failed", "error") and name not in self._order["tolerated"]:
            self._has_new_failure = True
        if self._has_new_failure and time.monotonic() - self._first_result_time > MIN_SECONDS_BEFORE_STOPPING:
            self.stopped = True

    def unique_name(self, name: str) -> str:
        """Returns the id for one more test of this name: `test_add` for the first, and `test_add #2` for the second."""
        self._times_named[name] = self._times_named.get(name, 0) + 1
        if self._times_named[name] == 1:
            return name
        return self.unique_name("{} #{}".format(name, self._times_named[name]))

    def check_runner(self) -> None:
        """Notes the parts of the test runner that have been replaced, if the run is guarded."""
        if check_runner is not None:
            check_runner()

    def note_runner_change(self, name: str) -> None:
        if log_runner_change is not None:
            log_runner_change(name)

    def path_in_work_copy(self, file: object) -> str:
        """Returns a file's path in the work copy, or an empty string if it lies elsewhere."""
        path = os.path.abspath(str(file))  # noqa: PTH100
        for root in self._order["roots"]:
            if path.startswith(root + os.sep):
                return path[len(root) + 1 :]
        return ""

    def wants(self, name: str, file: str) -> bool:
        file_is_requested = self.files is None or not file or file in self.files
        test_is_requested = self._tests is None or name in self._tests
        return file_is_requested and test_is_requested and name not in self._left_out

    def finish(self) -> None:
        """Writes the last event, which names the changed modules that were imported from outside the work copy."""
        self.check_runner()
        files = [getattr(sys.modules.get(name), "__file__", None) for name in self._order["modules"]]
        strays = [file for file in files if file and not self.path_in_work_copy(file)]
        self.write(event="finish", strays=strays, stopped=self.stopped)
