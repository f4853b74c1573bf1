"""What a run's dependency graph can be drawn around, and which files the drawing then holds."""

from dataclasses import dataclass
from functools import cached_property

import networkx

from core.localize.context import traceback_context
from core.repo.diffs import read_diff
from core.repo.graph import dependency_graph
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.runs.run import Run
from core.runs.stages import Stage


@dataclass(frozen=True)
class Centre:
    paths: list[str]
    before: Snapshot
    after: Snapshot
    """Another than `before` only for a patch."""

    @cached_property
    def graph(self) -> "networkx.DiGraph[str]":
        """With the imports that a patch adds, and also those that it removes."""
        graph = dependency_graph(self.before)
        return graph if self.after == self.before else networkx.compose(graph, dependency_graph(self.after))

    @property
    def first(self) -> str | None:
        """Of its files that are code."""
        return next((path for path in self.paths if path in self.graph), None)

    def shown(self, *, with_tests: bool) -> "networkx.DiGraph[str]":
        return self.graph.subgraph(path for path in self.graph if with_tests or path in self.paths or not is_test(path))


def named_centres(run: Run) -> dict[str, Centre]:
    snapshot = run.snapshot
    found = {"The chosen files": Centre([*run.files.chosen], snapshot, snapshot)} if run.revision(Stage.FILES) else {}
    framed = [each.path for each, why in traceback_context(snapshot, run.case.issue.text) if "traceback" in why]
    found["The issue's traceback"] = Centre([*dict.fromkeys(framed)], snapshot, snapshot)
    for group in run.votes.kept if run.revision(Stage.VOTES) else ():
        candidate = run.representative(group.label)
        changed = [file.path for file in read_diff(candidate.patch or b"")]
        found[f"Group {group.label}'s patch"] = Centre(changed, snapshot, candidate.patched(snapshot))
    return {name: centre for name, centre in found.items() if centre.paths}
