"""This module finds a Python installation on this machine, and the parts of it that a sandbox must see."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sandbox.protocol import SandboxError

_PRINT_PATHS = "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.base_prefix]))"
_PARTS_OF_PREFIX = ("bin", "include", "lib", "lib64", "pyvenv.cfg", "ssl")
"""A sandbox sees only these parts of a prefix, since the prefix may be ~/.local and hold the user's other data."""


@dataclass(frozen=True)
class Interpreter:
    """An Interpreter holds a Python's path, and the paths that it needs. Its `repr` is part of cache keys."""

    executable: Path
    folders: tuple[Path, ...]

    @classmethod
    def find(cls, named: str) -> "Interpreter":
        """Returns the interpreter at a path, of a name on PATH, or in a virtual environment's folder.

        The program is run and asked for its paths, because it may be a shim such as pyenv's.
        """
        path = Path(os.path.expanduser(named))  # noqa: PTH111 - pathlib raises for an unknown user
        program = shutil.which(path / "bin" / "python" if path.is_dir() else path)
        if program is None:
            raise SandboxError(f"There is no Python at {named}.")
        try:
            process = subprocess.run([program, "-I", "-c", _PRINT_PATHS], capture_output=True, timeout=30, check=True)
            last_line = process.stdout.splitlines()[-1]
            executable, *prefixes = map(Path, json.loads(last_line))
        except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
            raise SandboxError(f"{named} does not run as Python 3.") from error
        prefixes += _prefixes_of_link_targets(executable)
        own_prefixes = [prefix for prefix in dict.fromkeys(prefixes) if not is_system_prefix(prefix)]
        return cls(executable, tuple(prefix / part for prefix in own_prefixes for part in _PARTS_OF_PREFIX))


def _prefixes_of_link_targets(executable: Path) -> list[Path]:
    """Follows a chain of links, and returns the prefix of each target: `/opt/py` for `/opt/py/bin/python`."""
    prefixes = []
    path = executable
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        prefixes.append(path.parent.parent)
    return prefixes


def is_system_prefix(prefix: Path) -> bool:
    """Returns whether the prefix is `/` or lies under `/usr`. A sandbox has those programs already."""
    return prefix == Path("/") or prefix.parts[1] == "usr"
