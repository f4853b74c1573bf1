"""Carrying a project on. A project is a conversation, so the two share one kind of job."""

from functools import partial

from core.agents.conversation import Brief, Conversation, ConversationJob
from core.agents.engine import ConversationDriver, Engine
from core.agents.execute import carry_out_here, converse
from core.agents.listing import list_conversations_as_work
from core.home import Home
from core.jobs.kind import JobKind
from core.jobs.leases import Lease
from core.llm.budget import TotalBudget
from core.progress import UNWATCHED, Progress
from core.runs.settings import Settings
from core.sprints.actions import start_project
from core.sprints.agendas import TEAM
from core.sprints.process import SprintProcess
from core.sprints.project import Project
from core.sprints.records import Terms


def choose_leader(conversation: Conversation, engine: Engine) -> ConversationDriver:
    """The sprints' process leads a project, and the engine leads any other conversation."""
    terms = conversation.brief.process
    return engine if terms is None else SprintProcess(Terms.model_validate(terms), engine)


def converse_or_develop(lease: Lease, total_budget: TotalBudget | None = None) -> None:
    converse(lease, total_budget, choose_leader)


def develop_unattended(
    home: Home, brief: Brief, settings: Settings, terms: Terms, team: str = TEAM, progress: Progress = UNWATCHED
) -> Project:
    """Starts a project, and carries it to its end in this process. Each backlog, plan and review is accepted."""
    start = partial(start_project, home, brief, settings, terms, team, attended=False)
    return Project(carry_out_here(home, start, progress, choose_leader))


CONVERSATION_JOBS = JobKind(ConversationJob, converse_or_develop, list_conversations_as_work)
