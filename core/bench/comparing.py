"""Carrying out a `ComparisonJob`. As in grading, the store stays in this process, and workers run the code."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial

from core.bench.comparisons import ComparisonJob, stored_comparisons
from core.bench.datasets import Dataset
from core.bench.patch_comparison import PatchComparison, compare_patches
from core.bench.predictions import candidate_id, predictions_for_instance
from core.errors import Cancelled
from core.issues.issue import issue_text
from core.jobs.failures import failure_from
from core.jobs.kind import JobKind
from core.jobs.leases import Lease
from core.jobs.packed_tasks import pack_task
from core.jobs.workers import LocalWorkers, Workers
from core.progress import Progress
from core.runs.supervisor import with_runner
from core.store import comparison_table
from core.store.database import transaction
from core.wording import count
from sandbox import choose_sandbox

POLL_SECONDS = 0.3


def carry_out_comparison(lease: Lease) -> None:
    job = lease.job.payload(ComparisonJob)
    choose_sandbox(job.checks.sandbox)  # If there is none, the job fails once, and not each instance.
    with closing(LocalWorkers(min(job.workers, len(job.instances)))) as workers:
        _Comparer(Dataset(lease.home, job.dataset), job, workers).work(lease)


COMPARISON_JOBS = JobKind(ComparisonJob, carry_out_comparison)


class _Comparer(Progress):
    """A _Comparer has one thread for each instance under way, and stores an instance's results as they arrive."""

    def __init__(self, dataset: Dataset, job: ComparisonJob, workers: Workers) -> None:
        self._dataset = dataset
        self._job = job
        self._workers = workers
        self._stopped = threading.Event()

    def work(self, lease: Lease) -> None:
        total = len(self._job.instances)
        with ThreadPoolExecutor(self._job.workers) as threads:
            try:
                pending = {threads.submit(self._work_on, instance_id) for instance_id in self._job.instances}
                lease.report(f"Comparing the patches of {count(total, 'instance')}", 0, total)
                while pending:
                    lease.check()
                    finished, pending = wait(pending, timeout=POLL_SECONDS)
                    for future in finished:
                        future.result()
                    if finished:
                        done = total - len(pending)
                        lease.report(f"Compared {done:,} of {count(total, 'instance')}", done, total)
            finally:
                self._stopped.set()

    def cancelled(self) -> bool:
        return self._stopped.is_set()

    def _work_on(self, instance_id: str) -> None:
        self.check()
        home = self._dataset.home
        digest = self._dataset.digest(instance_id)
        predictions = predictions_for_instance(self._dataset, instance_id).values()
        patches = {candidate_id(each.patch): each.patch for each in predictions if each.patch}
        settled = set() if self._job.again else self._compared_candidates(instance_id)
        wanted = {candidate: patch for candidate, patch in patches.items() if candidate not in settled}
        if not wanted:
            return
        try:
            comparisons = self._compare(instance_id, wanted)
        except Cancelled:
            raise
        except Exception as error:  # noqa: BLE001 - one instance's error must not stop the others
            comparisons = dict.fromkeys(wanted, PatchComparison(notes=[failure_from(home, error).message]))
        with transaction(home):
            compared_earlier = self._compared_candidates(instance_id)
            for candidate, comparison in comparisons.items():
                is_outage = comparison.outcome == "not_compared" and candidate in compared_earlier
                if not is_outage:
                    comparison_table.save(home, digest, candidate, comparison.model_dump_json())

    def _compared_candidates(self, instance_id: str) -> set[str]:
        stored = stored_comparisons(self._dataset, instance_id)
        return {candidate for candidate, comparison in stored.items() if comparison.outcome != "not_compared"}

    def _compare(self, instance_id: str, patches: dict[str, bytes]) -> dict[str, PatchComparison]:
        home = self._dataset.home
        checks = self._job.checks
        problem = self._dataset.problem(instance_id)
        workplace = self._dataset.workplace
        origin = workplace.origin(home, problem, self)
        snapshot = origin.snapshot(home)
        plan = workplace.plan(home, problem, origin, checks)
        gold_patch = self._dataset.solution(instance_id).patch
        compare = partial(compare_patches, snapshot, plan.command, issue_text(problem.statement), gold_patch, patches)
        task = partial(with_runner, snapshot, origin, plan, checks, compare)
        return self._workers.run_task(pack_task(home, task, remote=self._workers.remote), self)
