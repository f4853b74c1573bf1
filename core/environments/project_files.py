"""This module reads a project's configuration files. A file that is missing or broken reads as empty."""

import configparser
import tomllib
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from core.repo.snapshot import Snapshot


class ProjectFiles:
    """ProjectFiles gives the files of a snapshot's subfolder, by their paths from that folder."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.paths = {str(PurePosixPath(path).relative_to(snapshot.subfolder)) for path in snapshot.files}

    def text(self, path: str) -> str:
        if path not in self.paths:
            return ""
        data = self.snapshot.read(str(PurePosixPath(self.snapshot.subfolder, path))) or b""
        return data.decode("utf-8-sig", "replace")

    def pyproject_table(self, *keys: str) -> dict[str, Any]:
        """Returns a table of pyproject.toml. The keys `"tool", "pytest"` name `[tool.pytest]`."""
        table = self._pyproject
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

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        with suppress(tomllib.TOMLDecodeError, RecursionError):  # The installer will report a broken file.
            return tomllib.loads(self.text("pyproject.toml"))
        return {}
