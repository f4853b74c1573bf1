"""This framework is CMake's CTest. Its results come from the JUnit file that it writes after the last test."""

import re
from xml.etree.ElementTree import Element

from core.validate.frameworks.base import NO_SHELL_OPERATORS, Invocation
from core.validate.frameworks.junit import parse_junit
from core.validate.frameworks.programs import NamedResult, ProgramRunner
from core.validate.reports import Outcome

_REPORT_FILE = "ctest.xml"
_MAX_TESTS_NAMED = 20
"""CTest's regular expressions have a limit on their size, so with more tests than this, all run."""
_FOLDER = re.compile(r"""--test-dir[ =]+("[^"]*"|'[^']*'|\S+)""")
_PLAIN_NAME = re.compile(r"[\w ./:-]{1,200}")
_OUTPUT_BYTES = "1000000"
"""CTest keeps the start of a test's output, and the failure is usually at its end."""


class CTest(ProgramRunner):
    build_file = "CMakeLists.txt"
    runner = re.compile(rf"(^|&&|[;\n])\s*(?P<runner>(\w+=\S* +)*ctest(?!\S){NO_SHELL_OPERATORS})\Z")
    can_select_tests = True

    def compile_command(self, runner: str) -> str:
        folder = _FOLDER.search(runner)
        return f"cmake --build {folder[1] if folder else '.'}"

    def further_arguments(self, invocation: Invocation) -> list[str]:
        arguments = ["--output-junit", str(invocation.work / _REPORT_FILE), "--test-output-size-failed", _OUTPUT_BYTES]
        names = [test.partition("::")[2] for test in invocation.tests or ()]
        if 0 < len(names) <= _MAX_TESTS_NAMED and all(_PLAIN_NAME.fullmatch(name) for name in names):
            arguments += ["--tests-regex", f"^({'|'.join(names)})$"]
        return arguments

    def results(self, invocation: Invocation) -> list[NamedResult] | None:
        suite = parse_junit(invocation.read(_REPORT_FILE))
        if suite is None:
            return None
        return [(case.get("name", ""), _outcome(case), _detail(case)) for case in suite.findall("testcase")]


def _outcome(case: Element) -> Outcome:
    """CTest writes `<skipped>` also for a test whose program is missing, or whose fixture has failed."""
    status = case.get("status")
    if status == "run":
        return "passed"
    if status == "fail":
        return "failed"
    asked_to_be_skipped = any(skip.get("message", "").startswith("SKIP_") for skip in case.findall("skipped"))
    return "skipped" if status == "disabled" or asked_to_be_skipped else "error"


def _detail(case: Element) -> str:
    messages = [child.get("message", "") for child in case if child.tag in ("failure", "skipped")]
    return "\n".join([case.findtext("system-out", ""), *messages]).strip()
