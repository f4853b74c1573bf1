"""Each work copy lies in a temporary folder of the home folder. That is removed even if its process dies."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.home import Home
from core.processes import is_alive


@contextmanager
def work_folder(home: Home) -> Iterator[Path]:
    """Yields a temporary folder. Its name starts with this process's id, for `clear_abandoned_work` to read."""
    with tempfile.TemporaryDirectory(
        prefix=f"{os.getpid()}-", dir=home.folder("work"), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def clear_abandoned_work(home: Home) -> None:
    """Removes the work folders of processes that have died."""
    for folder in home.folder("work").iterdir():
        pid = folder.name.partition("-")[0]
        if pid.isdigit() and not is_alive(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
