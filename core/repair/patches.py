"""The patches stage: many samples of a fix for each set of edit locations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.errors import InputError
from core.issues import Issue
from core.llm.budget import BudgetExceeded
from core.llm.model import Answer
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.localize.excerpts import excerpt, window, with_headers
from core.localize.lines import LocationSet
from core.progress import UNWATCHED, Progress
from core.records import Proposal
from core.repair.blocks import Block
from core.repair.candidates import Candidate, EditFormat, build
from core.repair.functions import functions_at, functions_text
from core.repair.signatures import signatures_text
from core.repo.diffs import size_in_words
from core.repo.outline import merge
from core.repo.snapshot import Snapshot
from core.wording import count

SIGNATURES = "## For reference only: the signatures of what this code calls, and of related methods"


class Patches(Proposal):
    candidates: tuple[Candidate, ...] = ()

    @property
    def next_number(self) -> int:
        return max((candidate.number for candidate in self.candidates), default=0) + 1

    def candidate(self, number: int) -> Candidate:
        for candidate in self.candidates:
            if candidate.number == number:
                return candidate
        raise InputError(f"There is no candidate {number}.")

    def including(self, candidate: Candidate) -> "Patches":
        """With this candidate, in place of any with its number."""
        others = [other for other in self.candidates if other.number != candidate.number]
        return self.but(candidates=tuple(sorted([*others, candidate], key=lambda other: other.number)))

    def summary(self) -> list[str]:
        return [
            f"#{candidate.number}: "
            + (f"{size_in_words(candidate.patch)} ({str(candidate.tree)[:7]})" if candidate.patch else "invalid")
            + (", rejected" if candidate.rejected else "")
            for candidate in self.candidates
        ]


@dataclass(frozen=True)
class Draw:
    """So many samples for one set of locations."""

    locations: LocationSet
    samples: int
    temperature: float
    origin: Literal["greedy", "sampled", "recorded", "chat"]
    edit_format: EditFormat = "blocks"


def plan_draws(sets: Sequence[LocationSet], total: int, greedy: int, temperature: float) -> list[Draw]:
    """Deal `total` samples out to the sets in turn. The first `greedy` of each set's share are greedy."""
    draws = []
    for index, locations in enumerate(sets):
        share = len(range(index, total, len(sets)))
        draws += [
            Draw(locations, min(share, greedy), 0, "greedy"),
            Draw(locations, share - greedy, temperature, "sampled"),
        ]
    return [draw for draw in draws if draw.samples > 0]


def in_format(snapshot: Snapshot, draws: Sequence[Draw], edit_format: EditFormat) -> list[Draw]:
    """Locations that touch no function can only be edited by blocks."""
    return [
        replace(draw, edit_format=edit_format) if functions_at(snapshot, draw.locations) else draw for draw in draws
    ]


def distinct_windows(snapshot: Snapshot, sets: Sequence[LocationSet], context: int) -> list[LocationSet]:
    """Sets that would show the model the same code are one set."""
    by_code: dict[tuple[str, ...], LocationSet] = {}
    for locations in sets:
        code = tuple(windows_text(snapshot, locations, context))
        by_code[code] = merge([*by_code.get(code, ()), *locations])
    return list(by_code.values())


def windows_text(snapshot: Snapshot, locations: LocationSet, context: int) -> list[str]:
    windows, lines = _windows(snapshot, locations, context), []
    for source in map(snapshot.source, dict.fromkeys(span.path for span in windows)):
        lines += excerpt(source, with_headers(source, [span for span in windows if span.path == source.path]))
    return lines


def _windows(snapshot: Snapshot, locations: LocationSet, context: int) -> LocationSet:
    return merge(window(snapshot.source(span.path), span, context) for span in locations)


def blank_edit(snapshot: Snapshot, sets: Sequence[LocationSet]) -> str:
    """An edit of the first location that changes nothing yet, for a person to start from."""
    span = sets[0][0]
    lines = snapshot.source(span.path).lines[span.start - 1 : span.end]
    return str(Block.of(span.path, lines, lines))


def patches_questions(
    snapshot: Snapshot, issue: Issue, draws: Sequence[Draw], context: int, hint: str
) -> list[Question]:
    questions = []
    for draw in draws:
        if draw.edit_format == "functions":
            template, lines = "repair/functions.jinja", functions_text(snapshot, draw.locations)
        else:
            # The signatures come last, since the end is the first to be cut.
            signatures = signatures_text(snapshot, _windows(snapshot, draw.locations, context))
            template, lines = "repair/patches.jinja", windows_text(snapshot, draw.locations, context)
            lines += [SIGNATURES, *signatures] if signatures else []
        prompt = prompt_over_lines(template, issue.text, lines, hint=hint)
        questions.append(Question("repair", prompt, draw.samples, draw.temperature))
    return questions


def propose_patches(
    snapshot: Snapshot,
    issue: Issue,
    draws: Sequence[Draw],
    sampler: Sampler,
    *,
    context: int,
    earlier: Patches,
    hint: str = "",
    progress: Progress = UNWATCHED,
) -> Patches:
    """The earlier candidates, followed by one for each answer."""
    patches, total = earlier, sum(draw.samples for draw in draws)
    progress.report(f"Asking for {count(total, 'patch', 'patches')}", 0, total)
    try:
        for done, reply in enumerate(sampler.ask(patches_questions(snapshot, issue, draws, context, hint)), 1):
            draw = draws[reply.question]
            candidate = Candidate(
                number=earlier.next_number + reply.position,
                origin=draw.origin,
                locations=draw.locations,
                edit_format=draw.edit_format,
            )
            patches = patches.including(_from_answer(snapshot, candidate, reply.answer, context))
            progress.report(f"{done} of {total} patches have arrived", done, total, patches)
    except BudgetExceeded as error:
        if patches is earlier:
            raise
        arrived = len(patches.candidates) - len(earlier.candidates)
        return patches.but(notes=(f"Sampling stopped after {arrived} of {total} answers. {error}",))
    return patches


def _from_answer(snapshot: Snapshot, candidate: Candidate, answer: Answer, context: int) -> Candidate:
    candidate = candidate.but(given=answer.reply.encode())
    if answer.cut_off:
        return candidate.but(reason="The answer was cut off at the length limit, so its edits may be incomplete.")
    return candidate.but(reason=answer.error) if answer.error else build(snapshot, candidate, context)
