"""A small project in sprints, from answers that the tests put together."""

from core.agents import Brief
from core.llm import ModelSettings
from core.repo import find_repository
from core.repo.capture import empty_repository
from core.runs import Settings
from core.sprints import Terms, actions
from core.sprints.project import Project
from core.sprints.records import Meeting
from core.validate import CheckSettings
from tests.support.agents import carry_on, recording, writing

YES = "/stop"
REQUIREMENTS = "Numbers\n\n- double doubles\n- triple triples\n"
BACKLOG = ["/talk to=Scrum Master 1. Double\n   - double(2) is 4\n2. Triple\n   - triple(2) is 6", YES]
REVIEWS = [YES] * 3
DELIVERY = ["/talk Import the modules from this folder, and run the tests with pytest.", YES]


def function(name, result):
    return writing(f"{name}.py", f'def {name}(n):\n    """Of a number."""\n    return {result}')


def planning(tasks):
    return [f"/talk\nGoal: Numbers\nTasks: {tasks}", YES]


def coding(*commands):
    return ["\n".join([*commands, "/talk Written."]), YES]


def checking(task, name, expected, start=None):
    test = writing(
        f"tests/test_{name}.py", f"from {name} import *\n\ndef test_it():\n    assert {name}(2) == {expected}"
    )
    return [f"{test}\n/talk\nTask {task}: tests/test_{name}.py\nStart: {start or f'python {name}.py'}", YES]


def review(then="sprint"):
    return [f"/talk Everything works, and every task is done.\nNext: {then}", YES]


def sprint(task, name, result, expected, *fixes, then="sprint"):
    work = [*coding(function(name, result)), *REVIEWS, *checking(task, name, expected)]
    return [*planning(task), *work, *fixes, *review(then)]


def develop(home, *answers, folder=None, attended=False, model=None, **terms):
    """As far as it goes without the owner."""
    repository = find_repository(str(folder)) if folder else empty_repository(home)
    brief = Brief(repository=repository, goal=REQUIREMENTS, recording=recording(answers))
    settings = Settings(model=model or ModelSettings(kind="recorded"), checks=CheckSettings(sandbox="local"))
    return go(actions.start_project(home, brief, settings, Terms(**terms), attended=attended))


def go(conversation):
    return Project(carry_on(conversation))


def statuses(project):
    return [mark.status for mark in project.pool.marks]


def meetings(project, topic=None):
    return [meeting for meeting in project.pool.all(Meeting) if topic in (None, meeting.topic)]
