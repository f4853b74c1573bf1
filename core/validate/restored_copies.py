"""Each test run starts from what the build made. This module undoes a run's changes, and copies no more than that."""

import os
import shutil
import stat
from pathlib import Path

from core.files import Stamp, is_real_folder, remove_path, stamp_of


class RestoredCopies:
    """RestoredCopies copies files and folders. It remembers each copy's stamp, and so notices any change to it."""

    def __init__(self) -> None:
        self._stamps: dict[Path, Stamp | None] = {}

    def restore(self, original: Path, copy: Path) -> None:
        """Makes `copy` equal to `original`, modification times included. Links are copied, and never followed."""
        mode = original.lstat().st_mode
        if stat.S_ISDIR(mode):
            self._restore_folder(original, copy)
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            self._restore_file(original, copy)

    def _restore_folder(self, original: Path, copy: Path) -> None:
        if not is_real_folder(copy):
            remove_path(copy)
            copy.mkdir()
        copy.chmod(0o755)
        names = set(os.listdir(original))  # noqa: PTH208 - names are compared, and there may be very many
        for extra in set(os.listdir(copy)) - names:  # noqa: PTH208
            remove_path(copy / extra)
        for name in names:
            self.restore(original / name, copy / name)

    def _restore_file(self, original: Path, copy: Path) -> None:
        if copy in self._stamps and stamp_of(copy) == self._stamps[copy]:
            return
        remove_path(copy)
        shutil.copy2(original, copy, follow_symlinks=False)
        self._stamps[copy] = stamp_of(copy)
