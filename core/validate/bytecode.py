"""Python's bytecode stays in a work copy between runs, since compiling a large project takes seconds.

Tests can write any bytecode that they like. So other code only gets what the tests of the unpatched code have left, and
what Patchbay has compiled by itself.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from core.files import Stamp, remove_path, stamp_of
from core.repo.git import Git
from core.repo.snapshot import Snapshot

BYTECODE_FOLDER = "__pycache__"
MAX_WASTED_BYTES = 300_000
"""Once the bytecode of this much source has been thrown away, one more command to compile it is worth its cost."""
_BYTECODE_FILE = re.compile(rf"(?P<folder>(?:.*/)?){BYTECODE_FOLDER}/(?P<module>[^/.]+)\.[a-z]+-?\d+\.pyc")
"""This matches `calc/__pycache__/ops.cpython-311.pyc`, and not the file that pytest writes for a test."""


class KeptBytecode:
    """KeptBytecode knows which of a work copy's bytecode was written by trusted runs."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._trusted: dict[Path, Stamp | None] = {}
        self._wasted_sources: set[str] = set()
        self._wasted_bytes = 0

    def trust_all(self, git: Git) -> None:
        self._trusted = {file: stamp_of(file) for file in self._files(git)}

    def remove_untrusted(self, git: Git, snapshot: Snapshot) -> None:
        """Notes each removed file's source in the snapshot, since the next command is likely to import it again."""
        for file in self._files(git):
            if stamp_of(file) == self._trusted.get(file):
                continue
            remove_path(file)
            match = _BYTECODE_FILE.fullmatch(file.relative_to(self._root).as_posix())
            source = f"{match['folder']}{match['module']}.py" if match else ""
            if source in snapshot.entries:
                self._wasted_sources.add(source)
                self._wasted_bytes += snapshot.entries[source].size

    def take_sources_to_compile(self, snapshot: Snapshot) -> list[str]:
        """Returns the files to compile before the next command, if any. Call `trust_bytecode_of` afterwards."""
        if self._wasted_bytes < MAX_WASTED_BYTES:
            return []
        entries = snapshot.entries
        sources = sorted(path for path in self._wasted_sources if path in entries and entries[path].is_file)
        self._wasted_sources.clear()
        self._wasted_bytes = 0
        self.remove_for(sources)
        return sources

    def trust_bytecode_of(self, sources: Iterable[str]) -> None:
        self._trusted |= {file: stamp_of(file) for file in self._bytecode_of(sources)}

    def remove_for(self, paths: Iterable[str]) -> None:
        """Removes these files' bytecode. Python would reuse it after an edit of equal length in the same second."""
        for file in self._bytecode_of(paths):
            remove_path(file)

    def _bytecode_of(self, paths: Iterable[str]) -> list[Path]:
        python_files = [self._root / path for path in paths if path.endswith(".py")]
        bytecode: list[Path] = []
        for file in python_files:
            cache = file.parent / BYTECODE_FOLDER
            if cache.resolve().is_relative_to(self._root):
                bytecode += cache.glob(f"{file.stem}.*")
        return bytecode

    def _files(self, git: Git) -> list[Path]:
        """git follows no link, so every file that it lists lies in the work copy."""
        listed = git.names("ls-files", "-z", "--others", "--", f":(glob)**/{BYTECODE_FOLDER}/**")
        return [self._root / path for path in listed]
