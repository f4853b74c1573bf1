"""All conversations at a glance, read in one query."""

from dataclasses import dataclass
from typing import cast

from core.agents.conversation import Standing
from core.home import Home
from core.runs.store import open_store

_QUERY = """
    SELECT runs.id, title, project, coalesce(head.time, created) AS time, job.state, job.message,
           json_extract(head.data, '$.ended') AS ended, json_type(setup, '$.process') = 'object' AS led
    FROM conversations JOIN runs ON runs.id = conversations.run
    LEFT JOIN steps AS head ON head.id = (SELECT max(id) FROM steps WHERE run = runs.id)
    JOIN jobs AS job ON job.id = (SELECT max(id) FROM jobs WHERE run = runs.id)
    WHERE runs.kind = 'conversation'
    ORDER BY time DESC
"""


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    project: str
    time: float
    standing: Standing
    led: bool
    """By a process, such as sprints."""

    @property
    def waits(self) -> bool:
        return self.standing not in ("running", "stop")


def list_conversations(home: Home) -> list[Listed]:
    """Those that wait for a person first, then the newest."""
    listed = []
    for row in open_store(home).rows(_QUERY):
        standing = {"queued": "running", "done": row["ended"] or row["message"]}.get(row["state"], row["state"])
        about = row["id"], row["title"], row["project"], row["time"]
        listed.append(Listed(*about, cast(Standing, standing), bool(row["led"])))
    return sorted(listed, key=lambda each: not each.waits)


def waiting_conversations(home: Home) -> list[Listed]:
    return [each for each in list_conversations(home) if each.waits]
