"""The decision stage: the groups in order, each with the reason for its place."""

from core.records import Proposal, Record
from core.repair.patches import Patches
from core.repair.votes import Group, Votes
from core.repo.diffs import size
from core.validate.verdicts import Depth, Status, Trials
from core.wording import count

_STATUS_ORDER: tuple[Status, ...] = ("passed", "untested", "failed")


class Rank(Record):
    group: str
    candidate: int
    votes: int
    status: Status
    verdict: str
    whole_suite: bool
    why: str
    """Why it stands above the next group."""


class Decision(Proposal):
    ranking: tuple[Rank, ...]
    chosen: int | None
    """A candidate's number."""

    def summary(self) -> list[str]:
        return [f"Chosen: candidate #{self.chosen}" if self.chosen else "Nothing chosen"]


def propose_decision(patches: Patches, votes: Votes, trials: Trials) -> Decision:
    def merits(group: Group) -> dict[str, int]:
        """What ranks a group, the weightiest first; less is better. Each key is the words for winning by it."""
        verdict, trial = trials.verdict(group.label), trials.trial(group.label)
        return {
            "it has the better test verdict": _STATUS_ORDER.index(verdict.status),
            "it breaks fewer tests": verdict.faults if verdict.status == "failed" else 0,
            "it has more votes": -group.votes,
            "the votes are equal, and it mends more failing tests": -len(trial.fixed) if trial else 0,
            "the votes are equal, and it is the smaller change": sum(
                size(patches.candidate(group.representative).patch or b"")
            ),
            "nothing else tells them apart, and it came first": group.members[0],
        }

    def wins_by(better: Group, worse: Group) -> str:
        return next(words for words, merit in ranked[better.label].items() if merit != ranked[worse.label][words])

    ranked = {group.label: merits(group) for group in votes.kept}
    groups = sorted(votes.kept, key=lambda group: list(ranked[group.label].values()))
    ranking = []
    for place, group in enumerate(groups):
        if place + 1 < len(groups):
            why = f"Above {groups[place + 1].label}: {wins_by(group, groups[place + 1])}."
        else:
            why = "" if place else "The only group."
        verdict, trial = trials.verdict(group.label), trials.trial(group.label)
        ranking.append(
            Rank(
                group=group.label,
                candidate=group.representative,
                votes=group.votes,
                status=verdict.status,
                verdict=verdict.reason,
                whole_suite=bool(trial and trial.depth == Depth.WHOLE),
                why=why,
            )
        )
    return Decision(
        ranking=tuple(ranking), chosen=ranking[0].candidate if ranking else None, notes=_warnings(ranking, trials)
    )


def ranked_groups(patches: Patches, votes: Votes, trials: Trials) -> list[str]:
    """The groups' labels, best first, as these trials would rank them."""
    return [rank.group for rank in propose_decision(patches, votes, trials).ranking]


def _warnings(ranking: list[Rank], trials: Trials) -> tuple[str, ...]:
    if not ranking:
        return ("No candidate is a valid patch.",)
    if ranking[0].status == "untested":
        return ("No suite confirms a patch. The groups that have not failed are ranked by votes alone.",)
    if ranking[0].status == "failed":
        faults = count(trials.verdict(ranking[0].group).faults, "test")
        return (f"No candidate passes. The groups are ranked by fewest broken tests; the best fails {faults}.",)
    if not ranking[0].whole_suite:
        return (f"Group {ranking[0].group} has not been through the whole suite. Choose it, and that will run.",)
    return ()
