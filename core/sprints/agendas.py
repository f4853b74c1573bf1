"""The team, and the agenda of each kind of meeting. Both are YAML files beside this one."""

from functools import cache
from pathlib import Path

from core.agents.rules import Rules, read_rules
from core.errors import InputError
from core.records import Record
from core.sprints.records import Topic
from core.yaml_files import read_yaml

TEAM = Path(__file__).with_name("team.yaml").read_text(encoding="utf-8")


class Agenda(Record):
    title: str
    assistant: str
    instructor: str
    instructor_opens: bool = False
    reads: tuple[str, ...]
    work: str
    check: str


@cache
def agenda_of(topic: Topic) -> Agenda:
    file = Path(__file__).with_name("agendas.yaml")
    return Agenda.model_validate(read_yaml(file.read_bytes(), file.name)[topic])


def phase_title(topic: Topic, sprint: int) -> str:
    return f"Sprint {sprint}: " * (topic not in ("backlog", "delivery")) + agenda_of(topic).title


def read_team(text: str, name: str = "The team") -> Rules:
    team = read_rules(text, name)
    for role in read_rules(TEAM).agents:
        if (agent := team.agent(role.name)) is None or team.right(agent, "talk") != "allow":
            raise InputError(f"{name} needs an agent named {role.name}, who may talk.")
    return team
