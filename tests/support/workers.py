"""Keeps the pages from starting the worker, so that a test decides when queued work is done."""

from contextlib import contextmanager

from core.bench.batches import batches_of, start_batch
from core.jobs.leases import take_lease
from core.server.policy import worker_lock
from tests.support.runs import work_off_jobs


def without_workers(home):
    """In this context the worker seems to be running."""
    return home.lock(worker_lock())


def batch_named(dataset, name):
    return batches_of(dataset)[name]


def work_off_batch(batch):
    work_off_jobs(batch.home, batch.subject)
    return batch


@contextmanager
def seeming_to_run(batch):
    """In this context the batch's job is held, though nothing works on it."""
    start_batch(batch)
    lease = take_lease(batch.home, batch.subject)
    yield
    lease.release()
