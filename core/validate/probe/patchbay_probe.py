"""Runs inside the tested project's interpreter, and writes one JSON line for each test.

It is a pytest plugin, and `sitecustomize` hooks it into unittest. The first runner to start claims the
report, so that runners which the tests themselves start stay out of it. It must work on Python 3.6.
"""

import json
import os
import sys
import traceback
from typing import Any, Callable, Dict, List, Optional, cast

MAX_DETAIL = 6000


class Report:
    def __init__(self, path: str) -> None:
        self._file = open(path, "a", encoding="ascii")  # noqa: PTH123, SIM115
        self._changed: List[str] = json.loads(os.environ.get("PATCHBAY_MODULES", "[]"))
        self._work = os.path.realpath(os.environ["PATCHBAY_WORK"]) + os.sep
        self._pid = os.getpid()
        self.write(event="start")

    @classmethod
    def claim(cls) -> Optional["Report"]:
        path = os.environ.pop("PATCHBAY_REPORT", None)
        return cls(path) if path else None

    def write(self, **fields: Any) -> None:
        if os.getpid() == self._pid:
            self._file.write(json.dumps(fields) + "\n")
            self._file.flush()

    def test(self, name: str, outcome: str, detail: str = "") -> None:
        self.write(event="test", id=name, outcome=outcome, detail=detail[-MAX_DETAIL:])

    def finish(self) -> None:
        """Also tell which changed modules were imported from somewhere else than the work copy."""
        files = [getattr(sys.modules.get(name), "__file__", None) for name in self._changed]
        strays = [file for file in files if file and not os.path.realpath(file).startswith(self._work)]
        self.write(event="finish", strays=strays)


class PytestReporter:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._passed: Dict[str, bool] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._report.test(report.nodeid or "(collection)", "error", str(report.longrepr))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            output = "".join("\n--- {} ---\n{}".format(*section)[:1500] for section in report.sections[:2])
            outcome = "failed" if report.when == "call" else "error"
            self._report.test(report.nodeid, outcome, str(report.longrepr) + output)
        elif report.skipped and not hasattr(report, "context"):  # A skipped subtest has a context.
            self._report.test(report.nodeid, "skipped")
        elif report.when == "call":
            self._passed[report.nodeid] = report.passed
        elif report.when == "teardown" and self._passed.pop(report.nodeid, False):
            self._report.test(report.nodeid, "passed")

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus in (0, 1, 5):  # Not interrupted, and no error of pytest's own.
            self._report.finish()


def pytest_configure(config: Any) -> None:
    report = Report.claim()
    if report:
        os.environ.pop("PYTEST_PLUGINS", None)
        # One broken module or test must not hide the others.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        config.pluginmanager.register(PytestReporter(report))


def hook_unittest() -> None:
    from unittest import TextTestRunner

    run = TextTestRunner.run

    def reporting_run(runner: Any, test: Any) -> Any:
        report = Report.claim()
        if report is None:
            return run(runner, test)
        os.environ.pop("PYTEST_PLUGINS", None)
        make_result = runner._makeResult
        runner._makeResult = lambda: _listen(make_result(), report)
        runner.failfast = False
        result = run(runner, test)
        if not result.shouldStop:
            report.finish()
        return result

    cast(Any, TextTestRunner).run = reporting_run


def _listen(result: Any, report: Report) -> Any:
    def listener(original: Callable[..., Any], outcome: str) -> Callable[..., Any]:
        def add(test: Any, *rest: Any) -> Any:
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            if error or original.__name__ != "addSubTest":
                report.test(test.id(), outcome, "".join(traceback.format_exception(*error)) if error else "")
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
    return result
