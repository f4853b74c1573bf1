"""The context as it shrinks from the repository to a few lines, and what it would cost to send at each level."""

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
class Level:
    stage: Stage
    amount: str
    tokens: int
    names: Sequence[str] = ()
    spent: Usage | None = None
    """On the answers by which the stage got here."""

    @property
    def label(self) -> str:
        return {Stage.ISSUE: "Repository", Stage.DECISION: "Patch"}.get(self.stage, self.stage.label)

    def price(self, run: Run) -> float | None:
        """Of one prompt that held it all, with the model that the settings name."""
        return prices.price(run.settings.model, self.tokens, 0)


def funnel(run: Run) -> list[Level]:
    """As far as the run has come."""
    if not run.revision(Stage.ISSUE):
        return []
    files, spent = run.snapshot.files, run.ledger.spent_by_stage()
    whole = sum(entry.size for path, entry in files.items() if not is_data(path))
    levels = [Level(Stage.ISSUE, count(len(files), "file"), whole // BYTES_PER_TOKEN)]
    if run.revision(Stage.FILES):
        chosen = run.files.chosen
        tokens = sum(files[path].size for path in chosen) // BYTES_PER_TOKEN
        levels.append(Level(Stage.FILES, count(len(chosen), "file"), tokens, chosen, spent.get("files")))
    if run.revision(Stage.ELEMENTS):
        names, tokens = [each.name for each in run.elements.chosen], _tokens(run, merge_spans(run.elements.chosen))
        levels.append(Level(Stage.ELEMENTS, count(len(names), "definition"), tokens, names, spent.get("elements")))
    if run.revision(Stage.LINES):
        spans = merge_spans(span for each in run.locations.sets for span in each)
        amount = count(sum(len(span.lines) for span in spans), "line")
        levels.append(Level(Stage.LINES, amount, _tokens(run, spans), [*map(str, spans)], spent.get("lines")))
    if patch := run.patch:
        changed = [line.text for file in read_diff(patch) for hunk in file.hunks for line in hunk if line.sign == "+"]
        tokens, names = len("\n".join(changed)) // BYTES_PER_TOKEN, [file.path for file in read_diff(patch)]
        levels.append(Level(Stage.DECISION, f"{size_in_words(patch)} lines", tokens, names, spent.get("repair")))
    return levels


def _tokens(run: Run, spans: Sequence[Span]) -> int:
    lines = (line for span in spans for line in run.snapshot.source(span.path).raw_lines[span.start - 1 : span.end])
    return sum(map(len, lines)) // BYTES_PER_TOKEN
