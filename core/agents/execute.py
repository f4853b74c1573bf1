"""Carrying a conversation on until it ends or needs the person, in the worker or in a command's own process."""

from collections.abc import Callable
from contextlib import closing
from functools import cache, partial

from core.agents.actions import NO_MODEL, start_conversation
from core.agents.conversation import Brief, Conversation, append, open_conversation
from core.agents.engine import Engine, Leader
from core.agents.handover import return_if_awaited
from core.agents.rules import DEFAULT_RULES, Agent
from core.agents.steps import Approval, Opening, Reply, State, Step, Transcript
from core.agents.voice import STAGE, Voice
from core.agents.workshop import Workshop
from core.errors import Cancelled
from core.home import Home
from core.llm.budget import Budget, TotalBudget
from core.llm.model import Model, ModelError
from core.llm.offline import RecordedModel
from core.llm.sampler import Sampler
from core.progress import UNWATCHED, Progress
from core.repo.capture import capture
from core.runs import jobs
from core.runs.attempts import attempting
from core.runs.jobs import Job, JobProgress
from core.runs.settings import Settings
from core.runs.store import Store, open_store
from core.runs.work import model_for, sandbox_for

Lead = Callable[[Conversation, Engine], Leader]


def converse_unattended(
    home: Home, brief: Brief, settings: Settings, rules: str = DEFAULT_RULES, progress: Progress = UNWATCHED
) -> Conversation:
    """Start a conversation and carry it to its end in this process. Whatever needs approval is denied."""
    return carry_out_here(home, partial(start_conversation, home, brief, settings, rules, attended=False), progress)


def carry_out_here(
    home: Home, start: Callable[[], Conversation], progress: Progress, lead: Lead | None = None
) -> Conversation:
    """Start a conversation, and carry out its job in this process."""
    store = open_store(home)
    with store.transaction():  # So that no worker takes the job.
        conversation = start()
        job = jobs.claim(store, conversation.id)
    try:
        converse(store, job, progress, lead=lead)
    except KeyboardInterrupt:
        jobs.cancel(store, conversation.id)
        raise
    finally:  # Whoever goes on with it in the browser is there to be asked.
        store.rows("UPDATE conversations SET attended = 1 WHERE run = ?", conversation.id)
    return conversation.reloaded()


def converse(
    store: Store,
    job: Job | None,
    echo: Progress = UNWATCHED,
    total: TotalBudget | None = None,
    lead: Lead | None = None,
) -> None:
    if job is None:
        return
    with attempting(store, job):
        conversation, progress = open_conversation(store.home, job.run), JobProgress(store, job, echo)
        steps, head = list(conversation.transcript.steps), conversation.head

        def keep(step: Step) -> None:
            nonlocal head
            with store.transaction():
                if progress.cancelled():
                    raise Cancelled("Cancelled.")
                head = append(store, job.run, head, step)
            steps.append(step)

        if not steps:
            keep(_opening(conversation, progress))
        engine = _engine(conversation, Transcript(steps).opening, progress, total)
        leader = lead(conversation, engine) if lead else engine
        with closing(engine.workshop):
            while step := leader.next_step(Transcript(steps)):
                keep(step)
        with store.transaction():
            if jobs.update(store, job, state="done", message=leader.awaits(Transcript(steps)) or ""):
                return_if_awaited(conversation.reloaded())


def _opening(conversation: Conversation, progress: Progress) -> Opening:
    home, brief = conversation.home, conversation.brief
    progress.report("Taking a snapshot of the repository")
    origin = brief.origin or capture(home, brief.repository, progress, may_be_empty=True)
    return Opening(goal=brief.goal, origin=origin, state=State(tree=origin.snapshot(home).with_files(brief.laid).tree))


def _engine(conversation: Conversation, opening: Opening, progress: Progress, total: TotalBudget | None) -> Engine:
    home, brief, settings, rules = conversation.home, conversation.brief, conversation.settings, conversation.rules
    recorded = settings.model.kind == "recorded"
    off_this_branch = sum(isinstance(entry.step, Reply) for entry in conversation.entries) - len(
        conversation.transcript.turns if conversation.path else ()
    )

    @cache
    def model(name: str) -> Model:
        if (found := model_for(home, settings.model.named(name), brief.recording, progress)) is None:
            raise ModelError(NO_MODEL)
        return found

    def sampler(agent: Agent) -> Sampler:
        ledger, caps = conversation.ledger, settings.model
        cost = caps.max_cost if rules.limits.cost is None else rules.limits.cost
        tokens = caps.max_tokens if rules.limits.tokens is None else rules.limits.tokens
        budget = Budget(model(agent.model), cost, tokens, ledger.usage().get(STAGE, []), total)
        return Sampler(model(agent.model), ledger, budget, progress=progress)

    def sample(transcript: Transcript) -> int:
        """After a rewind, the same prompt gets a new answer. A recording starts again from there."""
        if recorded and len(transcript.turns) >= (model("").supply(STAGE) or 0):
            raise ModelError("The recording holds no further answers. Choose another model in the settings to go on.")
        return len(transcript.turns) + (0 if recorded else off_this_branch)

    edited = any(
        isinstance(entry.step, Approval) and entry.step.call.name != "commit" for entry in conversation.entries
    )
    live = any(
        isinstance(entry.step, Reply) and entry.step.model != RecordedModel.name for entry in conversation.entries
    )
    changed = edited or live or rules.build or rules.lint or settings.checks.command
    bundled = bool(brief.example and recorded and not changed)
    sandbox = partial(sandbox_for, settings.checks.sandbox, lambda: bundled)
    workshop = Workshop(home, opening.origin, settings.checks, sandbox, brief.plan, brief.laid.keys(), progress)
    tools = settings.model.kind == "endpoint" and settings.model.tool_calls
    return Engine(rules, workshop, Voice(sampler, sample, tools, opening.origin.snapshot(home)), conversation.attended)
