"""This module orders the inputs on which patches differ, so that the most telling one comes first."""

import re
from collections.abc import Iterable, Sequence

from core.validate.behaviour.records import ObservedInput
from core.validate.observations import Observation

_SPELLING = re.compile(r"""[\s"'`()\[\]{},]|\.0+\b""")
"""This finds what may differ between two spellings of one value, such as `(1, 2.0)` and `[1, 2]`."""


def most_telling_first(inputs: Iterable[ObservedInput]) -> list[ObservedInput]:
    """The example comes before public functions, those before private helpers, and values before spelling."""

    def place(observed: ObservedInput) -> tuple[object, ...]:
        is_beside_the_report = not observed.shows_reported and observed.before.meets_expected is None
        length = len(observed.text) if observed.is_call else 0  # The example's statements keep their order.
        return (*tier_of(observed), is_beside_the_report, length)

    return sorted(inputs, key=place)


def tier_of(observed: ObservedInput) -> tuple[bool, bool, bool]:
    """Returns a value that is lower for a more telling input."""
    is_incidental = is_private(observed) or _is_unreported_import(observed)
    return is_incidental, differs_only_in_spelling(observed), observed.is_call


def _is_unreported_import(observed: ObservedInput) -> bool:
    """An import that works differs at most in the warnings that it prints."""
    works_before = not observed.before.observation.raised
    return observed.text.startswith(("import ", "from ")) and works_before and not observed.shows_reported


def is_private(observed: ObservedInput) -> bool:
    name = observed.before.observation.function.rpartition(":")[2]
    return any(part.startswith("_") and not part.endswith("__") for part in name.split("."))


def differs_only_in_spelling(observed: ObservedInput) -> bool:
    return len({substance_of(result.observation) for result in observed.results}) == 1


def substance_of(observation: Observation) -> tuple[str, str]:
    """Returns a result without its spelling, an error's message, and the state in which a call leaves its objects."""
    error_class = observation.raised.partition(":")[0]
    return error_class, _SPELLING.sub("", observation.output + observation.value).lower()


def alike_groups(inputs: Sequence[ObservedInput], groups: Iterable[str]) -> list[list[str]]:
    """Returns the groups in lists of those that give the same result on every one of these inputs."""
    groups_by_results: dict[object, list[str]] = {}
    for group in groups:
        groups_by_results.setdefault(results_of(inputs, group), []).append(group)
    return list(groups_by_results.values())


def results_of(inputs: Sequence[ObservedInput], group: str) -> tuple[str | None, ...]:
    """Returns a group's result on each input where any patch makes a difference. It is None where it was not seen."""
    results = [observed.result_of(group) for observed in inputs if observed.changes]
    return tuple(result.observation.result if result else None for result in results)
