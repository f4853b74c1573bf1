"""Python's bytecode stays in a work copy between runs, since compiling a large project takes seconds.

Tests can write any bytecode that they like. So other code only gets what the tests of the unpatched code have left.
"""

from collections.abc import Iterable
from pathlib import Path

from core.files import Stamp, remove_path, stamp_of
from core.repo.git import Git

BYTECODE_FOLDER = "__pycache__"


class KeptBytecode:
    """KeptBytecode knows which of a work copy's bytecode was written by trusted runs."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._trusted: dict[Path, Stamp | None] = {}

    def trust_all(self, git: Git) -> None:
        self._trusted = {file: stamp_of(file) for file in self._files(git)}

    def remove_untrusted(self, git: Git) -> None:
        for file in self._files(git):
            if stamp_of(file) != self._trusted.get(file):
                remove_path(file)

    def remove_for(self, paths: Iterable[str]) -> None:
        """Removes these files' bytecode. Python would reuse it after an edit of equal length in the same second."""
        python_files = [self._root / path for path in paths if path.endswith(".py")]
        for file in python_files:
            cache = file.parent / BYTECODE_FOLDER
            if cache.resolve().is_relative_to(self._root):
                for compiled in cache.glob(f"{file.stem}.*"):
                    remove_path(compiled)

    def _files(self, git: Git) -> list[Path]:
        """git follows no link, so every file that it lists lies in the work copy."""
        listed = git.names("ls-files", "-z", "--others", "--", f":(glob)**/{BYTECODE_FOLDER}/**")
        return [self._root / path for path in listed]
