"""The proposal with which every run begins."""

from core.home import Home
from core.issue_examples.example import IssueExample
from core.issues.issue import Issue
from core.records import Proposal, Record, TreeId
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from core.runs.settings import GivenPatch, Setup


class ChosenExample(Record):
    """A ChosenExample is the example that shows a run's bug, with what a person has said of it."""

    example: IssueExample
    confirmed_key: str = ""
    """A person has said that the reported result of the statement with this key is the bug."""
    before_confirming: IssueExample | None = None
    """To withdraw the confirmation is to go back to this example. It is None once the example has been edited."""


class Case(Proposal):
    """A Case is what a run is about: an issue, and a snapshot of the repository."""

    issue: Issue
    origin: Origin
    patches: tuple[GivenPatch, ...] = ()
    """The patches of a check, each as a diff against the snapshot."""
    trusted_tree: TreeId | None = None
    """The environment is built from this tree if the snapshot itself holds commits that may be a stranger's."""
    chosen_example: ChosenExample | None = None
    """A person has written or confirmed this example. Without it, the example is read from the issue."""
    example_decision: int = 0
    """Each decision on the example has its own number, by which the Tests stage tells that it is newer than its own."""

    def trusted_snapshot(self, home: Home) -> Snapshot:
        """Returns the code that may be built with the network, with no further approval."""
        return Snapshot(home, self.trusted_tree or self.origin.tree, self.origin.repository.subfolder)

    def written_into(self, setup: Setup) -> Setup:
        """Returns the setup with all that was fetched for this case, so that a run from it fetches nothing."""
        setup = setup.but(origin=self.origin, issue=self.issue.text or self.issue.title)
        if setup.check is None:
            return setup
        check = setup.check.but(patches=self.patches, has_issue=bool(self.issue.text), trusted_tree=self.trusted_tree)
        return setup.but(check=check)

    def summary(self) -> list[str]:
        lines = self.issue.text.splitlines()
        if self.chosen_example:
            lines += ["The example:", *self.chosen_example.example.script.splitlines()]
        return lines
