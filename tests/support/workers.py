"""Keeps the pages from starting background processes, so that a test decides when queued work is done."""

from contextlib import contextmanager
from unittest.mock import patch

from core.bench import coordinator
from core.bench.batches import batches_of
from core.policy import worker_lock


@contextmanager
def without_workers(home):
    """In this context the worker seems to be running, and a batch's process ends without doing anything."""
    with home.lock(worker_lock()), patch.object(coordinator, "calling", return_value=["true"]):
        yield


def batch_named(dataset, name):
    return batches_of(dataset)[name]


def work_off_batch(batch):
    """Does what the batch's process would."""
    return coordinator.carry_out(batch)


def seeming_to_run(batch):
    """Returns a context in which the batch counts as running, though nothing works on it."""
    return batch.dataset.home.lock(batch.lock)
