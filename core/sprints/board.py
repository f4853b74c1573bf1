"""This module sorts a project's tasks into the columns of a board, and picks the sprint to show beside it."""

from core.sprints.history import ProjectHistory
from core.sprints.records import TaskVerdict


def board_columns(history: ProjectHistory) -> dict[str, list[TaskVerdict]]:
    """Returns the tasks' verdicts by column. Only an open task can be in Planned."""
    planned = history.planned
    open_verdicts = [verdict for verdict in history.marks if verdict.status == "open"]
    return {
        "Open": [verdict for verdict in open_verdicts if verdict.task not in planned],
        "Planned": [verdict for verdict in open_verdicts if verdict.task in planned],
        "Failed": [verdict for verdict in history.marks if verdict.status == "failed"],
        "Done": [verdict for verdict in history.marks if verdict.status == "done"],
    }


def newest_sprint_to_show(history: ProjectHistory) -> int:
    """Returns the number of the current sprint, or of the one before it while the current one has changed no file."""
    is_unchanged = history.snapshot == history.sprint_start
    if is_unchanged and history.sprint > 1:
        return history.sprint - 1
    return history.sprint
