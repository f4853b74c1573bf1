from core.sprints.board import board_columns, newest_sprint_to_show
from tests.support import sprints


def task_numbers(history):
    return {name: [verdict.task.number for verdict in column] for name, column in board_columns(history).items()}


def test_a_planned_task_leaves_the_open_column(home):
    history = sprints.develop(home, *sprints.BACKLOG, *sprints.planning("1")).pool
    assert task_numbers(history) == {"Open": [2], "Planned": [1], "Failed": [], "Done": []}
    assert newest_sprint_to_show(history) == 1


def test_a_finished_sprint_is_shown_until_the_next_changes_a_file(home):
    history = sprints.develop(home, *sprints.BACKLOG, *sprints.sprint(1, "double", "2 * n", 4)).pool
    assert task_numbers(history) == {"Open": [2], "Planned": [], "Failed": [], "Done": [1]}
    assert history.sprint == 2
    assert newest_sprint_to_show(history) == 1
