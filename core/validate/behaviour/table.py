"""This module lays the differences out as a table: a row for each input, and a column for each set of alike groups."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from core.validate.behaviour.differences import alike_groups, most_telling_first
from core.validate.behaviour.records import CallResults, ObservedInput
from core.validate.verdicts import Trials
from core.wording import count

SHARED_START_SHOWN = 40


@dataclass(frozen=True)
class DifferenceTable:
    columns: list[list[str]]
    rows: list[ObservedInput]
    """These are the inputs that a patch changes, and those of which the issue or an answer speaks."""


def difference_table(trials: Trials, ranked_groups: Sequence[str]) -> DifferenceTable:
    def is_worth_a_row(observed: ObservedInput) -> bool:
        is_in_the_issue = observed.shows_reported or observed.before.meets_expected is False
        return bool(observed.changes) or is_in_the_issue or observed.key in trials.given_answers

    rows = most_telling_first(filter(is_worth_a_row, trials.observed_inputs))
    seen_groups = [group for group in ranked_groups if any(observed.result_of(group) for observed in rows)]
    return DifferenceTable(alike_groups(rows, seen_groups), rows)


def excerpt(observed: ObservedInput, result: str) -> str:
    """Leaves out most of a long start that all the results share, so that what differs is in sight."""
    if not observed.changes:
        return result
    shared_start = os.path.commonprefix([each.observation.result for each in observed.results])
    if len(shared_start) <= 2 * SHARED_START_SHOWN:
        return result
    return "…" + result[len(shared_start) - SHARED_START_SHOWN :]


def describe_observing(trials: Trials) -> list[str]:
    """Returns sentences that say what was compared, and what was not."""
    sentences = [_describe_example(trials)]
    if trials.calls:
        sentences += _describe_calls(trials.calls)
        failed = len(trials.trials) - len(trials.calls.groups) - len(trials.calls.left_out_groups)
        if failed and trials.calls.compared:
            sentences.append(f"The calls with {count(failed, 'failed patch', 'failed patches')} were not recorded.")
    return [sentence for sentence in sentences if sentence]


def _describe_example(trials: Trials) -> str:
    results = trials.example_results
    if trials.example is None:
        return "The example was dropped." if trials.example_is_dropped else "There is no example to run."
    if results is None:
        return ""
    if results.problem:
        return f"The example does not run as it is. {results.problem}"
    if results.varying:
        return f"The example ran. The results of {count(len(results.varying), 'statement')} vary, and are left out."
    return "The example ran."


def _describe_calls(calls: CallResults) -> list[str]:
    if calls.problem:
        return [calls.problem]
    sentences = []
    if calls.groups:
        tests = count(calls.tests, "test")
        sentences.append(f"Compared {count(calls.compared, 'call')} to changed functions, made by {tests}.")
    if calls.left_out_groups:
        patches = count(len(calls.left_out_groups), "patch", "patches")
        sentences.append(f"There was no time to record the calls with {patches}.")
    elif calls.left_out_tests:
        sentences.append(f"There was no time for {count(calls.left_out_tests, 'more test')}.")
    return sentences
