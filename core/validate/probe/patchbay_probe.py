"""This module runs inside the tested project's interpreter. It selects tests, and writes a JSON line for each.

It is a pytest plugin, and `sitecustomize` hooks it into unittest. The first runner to start claims the
report, so that runners which the tests themselves start stay out of it. It must work on Python 3.6.

PYTEST_DONT_REWRITE, or pytest warns that it was imported early, which many projects take as an error.
"""

import json
import os
import sys
import time
import traceback
from typing import Any, Callable, Dict, Iterator, Optional, cast

import patchbay_marks
from patchbay_marks import begin

MAX_DETAIL = 6000
MIN_SECONDS_BEFORE_STOPPING = 3
"""A run goes on for this long even if a test has failed, so that a quick one reports all its tests."""
SHARED_BY_FILE = "around "
"""This and a file's path take the place of a test's id for a set-up that the file's tests share."""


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
        os.environ.pop("PYTEST_PLUGINS", None)
        self.write(event="start")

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
        files = [getattr(sys.modules.get(name), "__file__", None) for name in self._order["modules"]]
        strays = [file for file in files if file and not self.path_in_work_copy(file)]
        self.write(event="finish", strays=strays, stopped=self.stopped)


class PytestReporter:
    """This pytest plugin selects the requested tests, and reports their results."""

    def __init__(self, report: ReportWriter) -> None:
        self._report = report
        self._passed: Dict[str, bool] = {}
        self._files: Dict[str, str] = {}
        self._raised: Dict[str, str] = {}
        self._session: Any = None

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._report.write_test(report.nodeid or "(collection)", "", "error", str(report.longrepr))

    def pytest_collection_modifyitems(self, items: Any) -> None:
        self._files = {
            item.nodeid: self._report.path_in_work_copy(getattr(item, "path", None) or item.fspath) for item in items
        }
        items[:] = [item for item in items if self._report.wants(item.nodeid, self._files[item.nodeid])]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        begin(nodeid)

    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> None:
        """Attributes a shared fixture to its file, or to no test, since it runs for one test but matters to all."""
        if fixturedef.scope != "function":
            file = self._report.path_in_work_copy(getattr(request.node, "path", None) or request.node.fspath)
            begin(SHARED_BY_FILE + file if fixturedef.scope in ("class", "module") else "")

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        begin(item.nodeid)
        if call.excinfo:
            self._raised[item.nodeid] = call.excinfo.typename

    def pytest_runtest_logreport(self, report: Any) -> None:
        name, file = report.nodeid, self._files.get(report.nodeid, "")
        if report.failed:
            output = "".join("\n--- {} ---\n{}".format(*section)[:1500] for section in report.sections[:2])
            outcome = "failed" if report.when == "call" else "error"
            self._report.write_test(name, file, outcome, str(report.longrepr) + output, self._raised.get(name, ""))
        elif report.skipped and not hasattr(report, "context"):  # A skipped subtest has a context.
            self._report.write_test(name, file, "skipped")
        elif report.when == "call":
            self._passed[name] = report.passed
        elif report.when == "teardown" and self._passed.pop(name, False):
            self._report.write_test(name, file, "passed")
        if self._report.stopped:
            self._session.shouldfail = "A test that passed before has failed."

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus in (0, 1, 5):  # Not interrupted, and no error of pytest's own.
            self._report.finish()


def pytest_configure(config: Any) -> None:
    report = ReportWriter.claim()
    if report is None:
        return
    # One broken module or test must not hide the others.
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    config.pluginmanager.register(PytestReporter(report))
    if getattr(config.option, "dist", "no") != "no":
        patchbay_marks.give_up_attribution()
    if report.files is not None:
        config.pluginmanager.register(_collector(report))


def _collector(report: ReportWriter) -> object:
    """Returns a plugin that keeps pytest from importing the test files that were not requested."""
    from _pytest.hookspec import pytest_ignore_collect

    def should_ignore(path: object) -> Optional[bool]:
        file = report.path_in_work_copy(path)
        is_module = file.endswith(".py") and not file.endswith("__init__.py")
        if is_module and file not in (report.files or ()):
            return True
        return None  # False would overrule the project's own reasons to ignore the path.

    class Collector:
        def pytest_ignore_collect(self, collection_path: object) -> Optional[bool]:
            return should_ignore(collection_path)

    class CollectorBeforePytest7:
        def pytest_ignore_collect(self, path: object) -> Optional[bool]:
            return should_ignore(path)

    if "collection_path" in pytest_ignore_collect.__code__.co_varnames:
        return Collector()
    return CollectorBeforePytest7()


def hook_unittest() -> None:
    """Makes unittest's runner select the requested tests, and report their results."""
    from unittest import TestSuite, TextTestRunner

    run = TextTestRunner.run

    def reporting_run(runner: Any, suite: Any) -> Any:
        report = ReportWriter.claim()
        if report is None:
            return run(runner, suite)
        if hasattr(suite, "subsuites"):  # This is Django's suite for several processes.
            patchbay_marks.give_up_attribution()
        elif type(suite) is TestSuite:
            suite = TestSuite(test for test in _flatten(suite) if report.wants(test.id(), _file_of(test, report)))
        make_result = runner._makeResult
        runner._makeResult = lambda: _report_outcomes(make_result(), report)
        runner.failfast = False
        result = run(runner, suite)
        if report.stopped or not result.shouldStop:
            report.finish()
        return result

    cast(Any, TextTestRunner).run = reporting_run


def _flatten(suite: Any) -> Iterator[Any]:
    for test in suite:
        is_suite = hasattr(test, "__iter__") and hasattr(test, "addTest")
        if is_suite:
            yield from _flatten(test)
        else:
            yield test


def _file_of(test: Any, report: ReportWriter) -> str:
    return report.path_in_work_copy(getattr(sys.modules.get(type(test).__module__), "__file__", "/"))


def _report_outcomes(result: Any, report: ReportWriter) -> Any:
    """Wraps the methods of unittest's result object, so that each outcome is also written to the report."""

    def listener(original: Callable[..., Any], outcome: str) -> Callable[..., Any]:
        def add(test: Any, *rest: Any) -> Any:
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            if error:
                frames = error[2]
                # The first frames are the runner's own, and are left out.
                while frames and not report.path_in_work_copy(frames.tb_frame.f_code.co_filename):
                    frames = frames.tb_next
                detail = "".join(traceback.format_exception(error[0], error[1], frames or error[2]))
                report.write_test(test.id(), _file_of(test, report), outcome, detail, error[0].__name__)
            elif outcome != "failed" or not rest:  # `addSubTest(test, subtest, None)` is a subtest that passed.
                report.write_test(test.id(), _file_of(test, report), outcome)
            return original(test, *rest)

        return add

    outcomes = {
        "addSuccess": "passed",
        "addFailure": "failed",
        "addError": "error",
        "addSubTest": "failed",
        "addSkip": "skipped",
        "addExpectedFailure": "skipped",
        "addUnexpectedSuccess": "failed",
    }
    for method, outcome in outcomes.items():
        setattr(result, method, listener(getattr(result, method), outcome))
    _attribute_marks(result, report)
    return result


def _attribute_marks(result: Any, report: ReportWriter) -> None:
    """Attributes marks to the running test, and those reached between two tests to the files of both.

    The code between two tests tears down one class and sets up the next.
    """
    start = result.startTest
    stop = result.stopTest
    marks = patchbay_marks.marks

    def start_test(test: Any) -> None:
        between = list(marks or ())
        begin(SHARED_BY_FILE + _file_of(test, report))
        for mark in between:
            cast(Any, marks)[mark]
        begin(test.id())
        if test.shortDescription():
            report.write(event="title", id=test.id(), detail=test.shortDescription()[:MAX_DETAIL])
        start(test)

    def stop_test(test: Any) -> None:
        stop(test)
        if report.stopped:
            result.stop()
        begin(SHARED_BY_FILE + _file_of(test, report))

    result.startTest, result.stopTest = start_test, stop_test
    begin(SHARED_BY_FILE)
