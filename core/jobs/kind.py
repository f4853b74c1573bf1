"""What the worker and the commands `runs`, `resume` and `cancel` need to know of a kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from core.home import Home
from core.jobs.job import Payload
from core.jobs.leases import Lease

WorkState = Literal["queued", "running", "interrupted", "waiting", "failed", "cancelled", "finished"]
"""Interrupted work has lost its process. Waiting work needs a person's decision, or a pasted answer."""


@dataclass(frozen=True)
class ListedWork:
    """A ListedWork is one line of `patchbay runs`."""

    subject: str
    kind: str
    title: str
    state: WorkState
    started: float


@dataclass(frozen=True)
class JobKind:
    payload_type: type[Payload]
    carry_out: Callable[[Lease], object]
    """Does the work. A job can be run again after any interruption, so this must skip what is already stored."""
    list_work: Callable[[Home], list[ListedWork]] | None = None
    """Lists the subjects. Without it, each subject is listed with the title and the state of its latest job."""
