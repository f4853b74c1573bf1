"""Guess first: a student chooses among a stage's options before its proposal is shown."""

from collections.abc import Collection
from dataclasses import dataclass

from core.errors import InputError
from core.localize.lines import distinct_sets
from core.records import Proposal
from core.repo.outline import Span
from core.repo.paths import is_test
from core.runs.actions import override
from core.runs.run import Run
from core.runs.stages import Stage
from core.store import guess_table
from core.wording import count

QUESTIONS = {
    Stage.FILES: "Which files do you think hold the bug?",
    Stage.ELEMENTS: "Which classes and functions would you read?",
    Stage.LINES: "Which lines would you change?",
    Stage.TESTS: "Which groups do you think will pass?",
}
FILES_OFFERED = 20
MOST = 400


@dataclass(frozen=True)
class Option:
    name: str
    detail: str
    place: Span | bytes
    """Where to look, or a patch."""
    proposed: bool
    """By the stage; for the tests, that it passes."""


def awaits_guess(run: Run, stage: Stage) -> bool:
    asks = run.settings.guess_first and stage in QUESTIONS and run.state(stage) in ("running", "proposed")
    return asks and guess_at(run, stage) is None


def options(run: Run, stage: Stage) -> list[Option]:
    """In an order that gives nothing away."""
    snapshot = run.snapshot
    match stage:
        case Stage.FILES:
            likely = [each.path for each in run.plain_ranking if not is_test(each.path)][:FILES_OFFERED]
            paths = sorted({*likely, *run.files.chosen})
            return [Option(path, "", Span(path=path, start=0, end=0), path in run.files.chosen) for path in paths]
        case Stage.ELEMENTS:
            elements = [each for path in run.files.chosen for each in snapshot.source(path).outline.elements][:MOST]
            return [Option(f"{each.name} ({each})", each.kind, each, each in run.elements.chosen) for each in elements]
        case Stage.LINES:
            ranges = [span for spans in run.locations.sets for span in spans]
            places = sorted({(each.path, line) for each in run.elements.chosen for line in each.lines})[:MOST]
            return [
                Option(str(span), text.strip(), span, any(map(span.overlaps, ranges)))
                for path, line in places
                if (text := "".join(snapshot.source(path).lines[line - 1 : line])).strip()
                for span in [Span(path=path, start=line, end=line)]
            ]
    return [
        Option(
            f"Group {group.label}",
            count(group.votes, "vote"),
            run.representative(group.label).patch or b"",
            run.trials.verdict(group.label).status == "passed",
        )
        for group in run.votes.kept
    ]


def guess(run: Run, stage: Stage, names: Collection[str]) -> Run:
    """The first one counts."""
    guess_table.add_first(run.home, run.id, stage, names)
    return run


def guess_at(run: Run, stage: Stage) -> list[str] | None:
    return guess_table.find(run.home, run.id, stage)


def use_guess(run: Run, stage: Stage) -> Run:
    """In place of the proposal."""
    guessed = guess_at(run, stage) or ()
    places = [each.place for each in options(run, stage) if each.name in guessed and isinstance(each.place, Span)]
    if not places:
        raise InputError("The guess names nothing that is on offer now.")
    changes: dict[Stage, dict[str, object]] = {
        Stage.FILES: {"chosen": [each.path for each in places]},
        Stage.ELEMENTS: {"chosen": places},
        Stage.LINES: {"sets": distinct_sets([places])},
    }
    proposal: Proposal = run.proposal(stage).but(**changes[stage])
    return override(run, stage, proposal, "Took the guess")
