"""A Python installation on this machine, and the parts of it that a sandbox must see."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sandbox.protocol import SandboxError

_DESCRIBE = "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.base_prefix]))"
# Not the whole prefix, which may be ~/.local and hold the user's other data.
_PARTS = ("bin", "include", "lib", "lib64", "pyvenv.cfg", "ssl")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    folders: tuple[Path, ...]

    @classmethod
    def find(cls, named: str) -> "Interpreter":
        """From a program's path or name, or a virtual environment's folder. It is run, to see through shims."""
        path = Path(os.path.expanduser(named))  # noqa: PTH111 - pathlib raises for an unknown user
        program = shutil.which(path / "bin" / "python" if path.is_dir() else path)
        if program is None:
            raise SandboxError(f"There is no Python at {named}.")
        try:
            described = subprocess.run([program, "-I", "-c", _DESCRIBE], capture_output=True, timeout=30, check=True)
            executable, *prefixes = map(Path, json.loads(described.stdout.splitlines()[-1]))
        except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
            raise SandboxError(f"{named} does not run as Python 3.") from error
        link = executable
        while link.is_symlink():
            link = Path(os.path.normpath(link.parent / link.readlink()))
            prefixes.append(link.parent.parent)
        outside = [prefix for prefix in dict.fromkeys(prefixes) if prefix != Path("/") and prefix.parts[1] != "usr"]
        return cls(executable, tuple(prefix / part for prefix in outside for part in _PARTS))
