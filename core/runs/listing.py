"""All runs at a glance, read in one query."""

from dataclasses import dataclass
from typing import cast

from core.home import Home
from core.runs.jobs import Task
from core.runs.run import State
from core.runs.stages import Stage
from core.runs.store import open_store

TOUCHED = """(EXISTS (SELECT 1 FROM revisions WHERE run = runs.id AND author = 'person')
              OR EXISTS (SELECT 1 FROM jobs WHERE run = runs.id AND NOT supervised))"""
"""Of a batch's run, in SQL: a person has decided something in it, or asked for something."""
_QUERY = f"""
    SELECT runs.id, title, project, coalesce(head.time, created) AS time,
           head.id AS head, head.stage, head.kind, job.task, job.state
    FROM runs
    LEFT JOIN revisions AS head ON head.id = (SELECT max(id) FROM revisions WHERE run = runs.id)
    LEFT JOIN jobs AS job ON job.id = (SELECT max(id) FROM jobs WHERE run = runs.id) AND job.state != 'done'
    WHERE runs.kind = 'repair' OR (runs.kind = 'batch' AND {TOUCHED})
    ORDER BY time DESC
"""


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    project: str
    time: float
    stage: Stage
    state: State

    @property
    def waits(self) -> bool:
        return self.state not in ("running", "approved")


def list_runs(home: Home) -> list[Listed]:
    """Those that wait for a person first, then the newest. A batch's are left out until a person takes over."""
    listed = []
    for row in open_store(home).rows(_QUERY):
        task = Task.model_validate_json(row["task"]) if row["task"] else None
        if task and task.head == row["head"]:
            stage, state = task.stage, "running" if row["state"] == "queued" else row["state"]
        else:
            stage, state = Stage(row["stage"]), "approved" if row["kind"] == "approval" else "proposed"
        listed.append(Listed(row["id"], row["title"], row["project"], row["time"], stage, cast(State, state)))
    return sorted(listed, key=lambda run: not run.waits)


def next_waiting(home: Home, after: str) -> tuple[Listed | None, int]:
    """The waiting run that follows this one, in the order in which they were started; and how many others wait."""
    order = [row["id"] for row in open_store(home).rows("SELECT id FROM runs ORDER BY created")]
    place = order.index(after)
    waiting = {run.id: run for run in list_runs(home) if run.waits}
    others = [waiting[run] for run in order[place + 1 :] + order[:place] if run in waiting]
    return next(iter(others), None), len(others)
