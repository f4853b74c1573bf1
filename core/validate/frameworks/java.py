"""Maven and Gradle write a JUnit file for each test class. This module has what their frameworks share."""

import re
import shlex
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.frameworks import java_sources
from core.validate.frameworks.base import Framework, Invocation, compile_errors
from core.validate.frameworks.compiler_output import from_first_error, shows_compile_error
from core.validate.frameworks.junit import JUnitCase, junit_cases, numbered_cases
from core.validate.reports import FAILURE_DETAIL_KEPT, Event, readable_output
from sandbox import Result

_REPORTS_FOLDER = "java-reports"
_WHOLE_BUILD = "(the build)"
"""This is the id of an error in code on which no test depends, such as a module without tests."""
_START_MARK = "started"
_COPY_WITH_FOLDERS = 'for file; do mkdir -p "$0/${file%/*}" && cp "$file" "$0/$file"; done'
_METHOD_AND_CASE = re.compile(r"(?P<method>[\w$]+)(\([^)]*\)|\{[^}]*\})?(?P<case>\[.*)?", re.DOTALL)
"""This matches `half`, `half[0]`, `half()`, and `half(int)[1]`, which older versions write as `half{int}[1]`."""
_NAMES_FOR_THE_WHOLE_CLASS = ("", "classMethod", "initializationError", "executionError")
_FAILED_ASSERTION = re.compile(r"Assertion\w*Error|ComparisonFailure|MultipleFailuresError")
_STEERS_THE_RUNNER = re.compile(
    r"""(^|/)
    ( junit-platform\.properties | testng[^/]*\.xml
    | META-INF/services/org\.(junit|testng|apache\.maven)\.[^/]+
    )$""",
    re.VERBOSE,
)
_CLASS_OF_A_RUNNER = re.compile(r"/(org/(junit|testng|opentest4j|hamcrest|assertj)|junit/framework)/.*\.java$")
"""A new class in one of these packages would be loaded in the place of the library's own."""


class JavaFramework(Framework):
    """A JavaFramework runs a build tool, and then copies the reports that the tool has written during that run."""

    can_select_tests = True
    how_to_write_a_test = (
        "Write one public Java class whose name ends in ReproductionTest, with a package declaration and its imports."
    )
    runner: re.Pattern[str]
    """This finds the tool with its arguments, at the end of a command."""
    reports: str
    """This pattern of `find -path` matches the reports."""

    @abstractmethod
    def further_arguments(self, invocation: Invocation) -> list[str]:
        """Returns the arguments with which the tool goes on after a failed test, and runs only the chosen classes."""

    @abstractmethod
    def has_finished(self, invocation: Invocation, result: Result, events: list[Event]) -> bool:
        """Returns whether the tool came to its end, and no process of the tests ended before its time."""

    def recognises(self, command: str) -> bool:
        return self.runner.search(command.strip()) is not None

    def shell_line(self, invocation: Invocation) -> str:
        mark = shlex.quote(str(invocation.work / _START_MARK))
        folder = shlex.quote(str(invocation.work / _REPORTS_FOLDER))
        # Only a report that is newer than the mark counts, and none that was copied as a resource of the tests.
        written_now = f"-type f -path '{self.reports}' -newer {mark} ! -path '*classes/*' ! -path '*/resources/*'"
        return "\n".join(
            [
                f": > {mark}",
                f"({invocation.command.strip()} {shlex.join(self.further_arguments(invocation))}\n)",
                "status=$?",
                f"cd {shlex.quote(str(invocation.root))}",
                f"find . {written_now} -exec sh -c '{_COPY_WITH_FOLDERS}' {folder} {{}} +",
                "exit $status",
            ]
        )

    def chosen_classes(self, snapshot: Snapshot, files: Sequence[str] | None) -> list[str]:
        return [name for path in files or () for name in java_sources.classes_in(snapshot, path)]

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        class_files = java_sources.ClassFiles(invocation.snapshot)
        cases_by_report = {
            path: junit_cases(xml) for path, xml in invocation.read_folder(_REPORTS_FOLDER, ".xml").items()
        }
        events = []
        for path, cases in cases_by_report.items():
            events += _events_of_report(path, cases or [], class_files)

        output = readable_output(result, invocation.root)
        if result.exit_code and shows_compile_error(output):
            files = self._files_without_results(invocation, events)
            events += compile_errors(files or [_WHOLE_BUILD], from_first_error(output))
            is_complete = True
        else:
            is_complete = None not in cases_by_report.values() and self.has_finished(invocation, result, events)
        if not is_complete and not cases_by_report:
            return []
        asked_for = [event for event in events if _is_asked_for(event, invocation)]
        return [Event(event="start"), *asked_for, *([Event(event="finish")] if is_complete else [])]

    def _files_without_results(self, invocation: Invocation, events: list[Event]) -> list[str]:
        files = invocation.files or [path for path in invocation.snapshot.files if self.is_test_module(path)]
        with_results = {event.file for event in events}
        return [path for path in files if path not in with_results]

    def is_test_module(self, path: str) -> bool:
        return java_sources.is_named_as_test(path)

    def test_modules_using(self, snapshot: Snapshot, path: str) -> set[str]:
        return java_sources.tests_using(snapshot, path)

    def test_definitions(self, source: Source) -> dict[str, str]:
        """A method is named without the file's own class, as in ids. Overloaded methods count as one."""
        definitions: dict[str, str] = {}
        for element in source.outline.elements:
            if element.kind == "function":
                name = element.name.removeprefix(f"{PurePosixPath(source.path).stem}.")
                text = "\n".join(source.lines[element.start - 1 : element.end])
                definitions[name] = f"{definitions[name]}\n{text}" if name in definitions else text
        return definitions

    def id_pattern(self, path: str, name: str) -> re.Pattern[str]:
        return re.compile(rf"^{re.escape(path)}::{re.escape(name)}($|\[)")

    def changes_setup(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        shadows_a_runner = old is None and _CLASS_OF_A_RUNNER.search(path) is not None
        return shadows_a_runner or _STEERS_THE_RUNNER.search(path) is not None

    def describe_new_test(self, snapshot: Snapshot, near: Sequence[str]) -> str:
        neighbour = java_sources.nearest_test_file(snapshot, near)
        if neighbour is None:
            return self.how_to_write_a_test
        lines = snapshot.source(neighbour).lines
        imports = [line.strip() for line in lines if re.match(r"\s*(package |import .*(junit|testng))", line)]
        return f"{self.how_to_write_a_test} Use the same test library as {neighbour}, which has: {' '.join(imports)}"

    def path_for_new_test(self, snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
        return java_sources.path_for_class(snapshot, content, near)


def _is_asked_for(event: Event, invocation: Invocation) -> bool:
    if invocation.files is not None and event.id.partition("::")[0] not in invocation.files:
        return False
    return "::" not in event.id or invocation.asks_for(event.id)


def _events_of_report(report_path: str, cases: list[JUnitCase], class_files: java_sources.ClassFiles) -> list[Event]:
    # A class with a display name has its true name only in the name of its report.
    class_of_report = PurePosixPath(report_path).stem.removeprefix("TEST-")
    events = []
    for case in cases:
        class_name = case.element.get("classname", "")
        file = class_files.file_of(class_name, report_path)
        if file is None:
            class_name = class_of_report
            file = class_files.file_of(class_name, report_path)
        events.append(_event_of_case(case, class_name, file))
    ids = numbered_cases([event.id for event in events])
    return [event.but(id=test) if "::" in event.id else event for event, test in zip(events, ids, strict=True)]


def _event_of_case(case: JUnitCase, class_name: str, file: str | None) -> Event:
    """A class without a source file, such as a generated one, has its own name in the place of a path."""
    name = case.element.get("name", "") if case.element.tag == "testcase" else ""
    detail = case.detail[:FAILURE_DETAIL_KEPT]  # Java puts the message first, and the outermost calls last.
    if name in (*_NAMES_FOR_THE_WHOLE_CLASS, class_name):
        outcome = "error" if case.outcome == "failed" else case.outcome
        return Event(event="test", id=file or class_name, outcome=outcome, detail=detail)
    if method := _METHOD_AND_CASE.fullmatch(name):
        name = method["method"] + (method["case"] or "")
    classes = class_name.rpartition(".")[2].split("$")
    if file is None or classes[0] == PurePosixPath(file).stem:
        classes = classes[1:]
    test = f"{file or class_name.partition('$')[0]}::{'.'.join([*classes, name])}"
    return Event(event="test", id=test, file=file or "", outcome=case.outcome, detail=detail, raised=_raised(case))


def _raised(case: JUnitCase) -> str:
    """Returns the exception's class without its package. Each library's failed assertion is an `AssertionError`."""
    for child in case.element:
        if child.tag in ("failure", "error"):
            name = child.get("type", "").partition(":")[0].rpartition(".")[2]
            return "AssertionError" if _FAILED_ASSERTION.search(name) else name
    return ""
