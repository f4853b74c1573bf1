"""What a job hands to its stage: the run's model behind its ledger and budget, and its sandbox."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

from core.environments.build import prepare, sandbox_of
from core.environments.plan import Plan, propose_plan
from core.home import Home
from core.llm.budget import Budget
from core.llm.endpoint import EndpointModel
from core.llm.keys import key_for
from core.llm.model import Model
from core.llm.offline import PasteModel, RecordedAnswer, RecordedModel
from core.llm.prices import UNKNOWN_CONTEXT_TOKENS
from core.llm.sampler import Sampler
from core.llm.settings import ModelSettings
from core.localize.coverage import Coverage
from core.localize.ranking import RankedFile, rank_files, rank_with_history
from core.policy import policy
from core.progress import UNWATCHED, Progress
from core.repo.history import history
from core.runs.jobs import Task
from core.runs.ledger import StoredReports
from core.runs.run import Run
from core.runs.stages import Stage
from core.runs.supervisor import Supervisor, with_runner
from core.validate.runner import Runner, open_runner
from sandbox import Sandbox, SandboxError, choose_sandbox

CONSENT = "To run the tests without isolation, choose the local sandbox."
T = TypeVar("T")


@dataclass
class Work:
    run: Run
    """As it was at the task's parent."""
    task: Task
    progress: Progress = UNWATCHED
    supervisor: Supervisor | None = None
    _rankings: dict[object, tuple[RankedFile, ...]] = field(default_factory=dict)

    @cached_property
    def sampler(self) -> Sampler | None:
        settings = self.run.settings.model
        model = model_for(self.run.home, settings, self.run.setup.recording, self.progress)
        if model is None:
            return None
        ledger = self.run.ledger
        spent = [usage for usages in ledger.usage().values() for usage in usages]
        return Sampler(
            model,
            ledger,
            Budget(
                model,
                settings.max_cost,
                settings.max_tokens,
                spent,
                self.supervisor.budget if self.supervisor else None,
            ),
            settings.concurrency,
            settings.samples_per_request,
            0 if settings.kind == "recorded" else self.task.first_sample,
            self.progress,
        )

    def ranking(self, embeddings: bool = False, coverage: Coverage | None = None) -> tuple[RankedFile, ...]:
        run, case, key = self.run, self.run.case, (embeddings, coverage)
        if self.supervisor is None:
            return rank_files(run.home, case.origin, case.issue, embeddings, coverage)
        if key not in self._rankings:
            task = partial(rank_with_history, run.snapshot, history(run.home, case.origin), case.issue, *key)
            self._rankings[key] = self.supervisor.call(task)
        return self._rankings[key]

    def in_sandbox(self, use: Callable[[Runner], T]) -> T:
        """`use` may be sent to a batch's worker, so it holds values only: no run, no model and no store."""
        run = self.run
        if self.supervisor:
            task = partial(with_runner, run.snapshot, run.case.origin, run.plan, run.settings.checks, use)
            return self.supervisor.call(task)
        with self.runner() as runner:
            return use(runner)

    @contextmanager
    def runner(self, plan: Plan | None = None) -> Iterator[Runner]:
        """In the approved environment unless another is given, which is built now if it has not been."""
        run, checks = self.run, self.run.settings.checks
        plan = plan or run.plan
        sandbox = sandbox_of(plan, self._sandbox)
        environment = prepare(plan, run.case.origin, run.snapshot, sandbox, self.progress)
        reports = StoredReports(run.store, run.id, self.task.fresh_since)
        with open_runner(run.home, environment, checks.limits, checks.parallel, reports, self.progress) as runner:
            yield runner

    def _sandbox(self) -> Sandbox:
        return sandbox_for(self.run.settings.checks.sandbox, self._runs_only_bundled_code)

    def _runs_only_bundled_code(self) -> bool:
        run = self.run
        if self.task.stage == Stage.FILES:
            return False
        tested = [run.representative(group.label) for group in run.votes.kept]
        as_recorded = all(candidate.origin == "recorded" and not candidate.edited for candidate in tested)
        own_tests = self.task.test or (run.revision(Stage.REPRODUCTION) and len(run.reproductions.attempts) > 1)
        unchanged = run.plan == propose_plan(run.snapshot) and run.settings.model.kind == "recorded"
        return bool(run.setup.example) and as_recorded and unchanged and not own_tests


def sandbox_for(wanted: str, only_bundled_code: Callable[[], bool]) -> Sandbox:
    try:
        return choose_sandbox(wanted)
    except SandboxError as error:
        if policy():
            raise
        if wanted == "auto" and only_bundled_code():
            return choose_sandbox("local")
        raise SandboxError(f"{error} {CONSENT}") from error


def model_for(
    home: Home, settings: ModelSettings, recording: Sequence[RecordedAnswer] = (), progress: Progress = UNWATCHED
) -> Model | None:
    match settings.kind:
        case "endpoint":
            return EndpointModel(settings, key_for(home, settings.endpoint), progress)
        case "paste":
            return PasteModel(settings.context_tokens or UNKNOWN_CONTEXT_TOKENS)
        case "recorded":
            return RecordedModel(recording)
        case "none":
            return None
