"""The list of all conversations, which is read without opening any of them."""

from dataclasses import dataclass
from typing import cast

from core.agents.conversation import ConversationState
from core.home import Home
from core.jobs.kind import ListedWork, WorkState
from core.store import overviews
from core.store.overviews import ConversationOverview

_WORK_STATES: dict[ConversationState, WorkState] = {
    "running": "running",
    "failed": "failed",
    "error": "failed",
    "cancelled": "cancelled",
    "stop": "finished",
}


@dataclass(frozen=True)
class ListedConversation:
    id: str
    title: str
    project: str
    time: float
    """When the conversation last changed."""
    standing: ConversationState
    is_project: bool
    """Whether sprints lead it."""
    created: float

    @property
    def waits(self) -> bool:
        """Whether the conversation needs a person."""
        return self.standing not in ("running", "stop")


def list_conversations(home: Home) -> list[ListedConversation]:
    """Returns the waiting conversations first, and then the newest."""
    conversations = [
        ListedConversation(
            id=row.id,
            title=row.title,
            project=row.project,
            time=row.changed,
            standing=cast(ConversationState, _state_of(row)),
            is_project=bool(row.is_project),
            created=row.created,
        )
        for row in overviews.conversations(home)
    ]
    return sorted(conversations, key=lambda conversation: not conversation.waits)


def _state_of(row: ConversationOverview) -> str:
    if row.job_state == "done":
        return row.ended or row.job_message
    return "running" if row.job_state == "queued" else row.job_state


def waiting_conversations(home: Home) -> list[ListedConversation]:
    return [conversation for conversation in list_conversations(home) if conversation.waits]


def list_conversations_as_work(home: Home) -> list[ListedWork]:
    return [
        ListedWork(
            subject=conversation.id,
            kind="project" if conversation.is_project else "conversation",
            title=conversation.title,
            state=_WORK_STATES.get(conversation.standing, "waiting"),
            started=conversation.created,
        )
        for conversation in list_conversations(home)
    ]
