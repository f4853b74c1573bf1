"""This framework is one program of doctest, Catch2 or GoogleTest, whose command asks for a report in XML.

doctest and Catch2 are read in their own formats, because doctest's JUnit file shows a case that calls `FAIL` as passed.
"""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError, fromstring

from core.validate.frameworks.base import Invocation
from core.validate.frameworks.junit import junit_cases
from core.validate.frameworks.programs import NamedResult, ProgramRunner
from core.validate.reports import Outcome

_REPORT_FILE = "cases.xml"
_OUTPUT_OPTIONS = {
    "--reporters=xml": "--out=",  # doctest
    "--reporter xml": "--out=",  # Catch2
    "--gtest_output=xml": "--gtest_output=xml:",
}


class CaseProgram(ProgramRunner):
    build_file = "CMakeLists.txt"
    runner = re.compile(
        rf"""\b(cmake\ --build|meson\ compile)\b [^;&|\n]* &&\ +
        (?P<runner> ([\w./-]+ | "\$\(find\ [^)]*\)") \ ({"|".join(map(re.escape, _OUTPUT_OPTIONS))}) )\Z""",
        re.VERBOSE,
    )
    """This finds the end of `cmake --build build && build/tests --reporters=xml`."""

    def compile_command(self, runner: str) -> str:
        return "true"  # The command is only recognised if it compiles first.

    def further_arguments(self, invocation: Invocation) -> list[str]:
        option = next(output for asked, output in _OUTPUT_OPTIONS.items() if invocation.command.strip().endswith(asked))
        return [f"{option}{invocation.work / _REPORT_FILE}"]

    def results(self, invocation: Invocation) -> list[NamedResult] | None:
        return read_cases(invocation.read(_REPORT_FILE))

    def file_of(self, invocation: Invocation) -> str:
        build_file = "meson.build" if "meson compile" in invocation.command else self.build_file
        return str(PurePosixPath(invocation.snapshot.subfolder, build_file))


def read_cases(xml: bytes) -> list[NamedResult] | None:
    """Returns the result of each case, or None if the report is incomplete or does not show all its failures."""
    if (cases := junit_cases(xml)) is not None:
        return [(case.name, case.outcome, case.detail) for case in cases]
    try:
        root = fromstring(xml)
    except (ParseError, ValueError, LookupError):  # An unknown encoding raises the last two.
        return None
    is_doctest = root.tag == "doctest"
    totals = root.find("OverallResultsTestCases" if is_doctest else "OverallResults")
    # Both libraries close their report after a crash, although the later cases have not run.
    has_crashed = (
        root.find(".//Exception[@crash='true']") is not None or root.find(".//FatalErrorCondition") is not None
    )
    if totals is None or has_crashed:
        return None
    outcome_of = _doctest_outcome if is_doctest else _catch_outcome
    results = [(case.get("name", ""), outcome_of(case), _detail(case)) for case in root.iter("TestCase")]
    failed = sum(outcome == "failed" for _, outcome, _ in results)
    stated = totals.get("failures", "")
    if is_doctest and not (stated.isdecimal() and len(stated) < 10 and int(stated) <= failed):
        return None
    return results


def _doctest_outcome(case: Element) -> Outcome:
    """Older versions write no `test_case_success`. There, a case that is allowed to fail counts as failed."""
    if case.get("skipped") == "true":
        return "skipped"
    result = case.find("OverallResultsAsserts")
    if result is None:
        return "error"
    if success := result.get("test_case_success"):
        return "passed" if success == "true" else "failed"
    return "passed" if result.get("failures") == "0" and case.find(".//Exception") is None else "failed"


def _catch_outcome(case: Element) -> Outcome:
    result = case.find("OverallResult")
    if result is None:
        return "error"
    if result.get("success") != "true":
        return "failed"
    return "passed" if result.get("skips", "0") == "0" else "skipped"


def _detail(case: Element) -> str:
    return "\n".join(text.strip() for text in case.itertext() if text.strip())
