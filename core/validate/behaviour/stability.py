"""This module observes several versions of the code, and keeps only the differences that a second run repeats."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from core.validate.behaviour.records import ObservedInput, SharedResult
from core.validate.observations import Observation

UNPATCHED = ""
"""This takes the place of a group's label for the code without any patch."""

Observations = Mapping[str, Observation]
Observe = Callable[[str, int], Observations]
"""Given a group's label and the number of the attempt, this runs the code and returns its observations by key."""


@dataclass(frozen=True)
class Comparison:
    inputs: list[ObservedInput]
    varying: list[Observation]
    """On these inputs, the unpatched code did not do the same in every run."""


def compare_versions(observe: Observe, groups: list[str], parallel: int, unpatched_reruns: int = 1) -> Comparison:
    first_before = observe(UNPATCHED, 0)
    with ThreadPoolExecutor(parallel) as pool:
        first_runs = dict(zip(groups, pool.map(lambda group: observe(group, 0), groups), strict=True))
        differing = [group for group in groups if _differs(first_runs[group], first_before)]
        # The unpatched code runs first and last, so that a result which follows the clock is seen to vary.
        second_runs = {group: pool.submit(observe, group, 1) for group in differing}
        attempts = range(1, unpatched_reruns + 1) if differing else ()
        later_befores = list(pool.map(lambda attempt: observe(UNPATCHED, attempt), attempts))

    before = dict(first_before)
    for later in later_befores:
        before = _repeated(before, later)
    stable_runs = first_runs | {group: _repeated(first_runs[group], run.result()) for group, run in second_runs.items()}
    return Comparison(
        inputs=[_observed_input(observation, stable_runs) for observation in before.values()],
        varying=[observation for key, observation in first_before.items() if key not in before],
    )


def _differs(run: Observations, before: Observations) -> bool:
    return any(key in before and before[key].result != observation.result for key, observation in run.items())


def _repeated(first: Observations, second: Observations) -> dict[str, Observation]:
    return {key: seen for key, seen in first.items() if key in second and second[key].result == seen.result}


def _observed_input(before: Observation, runs: Mapping[str, Observations]) -> ObservedInput:
    observations = {before.result: before}
    groups: dict[str, list[str]] = {before.result: []}
    for group, run in runs.items():
        if observation := run.get(before.key):
            observations.setdefault(observation.result, observation)
            groups.setdefault(observation.result, []).append(group)
    unchanged, *changes = [SharedResult(observation=observations[text], groups=groups[text]) for text in observations]
    return ObservedInput(before=unchanged, changes=changes)
