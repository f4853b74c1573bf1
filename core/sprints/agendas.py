"""This module reads the team and the agenda of each kind of meeting, from the YAML files beside it."""

from functools import cache
from pathlib import Path

from core.agents.rules import Rules, read_rules
from core.errors import InputError
from core.formats.yaml_files import read_yaml
from core.records import Record
from core.sprints.records import Topic

TEAM = Path(__file__).with_name("team.yaml").read_text(encoding="utf-8")
TOPICS_OUTSIDE_SPRINTS = ("backlog", "delivery")


class Agenda(Record):
    """An Agenda defines one kind of meeting. The assistant does the work, and the instructor checks it."""

    title: str
    assistant: str
    instructor: str
    instructor_opens: bool = False
    """This is true if the instructor speaks first, as in a code review."""
    sections: tuple[str, ...]
    """These sections of briefing.jinja make up the meeting's briefing."""
    assistant_prompt: str
    instructor_prompt: str


@cache
def agenda_of(topic: Topic) -> Agenda:
    file = Path(__file__).with_name("agendas.yaml")
    return Agenda.model_validate(read_yaml(file.read_bytes(), file.name)[topic])


def phase_title(topic: Topic, sprint: int) -> str:
    """Returns a title such as "Sprint 2: Planning", or just "Backlog" for a meeting outside the sprints."""
    title = agenda_of(topic).title
    return title if topic in TOPICS_OUTSIDE_SPRINTS else f"Sprint {sprint}: {title}"


def read_team(text: str, name: str = "The team") -> Rules:
    """Parses a team's rules, and checks that they have every role of the default team."""
    team = read_rules(text, name)
    for role in read_rules(TEAM).agents:
        agent = team.agent(role.name)
        if agent is None or team.right(agent, "talk") != "allow":
            raise InputError(f"{name} needs an agent named {role.name}, who may talk.")
    return team
