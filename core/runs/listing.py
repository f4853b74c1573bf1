"""All runs at a glance, read in one query."""

from dataclasses import dataclass
from functools import lru_cache

from core.home import Home
from core.runs.run import State
from core.runs.stages import Stage
from core.runs.store import Store, open_store

TOUCHED = """(EXISTS (SELECT 1 FROM revisions WHERE run = runs.id AND author = 'person')
              OR EXISTS (SELECT 1 FROM jobs WHERE run = runs.id AND NOT supervised))"""
"""Of a batch's run, in SQL: a person has decided something in it, or asked for something."""
_QUERY = f"""
    SELECT json_array(runs.id, title, project, owner, created, coalesce(head.time, created),
           coalesce(json_extract(job.task, '$.stage'), head.stage),
           coalesce(replace(job.state, 'queued', 'running'), iif(head.kind = 'approval', 'approved', 'proposed'))
    ) AS value
    FROM runs
    LEFT JOIN revisions AS head ON head.id = (SELECT max(id) FROM revisions WHERE run = runs.id)
    LEFT JOIN jobs AS job ON job.id = (SELECT max(id) FROM jobs WHERE run = runs.id) AND job.state != 'done'
        AND json_extract(job.task, '$.head') IS head.id
    WHERE (runs.kind = 'repair' OR (runs.kind = 'batch' AND {TOUCHED})) AND owner = coalesce(?, owner)
"""


@dataclass(frozen=True)
class Listed:
    id: str
    title: str
    project: str
    time: float
    stage: Stage
    state: State
    owner: str
    created: float

    @property
    def waits(self) -> bool:
        return self.state not in ("running", "approved")


def list_runs(home: Home, owner: str | None = None) -> list[Listed]:
    """Those that wait for a person first, then the newest. A batch's are left out until a person takes over."""
    store = open_store(home)
    return _listed(store, owner, store.stamp())


@lru_cache(maxsize=4)
def _listed(store: Store, owner: str | None, stamp: object) -> list[Listed]:
    listed = []
    for key, title, project, who, created, time, stage, state in store.table(_QUERY, owner):
        listed.append(Listed(key, title, project, time, Stage(stage), state, who, created))
    return sorted(listed, key=lambda run: (not run.waits, -run.time))


def next_waiting(home: Home, after: str, owner: str | None = None) -> tuple[Listed | None, int]:
    """The waiting run that follows this one, in the order in which they were started; and how many others wait."""
    started = open_store(home).rows("SELECT created FROM runs WHERE id = ?", after)[0][0]
    others = [run for run in list_runs(home, owner) if run.waits and run.id != after]
    return min(others, key=lambda run: (run.created < started, run.created), default=None), len(others)
