"""This module runs the tasks of a batch or a sweep, in local processes or on a Dask scheduler."""

import multiprocessing
import os
import queue
import signal
import threading
import warnings
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar

from core.errors import InputError, PatchbayError
from core.jobs.packed_tasks import PackedTask
from core.progress import Progress
from core.server.policy import refuse_if_shared

ATTEMPTS = 3
POLL_SECONDS = 0.2
_WORKER_KEEPS_DYING = "Its work ended the worker's process again and again. It may need more memory."
T = TypeVar("T")


class Workers(Protocol):
    """Workers run packed tasks in other processes."""

    remote: bool
    """This is true if the workers may be on machines that do not share this one's home folder."""

    def run_task(self, task: PackedTask[T], progress: Progress) -> T:
        """Runs a task and returns its result. If its worker dies, another worker runs it again."""

    def close(self) -> None: ...


class LocalWorkers:
    """LocalWorkers are processes on this machine.

    Each process is a pool of its own, since a dying process fails every task of its pool.
    """

    remote = False

    def __init__(self, size: int) -> None:
        self._pipe_reader, self._pipe_writer = multiprocessing.Pipe(duplex=False)
        self._idle: queue.LifoQueue[ProcessPoolExecutor] = queue.LifoQueue()
        for _ in range(size):
            self._idle.put(self._new_pool())

    def run_task(self, task: PackedTask[T], progress: Progress) -> T:
        pool = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                try:
                    return _wait_for_result(pool.submit(task.carry_out), progress)
                except BrokenProcessPool:
                    pool = self._new_pool()
            raise PatchbayError(_WORKER_KEEPS_DYING)
        finally:
            self._idle.put(pool)

    def close(self) -> None:
        self._pipe_writer.close()

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            max_workers=1,
            mp_context=multiprocessing.get_context("spawn"),
            initializer=_exit_when_pipe_closes,
            initargs=(self._pipe_reader,),
        )


def _exit_when_pipe_closes(pipe_reader: Connection) -> None:
    """Makes this worker exit when the pipe closes, which happens on `close` or when the coordinator is killed.

    The worker's sandboxes end with it.
    """

    def watch() -> None:
        pipe_reader.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskWorkers:
    """DaskWorkers are the workers of the Dask scheduler at an address."""

    remote = True

    def __init__(self, address: str) -> None:
        refuse_if_shared("send work to a scheduler")
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("A scheduler needs Dask. Install Patchbay with its extra “dask”.") from error
        try:
            self._client: Any = Client(address, timeout=20, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}.") from error
        # Scattered data would be lost with its worker, so each task carries its snapshot.
        warnings.filterwarnings("ignore", "Sending large graph")

    def run_task(self, task: PackedTask[T], progress: Progress) -> T:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            future: Future[T] = self._client.submit(task.carry_out, pure=False)  # Dask's future has the same methods.
            return _wait_for_result(future, progress)
        except KilledWorker as error:
            raise PatchbayError(_WORKER_KEEPS_DYING) from error
        except (CancelledError, ClosedClientError) as error:
            raise PatchbayError("The connection to the Dask scheduler was lost.") from error
        except ImportError as error:
            raise PatchbayError(f"A worker needs this same version of Patchbay installed: {error}.") from error

    def close(self) -> None:
        self._client.close()


def _wait_for_result(future: Future[T], progress: Progress) -> T:
    """Waits for a future of either kind of worker, and checks meanwhile whether the job has been stopped."""
    while not future.done():
        progress.check()
        with suppress(TimeoutError):
            future.exception(POLL_SECONDS)
    return future.result()
