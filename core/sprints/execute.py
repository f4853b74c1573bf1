"""Carrying a project on, as the job of its conversation."""

from functools import partial

from core.agents.conversation import Brief, Conversation
from core.agents.engine import Engine, Leader
from core.agents.execute import carry_out_here, converse
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.runs.settings import Settings
from core.sprints.actions import start_project
from core.sprints.agendas import TEAM
from core.sprints.process import Process
from core.sprints.project import Project
from core.sprints.records import Terms


def lead(conversation: Conversation, engine: Engine) -> Leader:
    terms = conversation.brief.process
    return engine if terms is None else Process(Terms.model_validate(terms), engine)


converse_or_develop = partial(converse, lead=lead)


def develop_unattended(
    home: Home, brief: Brief, settings: Settings, terms: Terms, team: str = TEAM, progress: Progress = UNWATCHED
) -> Project:
    """Start a project and carry it to its end in this process. Each backlog, plan and review is taken as it comes."""
    start = partial(start_project, home, brief, settings, terms, team, attended=False)
    return Project(carry_out_here(home, start, progress, lead))
