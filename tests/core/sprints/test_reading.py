from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import InputError
from core.sprints import reading
from core.sprints.records import BacklogTask
from core.sprints.requirements import read_requirements, single_requirements

TASKS = (
    BacklogTask(number=1, title="Add", criteria=("It adds", "It saves")),
    BacklogTask(number=2, title="List", criteria=("It lists",)),
)
WORDS = st.from_regex(r"[a-z][a-z `.-]{0,20}[a-z]", fullmatch=True)


@pytest.mark.parametrize(
    "text",
    [
        "Here it is:\n\n1. Add\n   - It adds\n   - It saves\n\n2. List\n   - It lists\n\nThat is all.",
        "### Task 1: Add\r\n**Acceptance criteria:**\r\n1. It adds\r\n2. It saves\r\n### Task 2: List\r\n1. It lists",
        "**1) Add**\n* [ ] It adds\n* [x] It saves\n**2) List**\nAcceptance criteria: It lists",
        "```\n1. Add\n\t1. It adds\n\t1.2 It saves\n2. List\n\t• It lists\n```",
    ],
)
def test_a_backlog_is_read_in_the_ways_that_it_is_written(text):
    assert reading.read_backlog(text).tasks == TASKS


@given(st.lists(st.tuples(WORDS, st.lists(WORDS, min_size=1, max_size=3)), min_size=1, max_size=12))
def test_a_backlog_comes_back_from_the_editor_as_it_was(drafts):
    tasks = tuple(
        BacklogTask(number=number, title=title, criteria=criteria) for number, (title, criteria) in enumerate(drafts, 1)
    )
    assert reading.read_backlog("\n".join(map(str, tasks))).tasks == tasks


@given(
    st.lists(
        st.sampled_from(["1. a", "  - b", "  c", "", "Tasks: 1-2", "Task 1: a.py", "Start:", "```", "Next:", "2."])
    )
)
def test_what_is_read_is_complete_and_all_else_is_refused(lines):
    text = "\n".join(lines)
    with suppress(InputError):
        assert all(task.criteria for task in reading.read_backlog(text).tasks)
    with suppress(InputError):
        assert reading.read_sprint_plan(text, TASKS).tasks
    with suppress(InputError):
        assert reading.read_tests_by_task(text, TASKS[:1], TASKS)[1]


@pytest.mark.parametrize("tasks", ["Tasks: 1, 2", "**Tasks:** 1-2", "- tasks: #2 (for 10 rows) and #1", "Tasks:\n1, 2"])
def test_a_plan_names_tasks(tasks):
    plan = reading.read_sprint_plan(f"**Goal:** All of it\n{tasks}", TASKS)
    assert plan.goal == "All of it"
    assert plan.tasks == (1, 2)


def test_a_task_that_is_done_cannot_be_planned():
    with pytest.raises(InputError, match="numbers from: 2"):
        reading.read_sprint_plan("Tasks: 1, 2", TASKS[1:])


def test_tests_and_the_start_command_may_come_in_markdown():
    text = "- **Task 1:** `t/test_a.py::A::test_x`,\n  t/test_b.py.\n"
    text += "Task 2 (List): t/test_c.py\n\nSee a.py.\nStart: `python a.py` (quick)"
    assert reading.read_tests_by_task(text, TASKS, TASKS) == {
        1: ("t/test_a.py::A::test_x", "t/test_b.py"),
        2: ("t/test_c.py",),
    }
    assert (
        reading.read_start_command(text)
        == reading.read_start_command("Start:\n```sh\npython a.py\n```")
        == "python a.py"
    )


@pytest.mark.parametrize(
    "saved",
    [
        b"# Title\nAbout it.\n\n- It adds two numbers.\n- It lists.\n\nThanks",
        b"\xef\xbb\xbf 1) It adds\r\n    two numbers.\r\n\r\n 2) It lists.\r\n```\r\n- not one\r\n```",
        b"# Title\nIt adds two\nnumbers. It lists.",
    ],
)
def test_requirements_are_a_list_or_else_sentences(saved):
    assert single_requirements(read_requirements(saved, "r.md")) == ["It adds two numbers.", "It lists."]


def test_a_review_that_could_mean_either_is_asked_for_again():
    assert reading.asks_to_deliver("Next: **Deliver**, no sprint") is True
    assert reading.asks_to_deliver("Next: another sprint") is False
    with pytest.raises(InputError, match="End with the line"):
        reading.asks_to_deliver("Next: do not deliver yet")
