"""The folder that holds all of Patchbay's state."""

import fcntl
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from core.errors import InputError


@dataclass(frozen=True)
class Home:
    """A Home holds the store, the snapshots, the caches and the settings. It is created if it does not exist."""

    path: Path

    @classmethod
    def default(cls) -> "Home":
        """Returns the folder that `PATCHBAY_HOME` names, or else the user's data folder."""
        path = Path(os.environ.get("PATCHBAY_HOME") or platformdirs.user_data_dir("patchbay"))
        return cls(expanded(path).resolve())

    def __post_init__(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep data in {self.path}: {error.strerror}. Set PATCHBAY_HOME.") from error

    def folder(self, name: str) -> Path:
        """Returns a subfolder, which is created if it does not exist."""
        folder = self.path / name
        folder.mkdir(exist_ok=True)
        return folder

    def write(self, name: str, text: str) -> None:
        """Replaces a file in one step. Only its owner can read the new file."""
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.path, delete=False) as file:
            file.write(text)
        Path(file.name).replace(self.path / name)

    def read_table(self, name: str, remedy: str) -> dict[str, str]:
        """Returns the JSON object in a file, or an empty one if there is no such file."""
        path = self.path / name
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it, and {remedy}.") from error

    @contextmanager
    def lock(self, name: str, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
        """Holds a lock against other threads and processes. The system releases it if this process dies.

        A shared lock keeps out only those who want it alone. Without `wait`, a taken lock raises `BlockingIOError`.
        """
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        if not wait:
            mode |= fcntl.LOCK_NB
        with (self.folder("locks") / name).open("w") as file:
            fcntl.flock(file, mode)
            yield

    def is_locked(self, name: str) -> bool:
        """Tells whether someone holds the lock alone."""
        try:
            # The probe is shared, so that two callers do not take each other for the holder.
            with self.lock(name, shared=True, wait=False):
                return False
        except BlockingIOError:
            return True


def expanded(named: str | Path) -> Path:
    """Expands a leading `~`. Unlike pathlib, it takes `~repos` as a folder's name if there is no such user."""
    return Path(os.path.expanduser(named))  # noqa: PTH111
