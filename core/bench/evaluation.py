"""Grades in the store: each distinct patch of an instance is graded once, whichever systems made it."""

import hashlib
from collections.abc import Collection, Iterable
from functools import partial

from core.bench.datasets import Dataset
from core.bench.grading import LOG_KEPT, Grade, grade
from core.bench.places import functions_edited
from core.environments.failures import SetupFailed
from core.errors import Cancelled, PatchbayError
from core.repo.capture import Origin
from core.runs.supervisor import Supervisor, with_runner
from core.store import grade_table
from core.store.database import transaction
from core.validate.settings import CheckSettings
from sandbox import SandboxError


def grade_key(digest: str, patch: bytes) -> str:
    return hashlib.sha256(digest.encode() + patch).hexdigest()


def stored_grades(dataset: Dataset, keys: Iterable[str]) -> dict[str, Grade]:
    rows = grade_table.json_by_key(dataset.home, keys).items()
    return {key: Grade.model_validate_json(data) for key, data in rows}


def grade_of(dataset: Dataset, instance: str, patch: bytes) -> Grade | None:
    return next(iter(stored_grades(dataset, [grade_key(dataset.digest(instance), patch)]).values()), None)


def evaluate(
    dataset: Dataset,
    instance: str,
    patches: Collection[bytes],
    checks: CheckSettings,
    supervisor: Supervisor,
    *,
    again: bool,
) -> Grade:
    """Grade those that have no grade yet. Returns the gold patch's, which tells whether the environment is fit."""
    solution, digest = dataset.solution(instance), dataset.digest(instance)
    keys = {patch: grade_key(digest, patch) for patch in [solution.patch, *patches]}
    known = {} if again else stored_grades(dataset, keys.values())
    wanted = [patch for patch, key in keys.items() if key not in known or known[key].status == "environment"]
    if not wanted:
        return known[keys[solution.patch]]
    try:
        home, problem, workplace = dataset.home, dataset.problem(instance), dataset.workplace
        origin = workplace.origin(home, problem)
        note_functions(dataset, instance, origin)
        snapshot, plan = origin.snapshot(home), workplace.plan(home, problem, origin, checks)
        grading = partial(grade, snapshot, plan.command, solution, wanted)
        grades = supervisor.call(partial(with_runner, snapshot, origin, plan, checks, grading))
    except Cancelled:
        raise
    except (PatchbayError, SandboxError) as error:
        log = error.log[-LOG_KEPT:] if isinstance(error, SetupFailed) else ""
        grades = {solution.patch: Grade(status="environment", reason=str(error), log=log)}
        if (before := grade_of(dataset, instance, solution.patch)) and before.status != "environment":
            return grades[solution.patch]  # A passing outage must not take the instance out of every system's share.
    with transaction(dataset.home):
        for patch, each in grades.items():
            grade_table.save(dataset.home, grade_key(digest, patch), each.model_dump_json())
    return grades[solution.patch]


def note_functions(dataset: Dataset, instance: str, origin: Origin) -> None:
    """While the repository is at hand, so that a report needs none."""
    dataset.keep_functions(instance, functions_edited(origin.snapshot(dataset.home), dataset.solution(instance).patch))
