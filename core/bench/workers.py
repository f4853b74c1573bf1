"""The processes that index and test for a batch: a local pool, or the workers of a Dask scheduler."""

import multiprocessing
import os
import queue
import signal
import threading
import warnings
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar

from core.bench.packed_tasks import PackedTask
from core.errors import InputError, PatchbayError
from core.progress import Progress
from core.server.policy import refuse_if_shared

ATTEMPTS = 3
POLL_SECONDS = 0.2
_LOST = "Its work ended the worker's process again and again. It may need more memory."
T = TypeVar("T")


class Workers(Protocol):
    remote: bool

    def carry_out(self, parcel: PackedTask[T], progress: Progress) -> T:
        """If its worker dies, another does it again."""

    def close(self) -> None: ...


class LocalWorkers:
    """Each process is a pool of its own, since a dying process fails every task of its pool."""

    remote = False

    def __init__(self, size: int) -> None:
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._idle: queue.LifoQueue[ProcessPoolExecutor] = queue.LifoQueue()
        for _ in range(size):
            self._idle.put(self._new())

    def carry_out(self, parcel: PackedTask[T], progress: Progress) -> T:
        process = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                try:
                    return _awaited(process.submit(parcel.carry_out), progress)  # type: ignore[no-any-return]
                except BrokenProcessPool:
                    process = self._new()
            raise PatchbayError(_LOST)
        finally:
            self._idle.put(process)

    def close(self) -> None:
        self._lifeline.close()

    def _new(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _live_while_open, (self._watched,))


def _live_while_open(lifeline: Connection) -> None:
    """It closes with the pool, or when the coordinator is killed. The sandboxes end with this process."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskWorkers:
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

    def carry_out(self, parcel: PackedTask[T], progress: Progress) -> T:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            return _awaited(self._client.submit(parcel.carry_out, pure=False), progress)  # type: ignore[no-any-return]
        except KilledWorker as error:
            raise PatchbayError(_LOST) from error
        except (CancelledError, ClosedClientError) as error:
            raise PatchbayError("The connection to the Dask scheduler was lost.") from error
        except ImportError as error:
            raise PatchbayError(f"A worker needs this same version of Patchbay installed: {error}.") from error

    def close(self) -> None:
        self._client.close()


def _awaited(future: Any, progress: Progress) -> Any:
    while not future.done():
        progress.check()
        with suppress(TimeoutError):
            future.exception(POLL_SECONDS)
    return future.result()
