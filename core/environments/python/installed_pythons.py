"""This module finds the Pythons that the user has installed, and the parts of them that a sandbox must see."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from core.environments.toolchains import ask_program, holds_user_data
from sandbox import SandboxError
from sandbox.interpreter import Interpreter, is_system_prefix

_DESCRIBE_ITSELF = (
    "import platform, sys; print(sys.implementation.name + sys.abiflags.strip('m'), platform.python_version(),"
    " sys.base_prefix)"
)
"""This prints a line such as `cpython 3.11.7 /usr`. A debug or free-threaded build has a letter after `cpython`."""
_DESCRIPTION = re.compile(r"^cpython (?P<version>\S+) (?P<prefix>/.*)$", re.MULTILINE)
_PARTS_OF_PREFIX = ("bin", "include", "lib", "lib64", "ssl", "share/zoneinfo")
_CONDA_FOLDERS = ("miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba", ".conda")


def find_installed_python(version: str) -> Interpreter | None:
    """Returns a CPython of a version such as `3.11` or `3.11.7`, or None if this machine has none."""
    if not re.fullmatch(r"[\d.]*", version):
        raise SandboxError(f"“{version}” is no version of Python.")
    name = "python" + ".".join((version or "3").split(".")[:2])
    for folder in dict.fromkeys(_program_folders()):
        # `os.access` also answers for a folder on PATH that the user may not read.
        if not os.access(folder / name, os.X_OK):
            continue
        described = _DESCRIPTION.search(ask_program(folder / name, "-I", "-S", "-c", _DESCRIBE_ITSELF) or "")
        if described is None or (version and not f"{described['version']}.".startswith(f"{version}.")):
            continue
        if interpreter := _installation_in(Path(described["prefix"]), described["version"]):
            return interpreter
    return None


def _installation_in(prefix: Path, version: str) -> Interpreter | None:
    """Returns the Python in its own prefix. A shim, a link or a virtual environment that led there stays hidden."""
    name = "python" + ".".join(version.split(".")[:2])
    prefix = prefix.resolve()
    executable = (prefix / "bin" / name).resolve()
    if not executable.exists():
        return None
    if is_system_prefix(prefix):
        return Interpreter(executable, ())
    if holds_user_data(prefix):
        patterns = (f"include/{name}*", f"lib/{name}", f"lib/lib{name}*")
        own_parts = sorted(path for pattern in patterns for path in prefix.glob(pattern))
        return Interpreter(executable, (executable, *own_parts))
    return Interpreter(executable, tuple(prefix / part for part in _PARTS_OF_PREFIX))


def _program_folders() -> Iterator[Path]:
    """Yields the folders that may hold a Python, the preferred ones first."""
    yield Path(sys.base_prefix, "bin")
    yield from (Path(folder) for folder in os.get_exec_path() if Path(folder).is_absolute())
    for folder in _folders_of_installations():
        yield from sorted(folder.glob("*/bin"), key=_numbers_in_path, reverse=True)
    for root in _conda_roots():
        yield root / "bin"
        yield from sorted(root.glob("envs/*/bin"))


def _folders_of_installations() -> list[Path]:
    """Returns the folders in which pyenv, uv, mise and asdf keep one subfolder for each Python."""
    data = _folder_named_by("XDG_DATA_HOME", Path.home() / ".local/share")
    return [
        _folder_named_by("PYENV_ROOT", Path.home() / ".pyenv") / "versions",
        _folder_named_by("UV_PYTHON_INSTALL_DIR", data / "uv/python"),
        _folder_named_by("MISE_DATA_DIR", data / "mise") / "installs/python",
        _folder_named_by("ASDF_DATA_DIR", Path.home() / ".asdf") / "installs/python",
    ]


def _conda_roots() -> list[Path]:
    return [
        _folder_named_by("CONDA_EXE", Path("/opt/conda/bin/conda")).parent.parent,
        _folder_named_by("MAMBA_ROOT_PREFIX", Path.home() / ".local/share/mamba"),
        *(Path.home() / name for name in _CONDA_FOLDERS),
    ]


def _folder_named_by(variable: str, default: Path) -> Path:
    folder = Path(os.environ.get(variable, ""))
    return folder if folder.is_absolute() else default


def _numbers_in_path(path: Path) -> list[int]:
    """Sorts `3.11.10` after `3.11.9`."""
    return [int(number) for number in re.findall(r"\d+", str(path))]
