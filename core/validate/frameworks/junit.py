"""This framework is any command that writes JUnit XML to the path for which `{junit}` stands."""

import shlex
from collections import Counter
from collections.abc import Iterator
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
        return junit_events(invocation.read(_REPORT_FILE))


@dataclass
class _Case:
    """A _Case is one test of a JUnit file, or an error of a whole suite."""

    name: str
    place: tuple[str, ...]
    """This holds the names of the suites around the case, and then its file."""
    outcome: Outcome
    detail: str


def junit_events(xml: bytes) -> list[Event]:
    """Returns the events of a JUnit file, or nothing if it is not one."""
    try:
        root = fromstring(xml)
        if root.tag not in _SUITE_TAGS:
            return []
        cases = list(_cases_in(root, ()))
    except (ParseError, ValueError, LookupError, RecursionError):  # An unknown encoding raises the middle two.
        return []
    tests = [
        Event(event="test", id=test_id, outcome=case.outcome, detail=case.detail[-FAILURE_DETAIL_KEPT:])
        for test_id, case in zip(_unique_ids(cases), cases, strict=True)
    ]
    return [Event(event="start"), *tests, Event(event="finish")]


def _cases_in(suite: Element, outer_suites: tuple[str, ...]) -> Iterator[_Case]:
    """Yields the cases of a suite and of the suites within it, and then one for an error of the suite itself."""
    suites = (*outer_suites, suite.get("name", ""))
    cases: list[_Case] = []
    for child in suite:
        if child.tag in _SUITE_TAGS:
            cases.extend(_cases_in(child, suites))
        elif child.tag == "testcase":
            name = ".".join(part for part in (child.get("classname"), child.get("name")) if part)
            if _is_tear_down_error(child) and cases and cases[-1].name == name and cases[-1].outcome == "failed":
                cases[-1].outcome = "error"
            else:
                cases.append(_Case(name, (*suites, child.get("file", "")), _outcome(child), _detail(child)))
    yield from cases

    has_own_error = _outcome(suite) in ("failed", "error")
    counts_failures = any(suite.get(count, "0").strip("0") for count in ("errors", "failures"))
    a_case_fails = any(case.outcome in ("failed", "error") for case in cases)
    if has_own_error or (counts_failures and not a_case_fails):
        name = ".".join(part for part in suites if part)
        detail = _detail(suite) or "The suite counts a failure that none of its tests shows."
        yield _Case(f"{name} (the suite)".strip(), suites, "error", detail)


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


def _unique_ids(cases: list[_Case]) -> list[str]:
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
