"""The proposal with which every run begins."""

from core.issues.issue import Issue
from core.records import Proposal
from core.repo.capture import Origin


class Case(Proposal):
    """A Case is what a run is about: an issue, and a snapshot of the repository."""

    issue: Issue
    origin: Origin

    def summary(self) -> list[str]:
        return self.issue.text.splitlines()
