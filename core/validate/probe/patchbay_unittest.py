"""This module runs inside the tested project's interpreter, and hooks the probe into unittest and Django's runner."""

import sys
import traceback
from typing import Any, Callable, Iterator, cast

import patchbay_marks
from patchbay_marks import begin
from patchbay_report import MAX_DETAIL, SHARED_BY_FILE, ReportWriter

_NAME_ATTRIBUTE = "_patchbay_id"


def install() -> None:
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
            tests = _flatten(suite)
            suite = TestSuite(test for test in tests if report.wants(_name_of(test, report), _file_of(test, report)))
        report.check_runner()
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


def _name_of(test: Any, report: ReportWriter) -> str:
    """Returns a test's id, with a number if an earlier test has the same one. The test keeps it for later calls."""
    is_test_case = hasattr(test, "_testMethodName") and type(test).__name__ != "_SubTest"
    if not is_test_case:  # This is a subtest, or stands for an error in a class's set-up.
        return cast(str, test.id())
    if _NAME_ATTRIBUTE not in vars(test):
        vars(test)[_NAME_ATTRIBUTE] = report.unique_name(test.id())
    return cast(str, vars(test)[_NAME_ATTRIBUTE])


def _file_of(test: Any, report: ReportWriter) -> str:
    module = sys.modules.get(type(test).__module__)
    return cast(str, report.path_in_work_copy(getattr(module, "__file__", "/")))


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
                report.write_test(_name_of(test, report), _file_of(test, report), outcome, detail, error[0].__name__)
            elif outcome != "failed" or not rest:  # `addSubTest(test, subtest, None)` is a subtest that passed.
                report.write_test(_name_of(test, report), _file_of(test, report), outcome)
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
        begin(_name_of(test, report))
        if test.shortDescription():
            report.write(event="title", id=_name_of(test, report), detail=test.shortDescription()[:MAX_DETAIL])
        start(test)

    def stop_test(test: Any) -> None:
        stop(test)
        report.check_runner()
        if report.stopped:
            result.stop()
        begin(SHARED_BY_FILE + _file_of(test, report))

    result.startTest, result.stopTest = start_test, stop_test
    begin(SHARED_BY_FILE)
