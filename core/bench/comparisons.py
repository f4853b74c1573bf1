"""This module starts the jobs that compare patches with the gold patch, and reads what they have stored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from core.bench.datasets import Dataset
from core.bench.patch_comparison import ComparisonOutcome, PatchComparison
from core.bench.planning import batch_settings
from core.errors import InputError
from core.home import Home
from core.jobs import queue
from core.jobs.job import Job, Payload
from core.store import comparison_table, overviews, prediction_table
from core.store.database import transaction
from core.validate.settings import CheckSettings


class ComparisonJob(Payload):
    """A ComparisonJob compares the distinct patches of some instances with their gold patches."""

    kind = "comparison"
    restarts = False  # It can take hours, as grading does, so only a person starts it again.

    dataset: str
    instances: tuple[str, ...]
    checks: CheckSettings
    workers: int = Field(ge=1, le=256)
    again: bool = False
    """If this is set, the patches that have been compared already are compared too."""

    @property
    def title(self) -> str:
        compared = self.instances[0] if len(self.instances) == 1 else self.dataset
        return f"The patches of {compared}, beside the gold patch"


@dataclass(frozen=True)
class ComparisonState:
    """A ComparisonState holds one patch's stored comparison, and the latest jobs that would make it."""

    comparison: PatchComparison | None
    instance_job: Job | None
    dataset_job: Job | None

    @property
    def active_jobs(self) -> list[Job]:
        return [job for job in (self.instance_job, self.dataset_job) if job and job.active]

    @property
    def stopped_job(self) -> Job | None:
        """Returns the newest job, if it has failed or was cancelled."""
        jobs = [job for job in (self.instance_job, self.dataset_job) if job]
        newest = max(jobs, key=lambda job: job.id, default=None)
        return newest if newest and newest.state in ("failed", "cancelled") else None


class ComparisonRow(NamedTuple):
    instance_id: str
    candidate: str
    outcome: ComparisonOutcome
    description: str


def comparison_subject(dataset: Dataset, instance_id: str = "") -> str:
    """One instance has a subject apart from its data set's, so that an annotator need not wait for its turn."""
    digest = hashlib.sha256(f"{dataset.name}\n{instance_id}".encode()).hexdigest()
    return f"comparison-{digest[:8]}"


def comparison_state(dataset: Dataset, instance_id: str, candidate: str) -> ComparisonState:
    """Reads all that a page shows of a patch's comparison, in one query."""
    subjects = (comparison_subject(dataset, instance_id), comparison_subject(dataset))
    data, rows = overviews.comparison_json_and_jobs(dataset.home, dataset.name, instance_id, candidate, subjects)
    jobs = {row.subject: Job.from_row(row) for row in rows}
    comparison = PatchComparison.model_validate_json(data) if data else None
    return ComparisonState(comparison, instance_job=jobs.get(subjects[0]), dataset_job=jobs.get(subjects[1]))


def stored_comparisons(dataset: Dataset, instance_id: str) -> dict[str, PatchComparison]:
    """Returns the comparisons of an instance's patches by the patches' ids, whichever data set they were made in."""
    stored = comparison_table.json_by_candidate(dataset.home, dataset.digest(instance_id))
    return {candidate: PatchComparison.model_validate_json(data) for candidate, data in stored.items()}


def comparison_rows(home: Home, job: ComparisonJob) -> list[ComparisonRow]:
    """Returns a row for each compared patch of the job's instances."""
    dataset = Dataset(home, job.dataset)
    stored = {instance_id: stored_comparisons(dataset, instance_id) for instance_id in job.instances}
    rows = []
    for instance_id, candidate in prediction_table.distinct_candidates(home, dataset.name):
        if comparison := stored.get(instance_id, {}).get(candidate):
            rows.append(ComparisonRow(instance_id, candidate, comparison.outcome, comparison.describe()))
    return rows


def plan_comparison(dataset: Dataset, ids: Sequence[str], *, again: bool = False) -> ComparisonJob:
    """Returns the job for those of these instances that have patches, in the order in which annotators get them."""
    with_patches = {instance_id for instance_id, _ in prediction_table.distinct_candidates(dataset.home, dataset.name)}
    instances = sorted(with_patches.intersection(ids))
    if not instances:
        raise InputError(f"These instances of {dataset.name} have no predicted patches. Import some, or run a batch.")
    settings = batch_settings(dataset.home)
    return ComparisonJob(
        dataset=dataset.name, instances=instances, checks=settings.each.checks, workers=settings.workers, again=again
    )


def start_comparison(dataset: Dataset, instance_id: str = "", *, again: bool = False) -> None:
    """Queues the job for one instance, or else for all. If somebody has just started that job, it goes on."""
    subject = comparison_subject(dataset, instance_id)
    payload = plan_comparison(dataset, [instance_id] if instance_id else dataset.ids, again=again)
    with transaction(dataset.home):
        job = queue.latest_job(dataset.home, subject)
        if job is None or not job.active:
            queue.enqueue(dataset.home, subject, payload)
