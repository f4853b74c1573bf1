"""These rules say what the example and the answers show of one group's patch."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from core.validate.behaviour.records import Answer, ExampleResults, ObservedInput, SharedResult
from core.validate.example_matching import matches

_WORD_OR_SIGN = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class BehaviourEvidence:
    """Each list holds the texts of inputs: statements of the example, or calls."""

    example: Literal["changed", "unchanged"] | None = None
    fault_remains_at: tuple[str, ...] = ()
    """Here the patch leaves the error or the output that the issue reports."""
    misses: tuple[str, ...] = ()
    """Here the result was wrong, by the issue's or a person's word, and it is wrong with the patch too."""
    spoils: tuple[str, ...] = ()
    """Here a person has said that the old result is right, and the patch changes it."""
    proves: tuple[str, ...] = ()
    """Here the example goes from a wrong result to the one that the issue or a person states."""
    confirmed: int = 0
    """A person has answered that this many of its results are right."""
    doubted: int = 0
    """This many results are not as the issue loosely describes them, or as the model has answered."""
    errors: int = 0
    """This many statements of the example raise an error that nobody has called right."""


def agrees(answer: Answer, result: SharedResult) -> bool | None:
    """Tells whether a result is right by this answer. It returns None if the answer does not say."""
    if answer.choice == "result":
        return result.observation.result == answer.right
    if answer.choice == "typed":
        return matches(answer.right, result.observation)
    return False if result.observation.result in answer.wrong else None


@dataclass(frozen=True)
class _Judged:
    """A _Judged says whether the result on one input is right, without the patch and with it."""

    observed: ObservedInput
    result: SharedResult
    was_right: bool | None
    is_right: bool | None
    by_person: bool

    @property
    def is_unchanged(self) -> bool:
        return self.result is self.observed.before

    @property
    def is_surely_wrong(self) -> bool:
        """An issue may describe a result loosely, and its example may be incomplete. Neither fails a patch."""
        if self.is_right is not False:
            return False
        if self.by_person or any(result.meets_expected for result in self.observed.changes):
            return True
        error = self.observed.before.observation.raised
        may_lack_set_up = bool(error) and not error.startswith("AssertionError") and not self.observed.shows_reported
        if may_lack_set_up:
            return False
        return self.is_unchanged or (self.observed.expected_is_exact and not self._differs_only_in_order)

    @property
    def _differs_only_in_order(self) -> bool:
        """A reporter who expects `[1, 2]` may be as content with `[2, 1]`."""
        expected = sorted(_WORD_OR_SIGN.findall(self.observed.expected))
        return bool(expected) and expected == sorted(_WORD_OR_SIGN.findall(self.result.observation.value))

    @property
    def raises_unwanted_error(self) -> bool:
        return bool(self.result.observation.raised) and not self.is_right


def behaviour_evidence(
    example: ExampleResults, calls: Iterable[ObservedInput], answers: Mapping[str, Answer], group: str
) -> BehaviourEvidence:
    statements = _judge_all(example.inputs, answers, group)
    everything = [*statements, *_judge_all(calls, answers, group)]
    spoils = [judged for judged in everything if judged.by_person and judged.was_right and judged.is_right is False]
    misses = [judged for judged in everything if judged.is_surely_wrong and not judged.was_right]
    loosely_wrong = [judged for judged in statements if judged.is_right is False]
    against_model = [judged for judged in everything if _is_against_the_model(judged, answers)]
    is_seen_whole = len(statements) == len(example.inputs)
    return BehaviourEvidence(
        example=_example_state(example, statements, is_seen_whole),
        fault_remains_at=_texts(_remaining_faults(example, statements) if is_seen_whole else []),
        misses=_texts(misses),
        spoils=_texts(spoils),
        proves=_texts(_proofs(example, statements)),
        confirmed=sum(judged.by_person and judged.is_right is True for judged in everything),
        doubted=len(loosely_wrong) + len(against_model),
        errors=sum(judged.raises_unwanted_error for judged in statements),
    )


def _judge_all(inputs: Iterable[ObservedInput], answers: Mapping[str, Answer], group: str) -> list[_Judged]:
    """A person's answer takes the place of what the issue expects."""
    all_judged = []
    for observed in inputs:
        result = observed.result_of(group)
        answer = answers.get(observed.key)
        if result is None:
            continue
        if answer and answer.author == "person":
            judged = _Judged(observed, result, agrees(answer, observed.before), agrees(answer, result), by_person=True)
        else:
            judged = _Judged(observed, result, observed.before.meets_expected, result.meets_expected, by_person=False)
        all_judged.append(judged)
    return all_judged


def _is_against_the_model(judged: _Judged, answers: Mapping[str, Answer]) -> bool:
    answer = answers.get(judged.observed.key)
    return answer is not None and answer.author == "model" and agrees(answer, judged.result) is False


def _example_state(
    example: ExampleResults, statements: list[_Judged], is_seen_whole: bool
) -> Literal["changed", "unchanged"] | None:
    if not all(judged.is_unchanged for judged in statements):
        return "changed"
    return "unchanged" if statements and is_seen_whole and not example.problem else None


def _remaining_faults(example: ExampleResults, statements: list[_Judged]) -> list[_Judged]:
    """An issue also shows results that are right, for comparison. So to change any reported one may be the fix."""
    reported = [judged for judged in statements if judged.observed.shows_reported]
    if not all(judged.is_unchanged for judged in reported):
        return []
    faults = [judged for judged in reported if not judged.was_right and not judged.by_person]
    if errors := [judged for judged in faults if judged.result.observation.raised]:
        return errors
    # An output may only set the scene. So it counts if the whole report is seen here, and nothing at all changes.
    changes_nothing = all(judged.is_unchanged for judged in statements)
    # A report leads up to its fault, so the last output is named first.
    return faults[::-1] if example.shows_all_reported and changes_nothing else []


def _proofs(example: ExampleResults, statements: list[_Judged]) -> list[_Judged]:
    """The example proves a fix only if nothing else in it is wrong, unknown where it matters, or a new error."""
    seen_keys = {judged.observed.key for judged in statements}
    unseen = [observed for observed in example.inputs if observed.key not in seen_keys]
    if any(observed.shows_reported or observed.before.meets_expected is not None for observed in unseen):
        return []
    for judged in statements:
        is_new_or_reported = not judged.is_unchanged or judged.observed.shows_reported
        is_unexplained_error = judged.raises_unwanted_error and is_new_or_reported and not judged.by_person
        if judged.is_right is False or is_unexplained_error:
            return []
    return [judged for judged in statements if judged.was_right is False and judged.is_right]


def _texts(all_judged: Iterable[_Judged]) -> tuple[str, ...]:
    return tuple(judged.observed.text for judged in all_judged)
