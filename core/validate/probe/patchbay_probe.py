"""Runs inside the tested project's interpreter: picks the ordered tests, and writes one JSON line for each.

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
PATIENCE = 3
"""For so many seconds a run goes on although a test has failed, so that quick tests all have their say."""
AROUND = "around "
"""Before a file's path, in place of a test's id: what its tests share, such as the set-up of a class."""


class Report:
    def __init__(self, path: str) -> None:
        self._file = open(path, "a", encoding="ascii")  # noqa: PTH123, SIM115
        self._order = patchbay_marks.read_order()
        self._pid = os.getpid()
        self._first_result, self._failed, self.stopped = 0.0, False, False
        self.files = None if self._order["files"] is None else set(self._order["files"])
        self._tests = None if self._order["tests"] is None else set(self._order["tests"])
        os.environ.pop("PYTEST_PLUGINS", None)
        self.write(event="start")

    @classmethod
    def claim(cls) -> Optional["Report"]:
        path = os.environ.pop("PATCHBAY_REPORT", None)
        return cls(path) if path else None

    def write(self, **fields: Any) -> None:
        if os.getpid() == self._pid:
            self._file.write(json.dumps(fields) + "\n")
            self._file.flush()

    def test(self, name: str, file: str, outcome: str, detail: str = "", raised: str = "") -> None:
        self.write(event="test", id=name, file=file, outcome=outcome, detail=detail[-MAX_DETAIL:], raised=raised)
        if self._order["tolerated"] is not None:
            self._first_result = self._first_result or time.monotonic()
            self._failed |= outcome in ("failed", "error") and name not in self._order["tolerated"]
            self.stopped |= self._failed and time.monotonic() - self._first_result > PATIENCE

    def inside(self, file: object) -> str:
        """A file's path in the work copy; empty if it lies elsewhere."""
        path = os.path.abspath(str(file))  # noqa: PTH100
        return next((path[len(root) + 1 :] for root in self._order["roots"] if path.startswith(root + os.sep)), "")

    def wants(self, name: str, file: str) -> bool:
        return (self.files is None or not file or file in self.files) and (self._tests is None or name in self._tests)

    def finish(self) -> None:
        """Also tell which changed modules were imported from somewhere else than the work copy."""
        files = [getattr(sys.modules.get(name), "__file__", None) for name in self._order["modules"]]
        strays = [file for file in files if file and not self.inside(file)]
        self.write(event="finish", strays=strays, stopped=self.stopped)


class PytestReporter:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._passed: Dict[str, bool] = {}
        self._files: Dict[str, str] = {}
        self._raised: Dict[str, str] = {}
        self._session: Any = None

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._report.test(report.nodeid or "(collection)", "", "error", str(report.longrepr))

    def pytest_collection_modifyitems(self, items: Any) -> None:
        self._files = {item.nodeid: self._report.inside(getattr(item, "path", None) or item.fspath) for item in items}
        items[:] = [item for item in items if self._report.wants(item.nodeid, self._files[item.nodeid])]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        begin(nodeid)

    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> None:
        """A fixture that tests share runs for one of them, but matters to all."""
        if fixturedef.scope != "function":
            file = self._report.inside(getattr(request.node, "path", None) or request.node.fspath)
            begin(AROUND + file if fixturedef.scope in ("class", "module") else "")

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        begin(item.nodeid)
        if call.excinfo:
            self._raised[item.nodeid] = call.excinfo.typename

    def pytest_runtest_logreport(self, report: Any) -> None:
        name, file = report.nodeid, self._files.get(report.nodeid, "")
        if report.failed:
            output = "".join("\n--- {} ---\n{}".format(*section)[:1500] for section in report.sections[:2])
            outcome = "failed" if report.when == "call" else "error"
            self._report.test(name, file, outcome, str(report.longrepr) + output, self._raised.get(name, ""))
        elif report.skipped and not hasattr(report, "context"):  # A skipped subtest has a context.
            self._report.test(name, file, "skipped")
        elif report.when == "call":
            self._passed[name] = report.passed
        elif report.when == "teardown" and self._passed.pop(name, False):
            self._report.test(name, file, "passed")
        if self._report.stopped:
            self._session.shouldfail = "A test that passed before has failed."

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus in (0, 1, 5):  # Not interrupted, and no error of pytest's own.
            self._report.finish()


def pytest_configure(config: Any) -> None:
    report = Report.claim()
    if report is None:
        return
    # One broken module or test must not hide the others.
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    config.pluginmanager.register(PytestReporter(report))
    if getattr(config.option, "dist", "no") != "no":
        patchbay_marks.cannot_tell()
    if report.files is not None:
        config.pluginmanager.register(_collector(report))


def _collector(report: Report) -> object:
    """Spares importing the test files that are not wanted. The hook's argument was renamed in pytest 7."""
    from _pytest.hookspec import pytest_ignore_collect

    def unwanted(path: object) -> Optional[bool]:
        file = report.inside(path)
        return (file.endswith(".py") and not file.endswith("__init__.py") and file not in (report.files or ())) or None

    hook = (
        (lambda _, collection_path: unwanted(collection_path))
        if "collection_path" in pytest_ignore_collect.__code__.co_varnames
        else (lambda _, path: unwanted(path))
    )
    return type("Collector", (), {"pytest_ignore_collect": hook})()


def hook_unittest() -> None:
    from unittest import TestSuite, TextTestRunner

    run = TextTestRunner.run

    def reporting_run(runner: Any, suite: Any) -> Any:
        report = Report.claim()
        if report is None:
            return run(runner, suite)
        if hasattr(suite, "subsuites"):  # Django's, for several processes.
            patchbay_marks.cannot_tell()
        elif type(suite) is TestSuite:
            suite = TestSuite(test for test in _flat(suite) if report.wants(test.id(), _file_of(test, report)))
        make_result = runner._makeResult
        runner._makeResult = lambda: _listen(make_result(), report)
        runner.failfast = False
        result = run(runner, suite)
        if report.stopped or not result.shouldStop:
            report.finish()
        return result

    cast(Any, TextTestRunner).run = reporting_run


def _flat(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from _flat(test) if hasattr(test, "__iter__") and hasattr(test, "addTest") else [test]


def _file_of(test: Any, report: Report) -> str:
    return report.inside(getattr(sys.modules.get(type(test).__module__), "__file__", "/"))


def _listen(result: Any, report: Report) -> Any:
    def listener(original: Callable[..., Any], outcome: str) -> Callable[..., Any]:
        def add(test: Any, *rest: Any) -> Any:
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            if error:
                frames = error[2]
                while frames and not report.inside(frames.tb_frame.f_code.co_filename):  # The runner's own.
                    frames = frames.tb_next
                detail = "".join(traceback.format_exception(error[0], error[1], frames or error[2]))
                report.test(test.id(), _file_of(test, report), outcome, detail, error[0].__name__)
            elif outcome != "failed" or not rest:  # Not a subtest that passed.
                report.test(test.id(), _file_of(test, report), outcome)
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


def _attribute_marks(result: Any, report: Report) -> None:
    """What runs between two tests tears down one class and sets up the next, and so matters to the files of both."""
    start, stop, marks = result.startTest, result.stopTest, patchbay_marks.marks

    def start_test(test: Any) -> None:
        between = list(marks or ())
        begin(AROUND + _file_of(test, report))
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
        begin(AROUND + _file_of(test, report))

    result.startTest, result.stopTest = start_test, stop_test
    begin(AROUND)
