"""Running a study. Its attempts are stored as they go, so the same command again pays for nothing twice."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from core.agents.conversation import Brief
from core.agents.rules import read_rules
from core.bench.functions.figures import Attempt
from core.bench.functions.problems import Problem
from core.bench.functions.tasks import PYTEST, Task, Verdict
from core.bench.unattended import Unattended
from core.environments.build import prepare
from core.environments.plan import Plan
from core.errors import InputError
from core.home import Home
from core.llm.budget import Budget, TotalBudget
from core.llm.model import Message, Model, Request, fenced_blocks
from core.llm.prompts import render
from core.llm.sampler import Sampler
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin, made_up
from core.runs.ledger import RunLedger
from core.runs.settings import Settings
from core.runs.work import model_for, sandbox_for
from core.sprints.project import Project
from core.sprints.records import Terms
from core.validate.runner import Runner, open_runner
from core.yaml_files import as_yaml

Solver = Literal["agents", "sprints", "one-shot", "reference", "empty"]
PLAN = Plan(kind="python", command=PYTEST)
RULES = Path(__file__).with_name("rules.yaml").read_text(encoding="utf-8")
_UNJUDGED = Verdict(False)


@dataclass
class Study:
    home: Home
    task: Task
    solver: Solver
    settings: Settings
    """Its cap on cost holds for the whole study."""
    rules: str
    temperature: float = 0
    progress: Progress = UNWATCHED
    terms: Terms = field(default_factory=Terms)
    """Of sprints, whose `rules` are the team."""

    @cached_property
    def _unattended(self) -> Unattended:
        return Unattended(self.home, self.settings)

    def carry_out(self, problems: Sequence[Problem], samples: int, workers: int) -> list[Attempt]:
        wanted = [(problem, sample) for problem in problems for sample in range(samples)]
        model, attempts = self._model(), list[Attempt]()
        spent = [self._ledger(*each).spent() for each in wanted]
        total = TotalBudget(model, self.settings.model.max_cost, float("inf"), spent) if model else None
        with self._runner(problems[0], workers) as runner:
            for attempt in self._unattended.each(
                lambda each: self._attempt(each[0], each[1], model, total, runner), wanted, workers
            ):
                attempts.append(attempt)
                said = "passes" if attempt.verdict.passed else f"fails. {attempt.verdict.reason}"
                self.progress.report(f"{attempt.problem} {said}", len(attempts), len(wanted))
        return attempts

    def _model(self) -> Model | None:
        if self.solver in ("reference", "empty"):
            return None
        if self.settings.model.kind != "endpoint":
            raise InputError("There is no model. Set OPENAI_API_KEY, or give --model and --base-url.")
        return model_for(self.home, self.settings.model)

    @contextmanager
    def _runner(self, problem: Problem, workers: int) -> Iterator[Runner]:
        origin, checks = self._origin(problem), self.settings.checks
        environment = prepare(PLAN, origin, origin.snapshot(self.home), sandbox_for(checks.sandbox, bool))
        with open_runner(self.home, environment, checks.limits, workers) as runner:
            yield runner

    def _origin(self, problem: Problem) -> Origin:
        return made_up(self.home, {path: text.encode() for path, text in self.task.files(problem).items()})

    def _goal(self, problem: Problem) -> str:
        if self.solver == "sprints":
            return render("bench/functions/requirements.jinja", problem=problem, file=self.task.file)
        return self.task.goal(problem, one_shot=self.solver == "one-shot")

    def _ledger(self, problem: Problem, sample: int) -> RunLedger:
        shape = self._goal(problem), sample, self.solver, self.rules, self.temperature, self.terms
        return self._unattended.ledger(*shape)

    def _attempt(
        self, problem: Problem, sample: int, model: Model | None, total: TotalBudget | None, runner: Runner
    ) -> Attempt:
        origin, ledger, attempt = (
            self._origin(problem),
            self._ledger(problem, sample),
            Attempt(problem.id, sample, _UNJUDGED),
        )
        if model is None:
            written = (self.task.reference if self.solver == "reference" else self.task.empty)(problem).encode()
        elif self.solver == "one-shot":
            written = self._one_shot(
                problem, sample, ledger, Budget(model, float("inf"), float("inf"), (), total), model
            )
        else:
            written, attempt = self._by_agents(problem, origin, ledger, total, attempt)
        verdict = self.task.judge(problem, origin.snapshot(self.home), written, runner)
        return replace(attempt, verdict=verdict, usage=ledger.spent())

    def _one_shot(self, problem: Problem, sample: int, ledger: RunLedger, budget: Budget, model: Model) -> bytes:
        sql = "INSERT OR IGNORE INTO runs VALUES (?, 'study', ?, '', '{}', ?, '{}', '')"
        ledger.store.rows(sql, ledger.run, problem.id, time.time())
        asked = [Message(role="user", content=self._goal(problem))]
        request = Request.of_chat("one-shot", model.name, asked, [], self.temperature)
        reply = Sampler(model, ledger, budget).answer(request, sample).reply
        blocks = fenced_blocks(f"{reply}\n```") or [reply]  # The last may be cut off.
        return self.task.from_code(problem, next((each for each in blocks if "def " in each), blocks[0])).encode()

    def _by_agents(
        self, problem: Problem, origin: Origin, ledger: RunLedger, total: TotalBudget | None, attempt: Attempt
    ) -> tuple[bytes, Attempt]:
        process = self.terms.model_dump() if self.solver == "sprints" else None
        brief = Brief(repository=origin.repository, goal=self._goal(problem), origin=origin, plan=PLAN, process=process)
        conversation = self._unattended.converse(ledger.run, brief, self._rules(), total, listed=False)
        ended = Project(conversation).standing if process else conversation.standing
        commands = Counter(
            result.call.name if result.outcome != "refused" else "(refused)"
            for turn in conversation.transcript.turns
            for result in turn.results
        )
        sprints = len(conversation.transcript.state.commits) if process else None
        attempt = replace(attempt, commands=commands, ended=ended, conversation=ledger.run, sprints=sprints)
        return conversation.snapshot.read(self.task.file) or b"", attempt

    def _rules(self) -> str:
        rules = read_rules(self.rules)
        agents = [agent.but(temperature=self.temperature or agent.temperature) for agent in rules.agents]
        limits = rules.limits.but(seconds=self.settings.checks.timeout)
        return as_yaml(
            rules.but(agents=agents, writable=self.task.writable, limits=limits).model_dump(
                mode="json", exclude_none=True
            )
        )
