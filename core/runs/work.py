"""What a job hands to its stage: the run's model behind its ledger and budget, and its sandbox."""

import hashlib
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from core.llm.budget import Budget
from core.llm.endpoint import EndpointModel
from core.llm.keys import key_for
from core.llm.model import Model
from core.llm.offline import PasteModel, RecordedModel
from core.llm.prices import UNKNOWN_CONTEXT_TOKENS
from core.llm.sampler import Sampler
from core.progress import UNWATCHED, Progress
from core.repo.snapshot import Snapshot
from core.runs.jobs import Task
from core.runs.run import Run
from core.validate.reports import Report
from core.validate.runner import Runner
from sandbox import Sandbox, SandboxError, choose_sandbox
from sandbox.interpreter import Interpreter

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

    @cached_property
    def runner(self) -> Runner:
        checks, repository = self.run.settings.checks, self.run.setup.repository
        checkout = Path(repository.location) if checks.python and not repository.is_url else None
        interpreter = Interpreter.find(checks.python or sys.executable)
        return Runner(self._sandbox(), interpreter, checks.timeout, checkout, self.progress)

    def _sandbox(self) -> Sandbox:
        try:
            return choose_sandbox(self.run.settings.checks.sandbox)
        except SandboxError as error:
            if self._runs_only_bundled_code():
                return choose_sandbox("local")
            raise SandboxError(f"{error} {CONSENT}") from error

    def _runs_only_bundled_code(self) -> bool:
        checks = self.run.settings.checks
        tested = [self.run.representative(group.label) for group in self.run.votes.kept]
        as_recorded = all(candidate.origin == "recorded" and not candidate.edited for candidate in tested)
        return bool(self.run.setup.example) and as_recorded and (checks.sandbox, checks.command) == ("auto", "")

    def run_tests(self, snapshot: Snapshot, command: str, changed: list[str]) -> Report:
        """A finished report is kept, so a resumed job, or one more candidate, repeats no other."""
        store, runner = self.run.store, self.runner
        key = hashlib.sha256(
            repr((snapshot.tree, command, runner.interpreter, runner.sandbox.name)).encode()
        ).hexdigest()
        if row := store.row("SELECT data FROM reports WHERE run = ? AND key = ?", self.run.id, key):
            return Report.model_validate_json(row["data"])
        report = runner.run(snapshot, command, changed)
        if not report.problem:
            store.rows("INSERT OR REPLACE INTO reports VALUES (?, ?, ?)", self.run.id, key, report.model_dump_json())
        return report
