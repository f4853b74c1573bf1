"""From requirements to a program, in sprints: a process that leads one conversation of agents. Start with `process`."""

from core.sprints.execute import develop_unattended
from core.sprints.project import open_project
from core.sprints.records import Terms

__all__ = ["Terms", "develop_unattended", "open_project"]
