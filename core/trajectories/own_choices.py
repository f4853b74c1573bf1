"""This module offers Patchbay's own runs and conversations for import into the library."""

from collections.abc import Iterable

from core.agents import open_conversation
from core.agents.listing import list_conversations
from core.errors import InputError
from core.home import Home
from core.runs import open_run
from core.runs.listing import list_runs
from core.trajectories.own_conversations import trajectory_of_conversation
from core.trajectories.own_runs import trajectory_of_run
from core.trajectories.trajectory import Trajectory


def own_run_titles(home: Home) -> dict[str, str]:
    """Returns a title for each run and then for each conversation, by id."""
    titles = {run.id: f"{run.title} ({run.project})" for run in list_runs(home)}
    for conversation in list_conversations(home):
        titles[conversation.id] = f"Agents: {conversation.title} ({conversation.project})"
    return titles


def own_trajectories(home: Home, ids: Iterable[str]) -> list[Trajectory]:
    """Returns these runs and conversations as trajectories. One without steps is refused, as it cannot be scored."""
    conversation_ids = {conversation.id for conversation in list_conversations(home)}
    trajectories = []
    for run_id in ids:
        if run_id in conversation_ids:
            trajectories.append(trajectory_of_conversation(open_conversation(home, run_id)))
        else:
            trajectories.append(trajectory_of_run(open_run(home, run_id)))
    if not all(trajectory.steps for trajectory in trajectories):
        raise InputError("One of these conversations has run no command yet.")
    return trajectories
