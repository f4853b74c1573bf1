"""A run as it stood at one moment. It only reads; `actions` and `overrides` change the store."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, cast

from core.environments.plan import Plan
from core.errors import InputError
from core.home import Home
from core.localize.elements import Elements
from core.localize.files import Files
from core.localize.lines import Locations
from core.localize.ranking import RankedFile, rank_files
from core.records import Proposal
from core.repair.candidates import Candidate
from core.repair.patches import Patches
from core.repair.votes import Votes
from core.repo.languages import is_code
from core.repo.snapshot import Snapshot
from core.runs import jobs
from core.runs.jobs import Job
from core.runs.ledger import RunLedger
from core.runs.revisions import Revision, load_proposal, path_to, revisions_of
from core.runs.settings import Settings, Setup
from core.runs.stages import Case, Stage
from core.runs.store import Store, open_store
from core.validate.decision import Decision, ranked_groups
from core.validate.reproduction import Reproductions
from core.validate.verdicts import Trials

State = Literal["empty", "running", "waiting", "failed", "cancelled", "proposed", "approved", "stale"]


@dataclass(frozen=True)
class Run:
    store: Store
    id: str
    title: str
    project: str
    settings: Settings
    revisions: tuple[Revision, ...]
    """Of all branches, oldest first."""
    head: int | None
    job: Job | None
    """The unfinished one, if any."""
    owner: str = ""
    """Who started it."""
    person: str = ""
    """Who has opened it, and so signs what is decided through this view."""

    @property
    def home(self) -> Home:
        return self.store.home

    @property
    def setup(self) -> Setup:
        return _setup(self.store, self.id)

    @property
    def ledger(self) -> RunLedger:
        return RunLedger(self.store, self.id)

    def reloaded(self) -> "Run":
        return open_run(self.home, self.id, self.person)

    def at(self, revision: int | None) -> "Run":
        """The run as it was, or is on another branch, with that revision as its head."""
        return replace(self, head=revision, job=None)

    @cached_property
    def path(self) -> list[Revision]:
        """From the first revision to the head."""
        return path_to(self.head, self.revisions)

    def revision(self, stage: Stage) -> Revision | None:
        return next((revision for revision in reversed(self.path) if revision.stage == stage), None)

    def newest(self, stage: Stage) -> Revision | None:
        """On any branch. For a stale stage, this is what there is to read."""
        return next((revision for revision in reversed(self.revisions) if revision.stage == stage), None)

    def state(self, stage: Stage) -> State:
        if self.job and self.job.task.stage == stage:
            return "running" if self.job.active else cast(State, self.job.state)
        if revision := self.revision(stage):
            return "approved" if revision.kind == "approval" else "proposed"
        return "stale" if self.newest(stage) else "empty"

    @property
    def stage(self) -> Stage:
        """Where the run stands."""
        return self.job.task.stage if self.job else self.path[-1].stage if self.path else Stage.ISSUE

    def proposal(self, stage: Stage) -> Proposal:
        revision = self.revision(stage)
        if revision is None:
            raise InputError(f"The run has not reached {stage.label}.")
        return load_proposal(self.store, stage, revision.proposal)

    @property
    def case(self) -> Case:
        return cast(Case, self.proposal(Stage.ISSUE))

    @property
    def snapshot(self) -> Snapshot:
        return self.case.origin.snapshot(self.home)

    @property
    def plain_ranking(self) -> tuple[RankedFile, ...]:
        """Without the signals that take long, so that a page can wait for it."""
        return rank_files(self.home, self.case.origin, self.case.issue, False, None)

    @property
    def files(self) -> Files:
        return cast(Files, self.proposal(Stage.FILES))

    @property
    def elements(self) -> Elements:
        return cast(Elements, self.proposal(Stage.ELEMENTS))

    @property
    def locations(self) -> Locations:
        return cast(Locations, self.proposal(Stage.LINES))

    @property
    def patches(self) -> Patches:
        return cast(Patches, self.proposal(Stage.PATCHES))

    @property
    def votes(self) -> Votes:
        return cast(Votes, self.proposal(Stage.VOTES))

    @property
    def trials(self) -> Trials:
        return cast(Trials, self.proposal(Stage.TESTS))

    @property
    def decision(self) -> Decision:
        return cast(Decision, self.proposal(Stage.DECISION))

    @property
    def plan(self) -> Plan:
        return cast(Plan, self.proposal(Stage.ENVIRONMENT))

    def first_plan(self) -> Plan:
        """Before a person has had a say in it."""
        return self.setup.plan or self.settings.checks.plan_for(self.snapshot)

    @property
    def reproductions(self) -> Reproductions:
        return cast(Reproductions, self.proposal(Stage.REPRODUCTION))

    @property
    def edits_python(self) -> bool:
        """If not, a reproduction test is a script of the user's."""
        paths = [path for path in self.files.chosen if is_code(path)]
        return not paths or any(path.endswith(".py") for path in paths)

    def ranking(self, trials: Trials) -> list[str]:
        return ranked_groups(self.patches, self.votes, trials)

    def representative(self, group: str) -> Candidate:
        return self.patches.candidate(self.votes.group(group).representative)

    @property
    def patch(self) -> bytes | None:
        """The chosen diff, once the run has reached its decision."""
        chosen = self.decision.chosen if self.revision(Stage.DECISION) else None
        return self.patches.candidate(chosen).patch if chosen else None


def open_run(home: Home, run_id: str, person: str = "") -> Run:
    store = open_store(home)
    sql = "SELECT title, project, settings, owner FROM runs WHERE id = ? AND kind IN ('repair', 'batch')"
    row = store.row(sql, run_id)
    if row is None:
        raise InputError("There is no such run.")
    # The job first: if it finishes between the two reads, the revisions show that.
    job, revisions = jobs.latest(store, run_id), revisions_of(store, run_id)
    head = revisions[-1].id if revisions else None
    unfinished = job if job and job.task.head == head and job.state != "done" else None
    if job and not unfinished and job != jobs.latest(store, run_id):
        return open_run(home, run_id, person)
    settings = Settings.model_validate_json(row["settings"])
    return Run(store, run_id, row["title"], row["project"], settings, revisions, head, unfinished, row["owner"], person)


@lru_cache(maxsize=64)
def _setup(store: Store, run_id: str) -> Setup:
    return Setup.model_validate_json(store.rows("SELECT setup FROM runs WHERE id = ?", run_id)[0]["setup"])
