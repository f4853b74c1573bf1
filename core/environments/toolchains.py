"""This module finds the user's programs on their PATH, and the parts of their installations that a sandbox must see."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from sandbox.interpreter import is_system_prefix

_PARTS_OF_PREFIX = ("bin", "include", "lib", "lib64", "libexec", "share")
_ANSWER_SECONDS = 30


@dataclass(frozen=True)
class Toolchain:
    """A Toolchain holds a language's programs. Its `repr` is part of an environment's identity."""

    versions: tuple[str, ...] = ()
    """These name the programs for the user, as in "Node.js 20.11.1"."""
    program_folders: tuple[Path, ...] = ()
    """These folders come first on the sandbox's PATH."""
    readable: tuple[Path, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()

    def joined_with(self, other: "Toolchain") -> "Toolchain":
        return Toolchain(
            versions=(*self.versions, *other.versions),
            program_folders=tuple(dict.fromkeys([*self.program_folders, *other.program_folders])),
            readable=tuple(dict.fromkeys([*self.readable, *other.readable])),
            variables=(*self.variables, *other.variables),
        )


def find_program(name: str) -> Path | None:
    """Returns the program of this name on the user's PATH. A relative entry is skipped: it may be the project's."""
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return Path(found) if found else None


def ask_program(program: Path, *arguments: str) -> str | None:
    """Returns what one of the user's programs prints, or None if it fails.

    It runs outside the sandbox, so it starts in `/`, where no file of a project can steer it.
    """
    try:
        process = subprocess.run(
            [program, *arguments],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return (process.stdout or process.stderr).decode(errors="replace").strip()


def installation_of(program: Path, version: str, parts: tuple[str, ...] = _PARTS_OF_PREFIX) -> Toolchain:
    """Returns the toolchain of a program that lies in `PREFIX/bin`, with these parts of the prefix.

    Of a prefix such as `~/.local`, which also holds the user's own data, it shows only the program itself.
    """
    executable = program.resolve()
    prefix = executable.parent.parent
    if is_system_prefix(prefix):
        readable: tuple[Path, ...] = ()
    elif holds_user_data(prefix) or executable.parent.name != "bin":
        readable = (executable,)
    else:
        readable = tuple(prefix / part for part in parts)
    return Toolchain(versions=(version,), program_folders=(executable.parent,), readable=readable)


def holds_user_data(folder: Path) -> bool:
    """Returns whether the folder is the home folder, `~/.local`, or a folder above those."""
    return (Path.home().resolve() / ".local").is_relative_to(folder)
