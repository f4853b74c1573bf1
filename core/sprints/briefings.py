"""Each meeting's part of the pool. An agenda names the parts that it reads; each is a section of briefing.jinja."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from core.agents.output import shortened
from core.agents.written import fenced
from core.issues import Issue
from core.llm.prompts import render
from core.localize.ranking import rank_files
from core.repo.graph import imports_of
from core.repo.languages import is_code
from core.repo.paths import is_test
from core.sprints.agendas import agenda_of
from core.sprints.context import fix_context, frames_of
from core.sprints.pool import Pool
from core.sprints.records import Failure, Meeting, Review, TestPlan, TestReport, Topic, Work
from core.sprints.scope import affected, to_test
from core.sprints.static import basic_faults

MAX_CODE_BYTES = 120_000
RELATED_FILES = 4
TRACEBACKS = 3


def convene(pool: Pool, topic: Topic, tokens: int) -> Meeting:
    """Code gets about half of the `tokens` that a prompt may take."""
    parts = Parts(pool, min(MAX_CODE_BYTES, tokens * 3 // 2))
    briefing = render("sprints/briefing.jinja", reads=agenda_of(topic).reads, pool=pool, parts=parts)
    faults = parts.faults if topic == "basics" else ()
    return Meeting(topic=topic, sprint=pool.sprint, briefing=briefing.strip(), files=(*parts.shown,), faults=(*faults,))


@dataclass
class Parts:
    pool: Pool
    room: int
    """The bytes that are left for code."""
    shown: list[str] = field(default_factory=list)

    @property
    def report(self) -> TestReport | None:
        return self.pool.latest(TestReport)

    @property
    def review(self) -> Review | None:
        return self.pool.latest(Review)

    @property
    def unsettled(self) -> list[str]:
        outcomes: list[Work | TestPlan] = [*self.pool.of_this_sprint(Work), *self.pool.of_this_sprint(TestPlan)]
        return [shortened(each.unsettled, 1000) for each in outcomes if each.unsettled]

    @cached_property
    def faults(self) -> list[str]:
        return basic_faults(self.pool.base, self.pool.snapshot)[:50]

    @cached_property
    def to_test(self) -> list[str]:
        return to_test(self.pool)

    @cached_property
    def failures(self) -> list[Failure]:
        """Of the first file that fails, which rests on the least code; without tests that fail, of the start."""
        report = self.pool.all(TestReport)[-1]
        if report.failures:
            return [each for each in report.failures if each.file == report.failures[0].file][:TRACEBACKS]
        if report.problem:
            return [Failure(test="The tests", file="", detail=f"{report.problem}\n{report.output}")]
        return [Failure(test=f"Starting with: {report.start}", file="", detail=report.start_output or "(no output)")]

    def related_code(self) -> str:
        """What the team has written so far, and in an existing repository what is most like the tasks."""
        pool, origin = self.pool, self.pool.transcript.opening.origin
        about = Issue(text="\n".join(map(str, pool.planned)) or pool.requirements)
        ranked = rank_files(pool.home, origin, about, explained=0) if pool.start.files else ()
        alike = [each.path for each in ranked if not is_test(each.path)][:RELATED_FILES]
        return self._code(path for path in [*pool.start.changed(pool.snapshot), *alike] if not is_test(path))

    def changed_code(self) -> str:
        """A long file that was there before is shown by its diff."""
        pool, whole, diffs = self.pool, list[str](), list[str]()
        changed = [path for path in pool.changed if path in pool.snapshot.files and not is_test(path)]
        for path in changed:
            if path in pool.base.files and pool.snapshot.files[path].size > self.room // 4 and pool.terms.graph:
                diff = pool.base.git(
                    "diff-tree", "-p", "-U15", pool.base.tree, pool.snapshot.tree, "--", f":(literal){path}"
                )
                diffs.append(f"{path}, what has changed:\n{fenced(diff.decode(errors='replace'))}")
                self.shown.append(path)
            else:
                whole.append(path)
        imported = [
            path for paths in imports_of(pool.snapshot, whole).values() for path in paths if path not in changed
        ]
        return "\n\n".join([*diffs, self._code([*whole, *imported])]).strip()

    def code_to_test(self) -> str:
        """With the tests that there are for it, as a pattern."""
        tests = [path for path in affected(self.pool) if is_test(path)][:3]
        changed = [path for path in self.to_test if path in self.pool.changed]
        return self._code([*changed, *tests, *self.to_test])

    def delivered_code(self) -> str:
        return self._code(path for path in self.pool.start.changed(self.pool.snapshot) if not is_test(path))

    def code_for_fix(self) -> str:
        """Of the tests, only those that fail."""
        pool, snapshot, report = self.pool, self.pool.snapshot, self.pool.all(TestReport)[-1]
        frames = [frame for failure in self.failures for frame in frames_of(snapshot, failure)]
        tests = dict.fromkeys(element for path, element in frames if element and is_test(path))
        excerpts = [
            f"{test}\n{fenced(chr(10).join(snapshot.source(test.path).lines[test.start - 1 : test.end]))}"
            for test in tests
        ]
        paths = fix_context(snapshot, report.failures or self.failures, report.suspicion, self.room, pool.changed)
        # A test that starts the program as a process leads nowhere in the graph.
        return "\n\n".join([*excerpts, self._code(paths or self.to_test)])

    def _code(self, paths: Iterable[str]) -> str:
        snapshot, sections, left_out = self.pool.snapshot, list[str](), list[str]()
        wanted: Sequence[str] = [path for path in dict.fromkeys(paths) if path in snapshot.files]
        if not self.pool.terms.graph:
            wanted, self.room = [path for path in snapshot.files if is_code(path)], 10**9
        for source in snapshot.sources(wanted[:200]):
            if len(source.data) > self.room:
                left_out.append(source.path)
                continue
            self.room -= len(source.data)
            self.shown.append(source.path)
            sections.append(f"{source.path}\n{fenced(chr(10).join(source.lines))}")
        unseen = [f"There is no room for these; use /cat or /grep: {', '.join(left_out[:20])}"] * bool(left_out)
        return "\n\n".join([*sections, *unseen])
