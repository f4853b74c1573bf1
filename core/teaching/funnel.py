"""This module measures how the context shrinks from the repository to a few lines, and prices each level."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.llm import prices
from core.llm.model import Usage
from core.repo.diffs import read_diff, size_in_words
from core.repo.outline import Span, merge_spans
from core.repo.paths import is_data
from core.runs.run import Run
from core.runs.stages import Stage
from core.wording import count

BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class FunnelLevel:
    """A FunnelLevel holds what is left of the repository after one stage."""

    stage: Stage
    amount: str
    """This says how much is left, such as "3 files"."""
    tokens: int
    names: Sequence[str] = ()
    spent: Usage | None = None
    """This is the usage of the answers that the stage asked for."""

    @property
    def label(self) -> str:
        return {Stage.ISSUE: "Repository", Stage.DECISION: "Patch"}.get(self.stage, self.stage.label)

    def price(self, run: Run) -> float | None:
        """Returns the price of one prompt that holds the whole level, with the run's model."""
        return prices.price(run.settings.model, self.tokens, 0)


def funnel(run: Run) -> list[FunnelLevel]:
    """Returns the levels that a run has reached, from the whole repository to the chosen patch."""
    if not run.revision(Stage.ISSUE):
        return []
    spent = run.ledger.spent_by_stage()
    levels = [_repository_level(run)]
    if run.revision(Stage.FILES):
        levels.append(_files_level(run, spent.get("files")))
    if run.revision(Stage.ELEMENTS):
        levels.append(_elements_level(run, spent.get("elements")))
    if run.revision(Stage.LINES):
        levels.append(_lines_level(run, spent.get("lines")))
    if patch := run.patch:
        levels.append(_patch_level(patch, spent.get("repair")))
    return levels


def _repository_level(run: Run) -> FunnelLevel:
    files = run.snapshot.files
    size = sum(entry.size for path, entry in files.items() if not is_data(path))
    return FunnelLevel(Stage.ISSUE, count(len(files), "file"), size // BYTES_PER_TOKEN)


def _files_level(run: Run, spent: Usage | None) -> FunnelLevel:
    paths = run.files.chosen
    files = run.snapshot.files
    size = sum(files[path].size for path in paths)
    return FunnelLevel(Stage.FILES, count(len(paths), "file"), size // BYTES_PER_TOKEN, paths, spent)


def _elements_level(run: Run, spent: Usage | None) -> FunnelLevel:
    names = [element.name for element in run.elements.chosen]
    tokens = _tokens_in(run, merge_spans(run.elements.chosen))
    return FunnelLevel(Stage.ELEMENTS, count(len(names), "definition"), tokens, names, spent)


def _lines_level(run: Run, spent: Usage | None) -> FunnelLevel:
    spans = merge_spans(span for location_set in run.locations.sets for span in location_set)
    amount = count(sum(len(span.lines) for span in spans), "line")
    names = [str(span) for span in spans]
    return FunnelLevel(Stage.LINES, amount, _tokens_in(run, spans), names, spent)


def _patch_level(patch: bytes, spent: Usage | None) -> FunnelLevel:
    files = read_diff(patch)
    added_lines = []
    for file in files:
        added_lines += [line.text for hunk in file.hunks for line in hunk if line.sign == "+"]
    tokens = len("\n".join(added_lines)) // BYTES_PER_TOKEN
    paths = [file.path for file in files]
    return FunnelLevel(Stage.DECISION, f"{size_in_words(patch)} lines", tokens, paths, spent)


def _tokens_in(run: Run, spans: Sequence[Span]) -> int:
    """Estimates the tokens in some spans from their size."""
    size = 0
    for span in spans:
        lines = run.snapshot.source(span.path).raw_lines[span.start - 1 : span.end]
        size += sum(len(line) for line in lines)
    return size // BYTES_PER_TOKEN
