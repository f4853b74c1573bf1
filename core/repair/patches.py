"""Implements the patches stage, which samples many fixes for each set of edit locations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.errors import InputError
from core.issues.issue import Issue
from core.llm.budget import BudgetExceeded
from core.llm.model import Answer
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.localize.bug_commit import BugCommit, prompt_lines
from core.localize.excerpts import excerpt, line_numbers_with_headers, widen_span
from core.localize.lines import LocationSet
from core.progress import UNWATCHED, Progress
from core.records import Proposal
from core.repair.blocks import Block
from core.repair.candidates import Candidate, EditFormat, build_candidate
from core.repair.functions import functions_at, functions_text
from core.repair.signatures import signatures_text
from core.repo.diffs import size_in_words
from core.repo.outline import merge_spans
from core.repo.snapshot import Snapshot
from core.wording import count

SIGNATURES_HEADING = "## For reference only: the signatures of what this code calls, and of related methods"


class Patches(Proposal):
    """Patches is the proposal of the patches stage. It holds the candidates in the order of their numbers."""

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
        """Returns a copy with this candidate, in place of any that has its number."""
        others = [other for other in self.candidates if other.number != candidate.number]
        return self.but(candidates=tuple(sorted([*others, candidate], key=lambda other: other.number)))

    def summary(self) -> list[str]:
        return [_summary_line(candidate) for candidate in self.candidates]


def _summary_line(candidate: Candidate) -> str:
    if candidate.patch:
        short_hash = str(candidate.tree)[:7]
        line = f"#{candidate.number}: {size_in_words(candidate.patch)} ({short_hash})"
    else:
        line = f"#{candidate.number}: invalid"
    return f"{line}, rejected" if candidate.rejected else line


@dataclass(frozen=True)
class PatchSampling:
    """A PatchSampling says how many patches to sample for one set of locations, and at which temperature."""

    locations: LocationSet
    samples: int
    temperature: float
    origin: Literal["greedy", "sampled", "recorded", "chat"]
    edit_format: EditFormat = "blocks"


def plan_sampling(sets: Sequence[LocationSet], total: int, greedy: int, temperature: float) -> list[PatchSampling]:
    """Divides `total` samples evenly among the sets. The first `greedy` of each set's share are greedy."""
    draws = []
    for index, locations in enumerate(sets):
        share, remainder = divmod(total, len(sets))
        if index < remainder:
            share += 1
        draws.append(PatchSampling(locations, samples=min(share, greedy), temperature=0, origin="greedy"))
        draws.append(PatchSampling(locations, samples=share - greedy, temperature=temperature, origin="sampled"))
    return [draw for draw in draws if draw.samples > 0]


def with_edit_format(
    snapshot: Snapshot, draws: Sequence[PatchSampling], edit_format: EditFormat
) -> list[PatchSampling]:
    """Gives the draws this edit format. A draw whose locations touch no function keeps to blocks."""
    return [
        replace(draw, edit_format=edit_format) if functions_at(snapshot, draw.locations) else draw for draw in draws
    ]


def distinct_windows(snapshot: Snapshot, sets: Sequence[LocationSet], context: int) -> list[LocationSet]:
    """Merges the sets of locations that would show the model the same code."""
    by_code: dict[tuple[str, ...], LocationSet] = {}
    for locations in sets:
        code = tuple(windows_text(snapshot, locations, context))
        by_code[code] = merge_spans([*by_code.get(code, ()), *locations])
    return list(by_code.values())


def windows_text(snapshot: Snapshot, locations: LocationSet, context: int) -> list[str]:
    """Returns the lines for the prompt: the code around the locations, under the headers that enclose it."""
    windows = _windows(snapshot, locations, context)
    lines = []
    for path in dict.fromkeys(span.path for span in windows):
        source = snapshot.source(path)
        windows_in_file = [span for span in windows if span.path == path]
        lines += excerpt(source, line_numbers_with_headers(source, windows_in_file))
    return lines


def _windows(snapshot: Snapshot, locations: LocationSet, context: int) -> LocationSet:
    """Returns the locations, each widened by `context` lines, with overlapping ones merged."""
    return merge_spans(widen_span(snapshot.source(span.path), span, context) for span in locations)


def blank_edit(snapshot: Snapshot, sets: Sequence[LocationSet]) -> str:
    """Returns a block for the first location that changes nothing yet, for a person to start from."""
    span = sets[0][0]
    lines = snapshot.source(span.path).lines[span.start - 1 : span.end]
    return str(Block.from_parts(span.path, lines, lines))


def patches_questions(
    snapshot: Snapshot,
    issue: Issue,
    draws: Sequence[PatchSampling],
    context: int,
    hint: str,
    bug_commit: BugCommit | None = None,
) -> list[Question]:
    """Returns one question to the model for each draw."""
    questions = []
    for draw in draws:
        if draw.edit_format == "functions":
            template = "repair/functions.jinja"
            lines = functions_text(snapshot, draw.locations)
        else:
            template = "repair/patches.jinja"
            lines = windows_text(snapshot, draw.locations, context)
            lines += prompt_lines(bug_commit, {span.path for span in draw.locations})
            # The signatures come last, since the end of a long prompt is cut first.
            if signatures := signatures_text(snapshot, _windows(snapshot, draw.locations, context)):
                lines += [SIGNATURES_HEADING, *signatures]
        prompt = prompt_over_lines(template, issue.text, lines, hint=hint)
        questions.append(Question("repair", prompt, draw.samples, draw.temperature))
    return questions


def propose_patches(
    snapshot: Snapshot,
    issue: Issue,
    draws: Sequence[PatchSampling],
    sampler: Sampler,
    *,
    context: int,
    earlier: Patches,
    hint: str = "",
    bug_commit: BugCommit | None = None,
    progress: Progress = UNWATCHED,
) -> Patches:
    """Returns the earlier candidates, followed by one for each new answer.

    If the budget runs out after some answers have arrived, those are returned with a note.
    """
    patches = earlier
    total = sum(draw.samples for draw in draws)
    progress.report(f"Asking for {count(total, 'patch', 'patches')}", 0, total)
    questions = patches_questions(snapshot, issue, draws, context, hint, bug_commit)
    try:
        for done, reply in enumerate(sampler.ask(questions), 1):
            draw = draws[reply.question]
            candidate = Candidate(
                number=earlier.next_number + reply.position,
                origin=draw.origin,
                locations=draw.locations,
                edit_format=draw.edit_format,
            )
            patches = patches.including(_build_from_answer(snapshot, candidate, reply.answer, context))
            progress.report(f"{done} of {total} patches have arrived", done, total, patches)
    except BudgetExceeded as error:
        if patches is earlier:
            raise
        arrived = len(patches.candidates) - len(earlier.candidates)
        return patches.but(notes=(f"Sampling stopped after {arrived} of {total} answers. {error}",))
    return patches


def _build_from_answer(snapshot: Snapshot, candidate: Candidate, answer: Answer, context: int) -> Candidate:
    candidate = candidate.but(given=answer.reply.encode())
    if answer.cut_off:
        return candidate.but(reason="The answer was cut off at the length limit, so its edits may be incomplete.")
    if answer.error:
        return candidate.but(reason=answer.error)
    return build_candidate(snapshot, candidate, context)
