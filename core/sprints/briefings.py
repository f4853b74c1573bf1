"""A briefing is what a meeting is told about the project. The agenda names its sections in briefing.jinja."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from core.agents.output import shortened
from core.agents.text_form import fenced
from core.issues.issue import Issue
from core.llm.prompts import render
from core.localize.ranking import rank_files
from core.repo.graph import imports_of
from core.repo.languages import is_code
from core.repo.paths import is_test
from core.sprints.agendas import agenda_of
from core.sprints.fix_context import fix_context, frames_of
from core.sprints.history import ProjectHistory
from core.sprints.records import CodeChanges, FailedTest, Meeting, SprintReview, TestPlan, TestReport, Topic
from core.sprints.scope import affected_files, files_to_test
from core.sprints.static import basic_faults

MAX_CODE_BYTES = 120_000
MAX_CODE_FILES = 200
MAX_RELATED_FILES = 4
MAX_EXAMPLE_TESTS = 3
MAX_STATIC_FAULTS = 50
MAX_TRACEBACKS = 3
_BYTES_PER_TOKEN = 3
_NO_LIMIT = 10**9


def open_meeting(history: ProjectHistory, topic: Topic, max_prompt_tokens: int) -> Meeting:
    """Returns the record that opens a meeting, with its briefing. Code may fill about half of a prompt."""
    code_bytes = min(MAX_CODE_BYTES, max_prompt_tokens * _BYTES_PER_TOKEN // 2)
    content = BriefingContent(history, code_bytes)
    briefing = render("sprints/briefing.jinja", sections=agenda_of(topic).sections, history=history, content=content)
    return Meeting(
        topic=topic,
        sprint=history.sprint,
        briefing=briefing.strip(),
        files=tuple(content.shown_files),
        faults=tuple(content.static_faults) if topic == "basics" else (),
    )


@dataclass
class BriefingContent:
    """This computes the sections that the template asks for. Those that show code share one budget of bytes."""

    history: ProjectHistory
    code_bytes_left: int
    shown_files: list[str] = field(default_factory=list)

    @property
    def last_test_report(self) -> TestReport | None:
        return self.history.latest(TestReport)

    @property
    def last_review(self) -> SprintReview | None:
        return self.history.latest(SprintReview)

    @property
    def unsettled_objections(self) -> list[str]:
        """Returns the last objection of each of this sprint's meetings that ended without agreement."""
        history = self.history
        outcomes: list[CodeChanges | TestPlan] = [
            *history.of_this_sprint(CodeChanges),
            *history.of_this_sprint(TestPlan),
        ]
        return [shortened(outcome.unsettled, 1000) for outcome in outcomes if outcome.unsettled]

    @cached_property
    def static_faults(self) -> list[str]:
        return basic_faults(self.history.base, self.history.snapshot)[:MAX_STATIC_FAULTS]

    @cached_property
    def files_to_test(self) -> list[str]:
        return files_to_test(self.history)

    @cached_property
    def failures_to_fix(self) -> list[FailedTest]:
        """Returns the failures of the first test file that fails, which is the one that depends on the least code.

        If no test fails, it returns why the tests could not run, or else the failure of the start command.
        """
        report = self.history.all(TestReport)[-1]
        if report.failures:
            first_file = report.failures[0].file
            return [failure for failure in report.failures if failure.file == first_file][:MAX_TRACEBACKS]
        if report.problem:
            return [FailedTest(test="The tests", file="", detail=f"{report.problem}\n{report.output}")]
        return [FailedTest(test=f"Starting with: {report.start}", file="", detail=report.start_output or "(no output)")]

    def related_code(self) -> str:
        """Shows what the team has written so far, and the repository's files that are most like the tasks."""
        return self._show_files([*self._sources_written(), *self._sources_like_the_tasks()])

    def delivered_code(self) -> str:
        return self._show_files(self._sources_written())

    def _sources_written(self) -> list[str]:
        """Returns the files, other than tests, that the team has changed since the project began."""
        return [path for path in self.history.start.changed(self.history.snapshot) if not is_test(path)]

    def _sources_like_the_tasks(self) -> list[str]:
        history = self.history
        if not history.start.files:
            return []
        query = "\n".join(str(task) for task in history.planned) or history.requirements
        ranked = rank_files(history.home, history.transcript.opening.origin, Issue(text=query), explained=0)
        return [file.path for file in ranked if not is_test(file.path)][:MAX_RELATED_FILES]

    def changed_code(self) -> str:
        """Shows the sprint's changed files and what they import. A long file that existed before appears as a diff."""
        history = self.history
        changed = [path for path in history.changed if path in history.snapshot.files and not is_test(path)]
        diffs = []
        shown_whole = []
        for path in changed:
            is_long = history.snapshot.files[path].size > self.code_bytes_left // 4
            if history.terms.graph and is_long and path in history.base.files:
                diffs.append(self._show_diff(path))
            else:
                shown_whole.append(path)
        imports = imports_of(history.snapshot, shown_whole)
        imported = [path for paths in imports.values() for path in paths if path not in changed]
        return "\n\n".join([*diffs, self._show_files([*shown_whole, *imported])]).strip()

    def code_to_test(self) -> str:
        """Shows the files to test, the changed ones first, and a few of their existing tests as a pattern."""
        changed = [path for path in self.files_to_test if path in self.history.changed]
        example_tests = [path for path in affected_files(self.history) if is_test(path)][:MAX_EXAMPLE_TESTS]
        return self._show_files([*changed, *example_tests, *self.files_to_test])

    def code_for_fix(self) -> str:
        """Shows the failing test functions, and the source files that most likely hold the fault."""
        history = self.history
        report = history.all(TestReport)[-1]
        failures = report.failures or self.failures_to_fix
        suspects = fix_context(history.snapshot, failures, report.suspicion, self.code_bytes_left, history.changed)
        # A test that starts the program as a process imports none of it, so the graph may give no suspect.
        return "\n\n".join([*self._show_failing_tests(), self._show_files(suspects or self.files_to_test)])

    def _show_failing_tests(self) -> list[str]:
        """Returns a block for each definition in a test file that the tracebacks pass through."""
        snapshot = self.history.snapshot
        frames = [frame for failure in self.failures_to_fix for frame in frames_of(snapshot, failure)]
        tests = dict.fromkeys(definition for path, definition in frames if definition and is_test(path))
        blocks = []
        for test in tests:
            code = "\n".join(snapshot.source(test.path).lines[test.start - 1 : test.end])
            blocks.append(f"{test}\n{fenced(code)}")
        return blocks

    def _show_diff(self, path: str) -> str:
        base = self.history.base
        diff = base.git("diff-tree", "-p", "-U15", base.tree, self.history.snapshot.tree, "--", f":(literal){path}")
        self.shown_files.append(path)
        return f"{path}, what has changed:\n{fenced(diff.decode(errors='replace'))}"

    def _show_files(self, paths: Iterable[str]) -> str:
        """Shows each of these files that fits in the budget, and names the others.

        A project that runs without the dependency graph is shown all of its code instead.
        """
        snapshot = self.history.snapshot
        if self.history.terms.graph:
            wanted = [path for path in dict.fromkeys(paths) if path in snapshot.files]
        else:
            wanted = [path for path in snapshot.files if is_code(path)]
            self.code_bytes_left = _NO_LIMIT
        blocks = []
        left_out = []
        for source in snapshot.sources(wanted[:MAX_CODE_FILES]):
            if len(source.data) > self.code_bytes_left:
                left_out.append(source.path)
                continue
            self.code_bytes_left -= len(source.data)
            self.shown_files.append(source.path)
            code = "\n".join(source.lines)
            blocks.append(f"{source.path}\n{fenced(code)}")
        if left_out:
            blocks.append(f"There is no room for these; use /cat or /grep: {', '.join(left_out[:20])}")
        return "\n\n".join(blocks)
