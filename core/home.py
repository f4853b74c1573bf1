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
    path: Path

    @classmethod
    def default(cls) -> "Home":
        """`PATCHBAY_HOME`, or else the user's data folder."""
        path = Path(os.environ.get("PATCHBAY_HOME") or platformdirs.user_data_dir("patchbay"))
        return cls(expanded(path).resolve())

    def __post_init__(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot keep data in {self.path}: {error.strerror}. Set PATCHBAY_HOME.") from error

    def folder(self, name: str) -> Path:
        folder = self.path / name
        folder.mkdir(exist_ok=True)
        return folder

    def write(self, name: str, text: str) -> None:
        """Replace a file in one step. Only its owner can read it."""
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.path, delete=False) as file:
            file.write(text)
        Path(file.name).replace(self.path / name)

    def read_table(self, name: str, remedy: str) -> dict[str, str]:
        """A JSON object that `write` has stored; empty if there is none yet."""
        path = self.path / name
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it, and {remedy}.") from error

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Exclude other threads and processes."""
        with (self.folder("locks") / name).open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def is_locked(self, name: str) -> bool:
        """Those who only ask share the lock, and so do not take each other for its holder."""
        with (self.folder("locks") / name).open("w") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


def expanded(named: str | Path) -> Path:
    """With `~` as the home folder. Unlike in pathlib, `~repos` is a folder's name if no user is called so."""
    return Path(os.path.expanduser(named))  # noqa: PTH111
