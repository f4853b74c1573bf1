"""This framework is any command that writes JUnit XML to the path for which `{junit}` stands: a file or a folder."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, fromstring

from core.validate.frameworks.base import Invocation
from core.validate.frameworks.probed import ProbedFramework
from core.validate.reports import FAILURE_DETAIL_KEPT, Event, Outcome
from sandbox import Result

_PLACEHOLDER = "{junit}"
_REPORT_FILE = "junit.xml"
_SUITE_TAGS = ("testsuites", "testsuite")
_OUTCOMES_BY_TAG: dict[str, Outcome] = {"error": "error", "failure": "failed", "skipped": "skipped"}
"""The first of these tags that an element holds decides its outcome."""
_STATUSES_OF_SKIPPED = ("notrun", "disabled")
"""CTest and GoogleTest give these as a case's `status`, and may write no `<skipped>`."""
_TEAR_DOWN_MESSAGES = ("failed on teardown", "test teardown failure")
"""If a failed test's tear-down fails too, pytest writes a second case, whose error starts with one of these."""


class JUnitFile(ProbedFramework):
    """Only the XML file is believed. The probe is still loaded, since it notes which lines Python's tests reach."""

    def recognises(self, command: str) -> bool:
        return _PLACEHOLDER in command

    def shell_line(self, invocation: Invocation) -> str:
        return invocation.command.replace(_PLACEHOLDER, shlex.quote(str(invocation.work / _REPORT_FILE)))

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        files = invocation.read_folder(_REPORT_FILE, ".xml").values()
        return junit_events(*files) if files else junit_events(invocation.read(_REPORT_FILE))


@dataclass
class JUnitCase:
    """A JUnitCase is one test of a JUnit file, or an error of a whole suite."""

    name: str
    place: tuple[str, ...]
    """This holds the names of the suites around the case, and then its file."""
    outcome: Outcome
    detail: str
    element: Element
    """This is the `<testcase>`, or the suite that has the error."""


def parse_junit(xml: bytes) -> Element | None:
    """Returns the root of a JUnit file, or None if it is not one."""
    try:
        root = fromstring(xml)
    except (ParseError, ValueError, LookupError):  # An unknown encoding raises the last two.
        return None
    return root if root.tag in _SUITE_TAGS else None


def junit_cases(xml: bytes) -> list[JUnitCase] | None:
    """Returns the cases of a JUnit file, or None if it is not one."""
    root = parse_junit(xml)
    try:
        return None if root is None else list(_cases_in(root, ()))
    except RecursionError:
        return None


def junit_events(*files: bytes) -> list[Event]:
    """Returns the events of some JUnit files, or nothing if none is one. If only some are, the run is unfinished."""
    cases_by_file = [junit_cases(xml) for xml in files if not _is_another_report(xml)]
    if all(cases is None for cases in cases_by_file):
        return []
    cases = [case for cases_of_file in cases_by_file for case in cases_of_file or ()]
    tests = [
        Event(event="test", id=test_id, outcome=case.outcome, detail=case.detail[-FAILURE_DETAIL_KEPT:])
        for test_id, case in zip(_unique_ids(cases), cases, strict=True)
    ]
    finish = [] if None in cases_by_file else [Event(event="finish")]
    return [Event(event="start"), *tests, *finish]


def _is_another_report(xml: bytes) -> bool:
    """Surefire's folder may also hold TestNG's own report, and Failsafe's summary."""
    return re.search(rb"<(testng-results|failsafe-summary|suite)\b", xml[:300]) is not None and b"<testsuite" not in xml


def numbered_cases(ids: Sequence[str]) -> list[str]:
    """Returns the ids, with `[#2]` after the second of two that are equal, and so on."""
    seen: Counter[str] = Counter()
    numbered = []
    for test in ids:
        seen[test] += 1
        numbered.append(test if seen[test] == 1 else f"{test}[#{seen[test]}]")
    return numbered


def _cases_in(suite: Element, outer_suites: tuple[str, ...]) -> Iterator[JUnitCase]:
    """Yields the cases of a suite and of the suites within it, and then one for an error of the suite itself."""
    suites = (*outer_suites, suite.get("name", ""))
    cases: list[JUnitCase] = []
    for child in suite:
        if child.tag in _SUITE_TAGS:
            cases.extend(_cases_in(child, suites))
        elif child.tag == "testcase":
            name = ".".join(part for part in (child.get("classname"), child.get("name")) if part)
            if _is_tear_down_error(child) and cases and cases[-1].name == name and cases[-1].outcome == "failed":
                cases[-1].outcome = "error"
            else:
                cases.append(JUnitCase(name, (*suites, child.get("file", "")), _outcome(child), _detail(child), child))
    yield from cases

    has_own_error = _outcome(suite) in ("failed", "error")
    counts_failures = any(suite.get(count, "0").strip("0") for count in ("errors", "failures"))
    a_case_fails = any(case.outcome in ("failed", "error") for case in cases)
    if has_own_error or (counts_failures and not a_case_fails):
        name = ".".join(part for part in suites if part)
        detail = _detail(suite) or "The suite counts a failure that none of its tests shows."
        yield JUnitCase(f"{name} (the suite)".strip(), suites, "error", detail, suite)


def _outcome(element: Element) -> Outcome:
    for tag, outcome in _OUTCOMES_BY_TAG.items():
        if element.find(tag) is not None:
            return outcome
    if element.get("status") in _STATUSES_OF_SKIPPED:
        return "skipped"
    return "passed"


def _detail(element: Element) -> str:
    results = [child for child in element if child.tag in _OUTCOMES_BY_TAG]
    return "\n".join(f"{result.get('message', '')}\n{result.text or ''}" for result in results)


def _is_tear_down_error(case: Element) -> bool:
    return any(error.get("message", "").startswith(_TEAR_DOWN_MESSAGES) for error in case.findall("error"))


def _unique_ids(cases: list[JUnitCase]) -> list[str]:
    """Returns an id for each case. Of the cases named `adds`, the second is `adds #2`, and so on.

    They are numbered in the order of their suites' names, since a runner may list its files as they finish.
    """
    names = {case.name for case in cases}
    ids = [case.name for case in cases]
    last_number: Counter[str] = Counter()
    for index in sorted(range(len(cases)), key=lambda index: cases[index].place):
        name = cases[index].name
        last_number[name] += 1
        if last_number[name] > 1:
            while f"{name} #{last_number[name]}" in names:
                last_number[name] += 1
            ids[index] = f"{name} #{last_number[name]}"
    return ids
