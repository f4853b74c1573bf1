"""The one process that carries out the jobs of a home folder, apart from the web server and its sessions."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from core.home import Home
from core.runs import jobs
from core.runs.execute import execute
from core.runs.store import open_store
from core.validate.work_copies import clear_abandoned_work

JOBS_AT_ONCE = 8
POLL_SECONDS = 0.05
_START = "import sys; sys.path.insert(0, sys.argv[1]); from core.runs.worker import main; main(int(sys.argv[2]))"
_started: dict[Home, "subprocess.Popen[bytes]"] = {}


def ensure_worker(home: Home) -> None:
    """Cheap enough to call on every page. The worker inherits this process's environment, and so its keys."""
    with home.lock("starting-worker"):
        if home in _started and _started[home].poll() is None:
            return
        try:
            with home.lock("worker", wait=False):
                pass
        except BlockingIOError:
            return
        with (home.path / "patchbay.log").open("ab") as log:
            _started[home] = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), str(os.getpid())],
                env={**os.environ, "PATCHBAY_HOME": str(home.path)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def main(server: int) -> None:
    """Serve while the server that started it lives, and then until the jobs in hand are done."""
    home = Home.default()
    store, running = open_store(home), list[threading.Thread]()
    with home.lock("worker"):
        clear_abandoned_work(home)
        while (running := [thread for thread in running if thread.is_alive()]) or os.getppid() == server:
            if jobs.release_abandoned(store):
                clear_abandoned_work(home)
            if len(running) < JOBS_AT_ONCE and (job := jobs.claim(store)):
                running.append(threading.Thread(target=execute, args=[store, job]))
                running[-1].start()
            else:
                time.sleep(POLL_SECONDS)
