"""The stages in order, and the kind of proposal that each makes."""

from enum import StrEnum

from core.environments.plan import Plan
from core.errors import InputError
from core.issues import Issue
from core.localize.elements import Elements
from core.localize.files import Files
from core.localize.lines import Locations
from core.records import Proposal
from core.repair.patches import Patches
from core.repair.votes import Votes
from core.repo.capture import Origin
from core.validate.decision import Decision
from core.validate.reproduction import Reproductions
from core.validate.verdicts import Trials


class Case(Proposal):
    """What a run is about."""

    issue: Issue
    origin: Origin

    def summary(self) -> list[str]:
        return self.issue.text.splitlines()


class Stage(StrEnum):
    ISSUE = "issue"
    FILES = "files"
    ELEMENTS = "elements"
    LINES = "lines"
    PATCHES = "patches"
    VOTES = "votes"
    ENVIRONMENT = "environment"
    REPRODUCTION = "reproduction"
    TESTS = "tests"
    DECISION = "decision"

    @property
    def label(self) -> str:
        return _ABOUT[self][0]

    @property
    def proposal_type(self) -> type[Proposal]:
        return _ABOUT[self][1]

    @property
    def earlier(self) -> list["Stage"]:
        return list(Stage)[: list(Stage).index(self)]

    @property
    def next(self) -> "Stage | None":
        return next(iter(list(Stage)[len(self.earlier) + 1 :]), None)

    @classmethod
    def named(cls, name: str) -> "Stage":
        """By its own name, its page's or a recording's."""
        names = {"tree": cls.FILES, "locations": cls.LINES, "repair": cls.PATCHES}
        names |= {key: stage for stage in cls for key in (stage.value, stage.label.lower())}
        if stage := names.get(name.strip().lower().replace("-", " ").replace("_", " ")):
            return stage
        raise InputError(f"There is no stage “{name}”. The stages are {', '.join(cls)}.")


_ABOUT: dict[Stage, tuple[str, type[Proposal]]] = {
    Stage.ISSUE: ("Issue", Case),
    Stage.FILES: ("Repo tree", Files),
    Stage.ELEMENTS: ("Skeletons", Elements),
    Stage.LINES: ("Edit locations", Locations),
    Stage.PATCHES: ("Patches", Patches),
    Stage.VOTES: ("Votes", Votes),
    Stage.ENVIRONMENT: ("Environment", Plan),
    Stage.REPRODUCTION: ("Reproduction", Reproductions),
    Stage.TESTS: ("Tests", Trials),
    Stage.DECISION: ("Decision", Decision),
}
