"""The one process that carries out the jobs of a home folder, apart from the web server and its sessions."""

import os
import subprocess
import threading
import time

from core.agents.conversation import is_conversation
from core.errors import PatchbayError
from core.home import Home
from core.policy import may_take_jobs, worker_lock
from core.processes import calling
from core.runs import jobs
from core.runs.execute import execute
from core.runs.inbox import awaits_triage, triage
from core.runs.store import Store, open_store
from core.sprints.execute import converse_or_develop
from core.validate.work_copies import clear_abandoned_work

JOBS_AT_ONCE = 8
POLL_SECONDS = 0.05
_started: dict[Home, "subprocess.Popen[bytes]"] = {}


def ensure_worker(home: Home) -> None:
    """Cheap enough to call on every page. The worker inherits this process's environment, and so its keys."""
    with home.lock("starting-worker"):
        if home in _started and _started[home].poll() is None:
            return
        if home.is_locked(worker_lock()):
            return
        with (home.path / "patchbay.log").open("ab") as log:
            _started[home] = subprocess.Popen(
                calling(main, os.getpid()),
                env={**os.environ, "PATCHBAY_HOME": str(home.path)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def main(server: str) -> None:
    """Serve while the server that started it lives, and then until the jobs in hand are done."""
    home = Home.default()
    store, running = open_store(home), list[threading.Thread]()
    with home.lock(worker_lock()):
        clear_abandoned_work(home)
        while (running := [thread for thread in running if thread.is_alive()]) or os.getppid() == int(server):
            try:
                busy = may_take_jobs(home) and _take_work(store, running)
            except (PatchbayError, OSError):  # A full disk. The jobs keep, and are taken once there is room.
                busy = False
            if not busy:
                time.sleep(POLL_SECONDS)


def _take_work(store: Store, running: list[threading.Thread]) -> bool:
    home = store.home
    if jobs.release_abandoned(store):
        clear_abandoned_work(home)
    if awaits_triage(home) and not any(thread.name == "triage" for thread in running):
        running.append(threading.Thread(target=triage, args=[home], name="triage"))
        running[-1].start()
    if len(running) >= JOBS_AT_ONCE or (job := jobs.claim(store)) is None:
        return False
    carry_out = converse_or_develop if is_conversation(store, job.run) else execute
    running.append(threading.Thread(target=carry_out, args=[store, job]))
    running[-1].start()
    return True
