"""What a job hands to its stage: the run's model behind its ledger and budget, and its sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from core.environments.build import prepare
from core.environments.plan import Plan, propose_plan
from core.llm.budget import Budget
from core.llm.endpoint import EndpointModel
from core.llm.keys import key_for
from core.llm.model import Model
from core.llm.offline import PasteModel, RecordedModel
from core.llm.prices import UNKNOWN_CONTEXT_TOKENS
from core.llm.sampler import Sampler
from core.progress import UNWATCHED, Progress
from core.runs.jobs import Task
from core.runs.ledger import StoredReports
from core.runs.run import Run
from core.runs.stages import Stage
from core.validate.runner import Runner, open_runner
from sandbox import Sandbox, SandboxError, choose_sandbox
from sandbox.docker import Docker

CONSENT = "To run the tests without isolation, choose the local sandbox."


@dataclass
class Work:
    run: Run
    """As it was at the task's parent."""
    task: Task
    progress: Progress = UNWATCHED

    @cached_property
    def sampler(self) -> Sampler | None:
        model, settings = self._model(), self.run.settings.model
        if model is None:
            return None
        ledger = self.run.ledger
        spent = [usage for usages in ledger.usage().values() for usage in usages]
        return Sampler(
            model,
            ledger,
            Budget(model, settings.max_cost, settings.max_tokens, spent),
            settings.concurrency,
            settings.samples_per_request,
            0 if settings.kind == "recorded" else self.task.first_sample,
            self.progress,
        )

    def _model(self) -> Model | None:
        settings = self.run.settings.model
        match settings.kind:
            case "endpoint":
                return EndpointModel(settings, key_for(self.run.home, settings.endpoint), self.progress)
            case "paste":
                return PasteModel(settings.context_tokens or UNKNOWN_CONTEXT_TOKENS)
            case "recorded":
                return RecordedModel(self.run.setup.recording)
            case "none":
                return None

    @contextmanager
    def runner(self, plan: Plan | None = None) -> Iterator[Runner]:
        """In the approved environment unless another is given, which is built now if it has not been."""
        run, checks = self.run, self.run.settings.checks
        plan = plan or run.plan
        sandbox = Docker(plan.image) if plan.kind == "image" else self._sandbox()
        environment = prepare(plan, run.case.origin, run.snapshot, sandbox, self.progress)
        reports = StoredReports(run.store, run.id, self.task.fresh_since)
        with open_runner(run.home, environment, checks.limits, checks.parallel, reports, self.progress) as runner:
            yield runner

    def _sandbox(self) -> Sandbox:
        wanted = self.run.settings.checks.sandbox
        try:
            return choose_sandbox(wanted)
        except SandboxError as error:
            if wanted == "auto" and self.task.stage != Stage.FILES and self._runs_only_bundled_code():
                return choose_sandbox("local")
            raise SandboxError(f"{error} {CONSENT}") from error

    def _runs_only_bundled_code(self) -> bool:
        run = self.run
        tested = [run.representative(group.label) for group in run.votes.kept]
        as_recorded = all(candidate.origin == "recorded" and not candidate.edited for candidate in tested)
        own_tests = self.task.test or (run.revision(Stage.REPRODUCTION) and len(run.reproductions.attempts) > 1)
        unchanged = run.plan == propose_plan(run.snapshot) and run.settings.model.kind == "recorded"
        return bool(run.setup.example) and as_recorded and unchanged and not own_tests
