"""This module works out the figures of the benchmark `differences` from what was measured on each instance."""

import statistics

from core.bench.gold_differences import GoldComparison
from core.records import Record
from core.repair.patches import Patches
from core.repair.votes import Group, Votes
from core.validate.decision import propose_decision
from core.validate.verdicts import Trials


class Measurement(Record):
    instance: str
    is_right: tuple[bool, ...]
    """This holds the published label of each candidate."""
    patches: Patches
    votes: Votes
    tests_alone: Trials
    unattended: Trials
    answered: Trials
    gold: GoldComparison
    seconds_of_tests: float
    seconds_added: float

    def picks_a_right_patch(self, trials: Trials) -> bool:
        chosen = propose_decision(self.patches, self.votes, trials).chosen
        return chosen is not None and self.is_right[chosen - 1]

    def count_members(self, group: Group, *, right: bool) -> int:
        return sum(self.is_right[number - 1] == right for number in group.members)

    def count_with_finding(self, finding: str, *, right: bool) -> int:
        groups = [group for group in self.votes.groups if self.unattended.verdict(group.label).finding == finding]
        return sum(self.count_members(group, right=right) for group in groups)

    @property
    def example_runs(self) -> bool:
        results = self.unattended.example_results
        return results is not None and not results.problem

    @property
    def passing_groups(self) -> list[Group]:
        return [group for group in self.votes.groups if not self.tests_alone.has_failed(group.label)]

    def count_differing_from_gold(self, *, right: bool) -> int:
        groups = [group for group in self.passing_groups if self.gold.differences_of(group.label)]
        return sum(self.count_members(group, right=right) for group in groups)


def print_instance(one: Measurement) -> None:
    picks = [one.picks_a_right_patch(trials) for trials in (one.tests_alone, one.unattended, one.answered)]
    findings = [
        f"{group.label}{'+' if one.is_right[group.representative - 1] else '-'}{group.votes} "
        f"{one.unattended.verdict(group.label).finding}"
        for group in one.votes.groups
    ]
    print(
        f"{one.instance}: {' '.join('right' if pick else 'WRONG' for pick in picks)}; "
        f"{'an' if one.example_runs else 'no'} example; {one.seconds_of_tests:.0f} s + {one.seconds_added:.0f} s; "
        f"{', '.join(findings)}",
        flush=True,
    )


def print_figures(title: str, measurements: list[Measurement]) -> None:
    if not measurements:
        return
    print(f"\n{title}: {len(measurements)} issues. A right patch is picked")
    print(f"  at random for {sum(statistics.mean(one.is_right) for one in measurements):.1f}")
    print(f"  by tests and votes alone for {sum(one.picks_a_right_patch(one.tests_alone) for one in measurements)}")
    print(f"  unattended for {sum(one.picks_a_right_patch(one.unattended) for one in measurements)}")
    print(f"  after the questions for {sum(one.picks_a_right_patch(one.answered) for one in measurements)}")

    with_example = [one for one in measurements if one.example_runs]
    print(f"An example runs for {len(with_example)}. There, of the patches that pass the tests,")
    for name, right in (("wrong", False), ("right", True)):
        passing = sum(one.count_members(group, right=right) for one in with_example for group in one.passing_groups)
        differing = sum(one.count_differing_from_gold(right=right) for one in with_example)
        print(f"  {differing} of {passing} {name} ones show a difference from the gold patch")

    for name, right in (("right", True), ("wrong", False)):
        total = sum(one.is_right.count(right) for one in measurements)
        not_fixing = sum(one.count_with_finding("does_not_fix", right=right) for one in measurements)
        fixing = sum(one.count_with_finding("fixes", right=right) for one in measurements)
        print(f"Of {total} {name} patches, {not_fixing} are called does_not_fix, and {fixing} fixes.")

    added = sum(one.seconds_added for one in measurements) / sum(one.seconds_of_tests for one in measurements)
    median = statistics.median(one.seconds_added / one.seconds_of_tests for one in measurements)
    print(f"Observing adds {added:.0%} to the time of the tests; the median is {median:.0%}.")
