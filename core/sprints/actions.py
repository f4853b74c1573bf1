"""What the product owner can do. Pausing, remarks, rewinding and settings are those of any conversation."""

from collections.abc import Collection

from core.agents.actions import decide, note, said, start_conversation
from core.agents.conversation import Brief, Conversation
from core.errors import InputError
from core.home import Home, expanded
from core.repo.branch import commit_to_branch, write_repository
from core.runs.settings import Settings
from core.sprints import reading
from core.sprints.agendas import TEAM, read_team
from core.sprints.project import Project
from core.sprints.records import (
    Accepted,
    Decidable,
    Delivery,
    Review,
    Revised,
    SentBack,
    SprintPlan,
    Terms,
    Ticks,
    as_minute,
)


def start_project(
    home: Home, brief: Brief, settings: Settings, terms: Terms, team: str = TEAM, *, attended: bool = True
) -> Conversation:
    """The brief's goal is the requirements."""
    read_team(team)
    brief = brief.but(goal=said(brief.goal, "text of the requirements"), process=terms.model_dump())
    return start_conversation(home, brief, settings, team, attended=attended)


def approve(conversation: Conversation) -> Conversation:
    pending = _pending(conversation)
    if isinstance(pending, Delivery):
        raise InputError("The project is delivered.")
    pool = Project(conversation).pool
    if isinstance(pending, SprintPlan) and pool.unfinished and not pool.planned:
        raise InputError("The plan has no task. Tick one on the board.")
    return decide(conversation, as_minute(Accepted()))


def send_back(conversation: Conversation, remark: str) -> Conversation:
    """A backlog or a plan is made anew. A review goes back to development, and a delivery to the backlog."""
    _pending(conversation)
    return decide(conversation, as_minute(SentBack(remark=said(remark, "remark"))))


def edit_backlog(conversation: Conversation, text: str) -> Conversation:
    """A task that reads differently is open again."""
    _pending(conversation)
    backlog = reading.backlog(said(text, "backlog"))
    return _note(conversation, Revised(record=backlog))


def toggle_task(conversation: Conversation, number: int) -> Conversation:
    """Into the plan that waits, or out of it."""
    plan, unfinished = _pending(conversation), [task.number for task in Project(conversation).pool.unfinished]
    if not isinstance(plan, SprintPlan) or number not in unfinished:
        raise InputError("Only a task that is not done can be planned, and only while a plan waits.")
    tasks = [each for each in unfinished if (each in plan.tasks) != (each == number)]
    return _note(conversation, Revised(record=plan.but(tasks=tasks)))


def overrule(conversation: Conversation) -> Conversation:
    """Approve the review, but deliver where it asks for another sprint, and the other way round."""
    if not isinstance(review := _pending(conversation), Review):
        raise InputError("No review waits.")
    with conversation.store.transaction():
        return approve(_note(conversation, Revised(record=review.but(deliver=not review.deliver))))


def tick(conversation: Conversation, met: Collection[int]) -> Conversation:
    project = Project(conversation)
    if not isinstance(_pending(conversation), Delivery):
        raise InputError("Requirements are ticked off once the project is delivered.")
    return _note(conversation, Ticks(met=tuple(place for place in range(len(project.requirements)) if place in met)))


def apply(project: Project, folder: str, branch: str) -> str:
    """Each sprint becomes a commit: in an empty folder for a new project, or else on a branch. Says what was done."""
    origin, path = project.pool.transcript.opening.origin, expanded(folder.strip()).absolute()
    if not folder.strip():
        raise InputError("Name a folder.")
    if project.is_new:
        write_repository(path, project.changes)
        return f"The project is in {path}."
    if origin.commit is None or origin.repository.is_url:
        raise InputError(f"{origin.repository.location} is no local git repository with a commit. Use the diff.")
    commit_to_branch(path, origin.commit, project.changes, branch)
    return f"The sprints are on a new branch. To see them: git switch {branch}"


def _pending(conversation: Conversation) -> Decidable:
    if (pending := Project(conversation).pool.pending) is None:
        raise InputError("Nothing waits for your decision.")
    return pending


def _note(conversation: Conversation, entry: Revised | Ticks) -> Conversation:
    """Sets nobody to work."""
    note(conversation, as_minute(entry))
    return conversation.reloaded()
