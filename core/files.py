"""These functions handle files that other people's code may have replaced. They follow no link."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    """A file's stamp changes whenever the file does. A program can set the time of modification, but not these."""

    inode: int
    changed_at: int


def stamp_of(path: Path | str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_ctime_ns)


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def has_no_link(path: Path, folder: Path) -> bool:
    """Returns whether no link lies on the way from a folder to a path within it."""
    return not any(place.is_symlink() for place in (path, *path.parents) if folder in place.parents)


def make_empty_folder(folder: Path) -> None:
    """Leaves an empty folder at the path. An existing folder stays the same one, since a container may have it."""
    if not is_real_folder(folder):
        remove_path(folder)
        folder.mkdir()
    folder.chmod(0o755)
    for child in folder.iterdir():
        remove_path(child)


def remove_path(path: Path) -> None:
    """Removes a file, a link or a folder, if it exists. It follows no link, and no missing permission stops it."""
    if not is_real_folder(path):
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for child in path.iterdir():
            remove_path(child)
        path.rmdir()
