"""The skeletons stage: which classes, functions and variables of the chosen files matter."""

from collections.abc import Sequence

from core.issues import Issue
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.localize.answers import Mention, read_mentions
from core.localize.excerpts import excerpt
from core.localize.fallback import fallback_note
from core.localize.files import Files
from core.localize.ranking import RankedElement, rank_elements
from core.records import Proposal
from core.repo.outline import Element
from core.repo.snapshot import Snapshot

MODEL_FREE_CHOICES = 4
RANKING_KEPT = 10


class Elements(Proposal):
    chosen: tuple[Element, ...]
    by_model: tuple[Element, ...] = ()
    ranking: tuple[RankedElement, ...]

    def summary(self) -> list[str]:
        return [f"{element.path}: {element.name}" for element in self.chosen]


def elements_questions(snapshot: Snapshot, issue: Issue, paths: Sequence[str], hint: str) -> list[Question]:
    lines = [line for source in map(snapshot.source, paths) for line in excerpt(source, source.outline.skeleton)]
    return [Question("elements", prompt_over_lines("localize/elements.jinja", issue.text, lines, hint=hint))]


def propose_elements(
    snapshot: Snapshot, issue: Issue, files: Files, sampler: Sampler | None, hint: str = ""
) -> Elements:
    paths, ranking = files.chosen, rank_elements(snapshot, issue, files.as_ranked(), RANKING_KEPT, files.coverage)
    broken = [path for path in paths if not snapshot.source(path).outline.parses]
    notes = tuple(f"{path} does not parse, so its skeleton may be incomplete." for path in broken)
    replies = list(sampler.ask(elements_questions(snapshot, issue, paths, hint))) if sampler else []
    mentions = [mention for reply in replies for mention in read_mentions(reply.answer, paths)]
    by_model = tuple(dict.fromkeys(element for mention in mentions for element in elements_meant(snapshot, mention)))
    if by_model:
        return Elements(chosen=by_model, by_model=by_model, ranking=ranking, notes=notes)
    chosen = tuple(item.element for item in ranking[:MODEL_FREE_CHOICES])
    return Elements(chosen=chosen, ranking=ranking, notes=(fallback_note(sampler, "part of these files"), *notes))


def elements_meant(snapshot: Snapshot, mention: Mention) -> list[Element]:
    outline = snapshot.source(mention.path).outline
    if mention.lines:
        return outline.around(mention.lines[0])[-1:]
    whole_file = [element for element in outline.elements if element.kind == "file"]
    # A model may put a module's name before an element, or name a method that the class only inherits.
    owner, _, last = mention.name.rpartition(".")
    return outline.named(mention.name) or outline.named(owner) or outline.named(last) or whole_file
