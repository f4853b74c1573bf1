"""The worker is the one process that carries out a home folder's queued jobs, apart from the web server."""

import os
import subprocess
import threading
import time

from core.errors import PatchbayError
from core.home import Home
from core.jobs.leases import Lease, release_abandoned, take_lease
from core.jobs.running import attempt
from core.processes import python_argv
from core.server.policy import may_take_jobs, worker_lock
from core.validate.work_folders import clear_abandoned_work
from core.worker.kinds import kind_of

JOBS_AT_ONCE = 8
POLL_SECONDS = 0.05
_started: dict[Home, "subprocess.Popen[bytes]"] = {}


def ensure_worker(home: Home) -> None:
    """Starts the worker unless it runs. It inherits this process's environment, and so its keys.

    This is cheap enough to call whenever a page is drawn.
    """
    with home.lock("starting-worker"):
        if home in _started and _started[home].poll() is None:
            return
        if home.is_locked(worker_lock()):
            return
        with (home.path / "patchbay.log").open("ab") as log:
            _started[home] = subprocess.Popen(
                python_argv(serve, os.getpid()),
                env={**os.environ, "PATCHBAY_HOME": str(home.path)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def serve(server_pid: str) -> None:
    """Takes jobs while the server that started the worker lives, and after that until none is running."""
    home = Home.default()
    running: list[threading.Thread] = []
    with home.lock(worker_lock()):
        clear_abandoned_work(home)
        while running or os.getppid() == int(server_pid):
            lease = _next_lease(home, has_room=len(running) < JOBS_AT_ONCE)
            if lease:
                thread = threading.Thread(target=carry_out, args=[lease])
                thread.start()
                running.append(thread)
            else:
                time.sleep(POLL_SECONDS)
            running = [thread for thread in running if thread.is_alive()]


def _next_lease(home: Home, *, has_room: bool) -> Lease | None:
    try:
        if not may_take_jobs(home):
            return None
        if release_abandoned(home):
            clear_abandoned_work(home)
        return take_lease(home) if has_room else None
    except (PatchbayError, OSError):
        return None  # The disk is full. The jobs stay queued, and are taken once there is room.


def carry_out(lease: Lease) -> None:
    attempt(lease, kind_of(lease.job).carry_out)
