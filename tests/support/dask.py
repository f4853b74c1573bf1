"""A Dask scheduler and two workers on loopback, each with a home folder of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.waiting import eventually

DASK = Path(sys.executable).parent / "dask"


@contextmanager
def dask_cluster(folder):
    """Yields the scheduler's address, and the workers' processes by their home folders."""
    started = []
    file = folder / "scheduler.json"

    def start(*arguments, **env):
        command = [DASK, *arguments, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        started.append(subprocess.Popen(command, cwd=folder, env=os.environ | env))
        return started[-1]

    try:
        start("scheduler", "--port", "0", "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        homes = [folder / name for name in ("one", "two")]
        options = ("--no-nanny", "--nthreads", "1")
        yield address, {home: start("worker", address, *options, PATCHBAY_HOME=str(home)) for home in homes}
    finally:
        for process in started:
            process.kill()
            process.wait()
