"""This module reads a project's configuration files. A file that is missing or broken reads as empty."""

import configparser
import posixpath
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.repo.snapshot import Snapshot


class ProjectFiles:
    """ProjectFiles gives the files of a snapshot's subfolder, by their paths from that folder."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._prefix = f"{snapshot.subfolder}/".lstrip("/")
        # A lock file may be too large to be among the snapshot's `files`.
        lock_files = [path for path, entry in snapshot.entries.items() if path.endswith(".lock") and entry.is_file]
        self.paths = {
            path.removeprefix(self._prefix) for path in (*snapshot.files, *lock_files) if path.startswith(self._prefix)
        }
        self._texts: dict[str, str] = {}
        self._toml_files: dict[str, dict[str, Any]] = {}

    def within(self, folder: str) -> "ProjectFiles":
        """Returns the files of one of the project's folders. The empty string is the project's own."""
        if not folder:
            return self
        return ProjectFiles(replace(self.snapshot, subfolder=posixpath.join(self.snapshot.subfolder, folder)))

    def has_folder(self, folder: str) -> bool:
        return any(path.startswith(f"{folder}/") for path in self.paths)

    def text(self, path: str) -> str:
        if path not in self.paths:
            return ""
        if path not in self._texts:
            data = self.snapshot.read(self._prefix + path) or b""
            self._texts[path] = data.decode("utf-8-sig", "replace")
        return self._texts[path]

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yields each of these files with its content. For many files this is much faster than `text`."""
        for path, data in self.snapshot.contents(self._prefix + path for path in paths):
            yield path.removeprefix(self._prefix), data

    def pyproject_table(self, *keys: str) -> dict[str, Any]:
        """Returns a table of pyproject.toml. The keys `"tool", "pytest"` name `[tool.pytest]`."""
        return self.toml_table("pyproject.toml", *keys)

    def toml_table(self, path: str, *keys: str) -> dict[str, Any]:
        if path not in self._toml_files:
            self._toml_files[path] = {}
            with suppress(tomllib.TOMLDecodeError, RecursionError):  # The installer will report a broken file.
                self._toml_files[path] = tomllib.loads(self.text(path))
        table = self._toml_files[path]
        for key in keys:
            value = table.get(key)
            table = value if isinstance(value, dict) else {}
        return table

    def ini_section(self, path: str, name: str) -> dict[str, str]:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error, KeyError):
            parser.read_string(self.text(path))
            return dict(parser[name])
        return {}
