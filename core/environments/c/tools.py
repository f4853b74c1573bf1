"""This module finds the user's compilers and build tools. Those of pip and conda often lie in a home folder."""

import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from core.environments.failures import ToolMissing
from core.environments.toolchains import Toolchain, ask_program, find_program, holds_user_data, installation_of
from sandbox.interpreter import Interpreter
from sandbox.process import SYSTEM_PATH

_OLDEST_CMAKE = (3, 21)
"""CTest writes JUnit files from this version on."""
_USED_IF_INSTALLED = ("cc", "c++", "make", "ninja", "pkg-config")
_PRINT_MESON_PATHS = (
    "import json, site, sys, mesonbuild.mesonlib as lib;"
    "print(json.dumps([sys.executable, lib.get_meson_command()[-1], lib.__file__, site.getuserbase()]))"
)


def c_toolchain(commands: str) -> Toolchain:
    """Returns the programs that these commands need. Raises ToolMissing if one that they name is not installed."""
    toolchain = Toolchain()
    if re.search(r"\b(cmake|ctest)\b", commands):
        toolchain = toolchain.joined_with(_cmake())
    if re.search(r"\bmeson\b", commands):
        _require("ninja", "Install it, for example with `pip install ninja`.")
        toolchain = toolchain.joined_with(_meson())
    if re.search(r"\bautoreconf\b", commands):
        toolchain = toolchain.joined_with(_installation(_require("autoreconf", "Install autoconf and automake.")))
    if re.search(r"\bmake\b", commands):
        _require("make", "Install it.")
    for name in _USED_IF_INSTALLED:
        if program := find_program(name):
            toolchain = toolchain.joined_with(_installation(program))
    # The system's folders are on the sandbox's PATH already. Put first, they would hide the user's own programs.
    own_folders = [folder for folder in toolchain.program_folders if str(folder) not in SYSTEM_PATH.split(":")]
    return replace(toolchain, program_folders=tuple(own_folders))


def _require(name: str, remedy: str) -> Path:
    program = find_program(name)
    if program is None:
        raise ToolMissing(f"The project needs {name}, which is not on your PATH. {remedy}")
    return program


def _installation(program: Path) -> Toolchain:
    return installation_of(program, f"{program.name} {_version_of(program)}".strip())


def _version_of(program: Path) -> str:
    version = re.search(r"\d+(\.\d+)+", ask_program(program, "--version") or "")
    return version[0] if version else ""


def _cmake() -> Toolchain:
    """CMake is asked where it is, because pip puts only a script on PATH."""
    remedy = "Install it, for example with `pip install cmake`."
    on_path = _require("cmake", remedy)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "paths.cmake")
        script.write_text('message("${CMAKE_VERSION}\\n${CMAKE_COMMAND}\\n${CMAKE_ROOT}")', encoding="ascii")
        answer = (ask_program(on_path, "-P", str(script)) or "").splitlines()
    if len(answer) < 3:
        raise ToolMissing(f"{on_path} does not run. {remedy}")
    version, program, modules = answer[-3:]
    if tuple(int(number) for number in re.findall(r"\d+", version)) < _OLDEST_CMAKE:
        raise ToolMissing(f"CMake {version} cannot report test by test. Install 3.21 or later: `pip install cmake`.")
    toolchain = installation_of(Path(program), f"CMake {version}")
    if holds_user_data(Path(program).resolve().parent.parent) and toolchain.readable:
        return replace(toolchain, readable=(*toolchain.readable, Path(program).with_name("ctest"), Path(modules)))
    return toolchain


def _meson() -> Toolchain:
    """Meson is a Python package, so the sandbox needs that package and the interpreter too."""
    on_path = _require("meson", "Install it, for example with `pip install meson`.")
    version = f"Meson {_version_of(on_path)}"
    try:
        python, program, module, user_base = json.loads(
            ask_program(on_path, "runpython", "-c", _PRINT_MESON_PATHS) or ""
        )
    except ValueError:
        return installation_of(on_path, version)
    package = next(folder for folder in Path(module).parents if folder.name == "mesonbuild")
    is_in_user_site = package.is_relative_to(user_base)
    return Toolchain(
        versions=(version,),
        program_folders=(Path(program).parent,),
        readable=(*Interpreter.find(python).folders, Path(program), package),
        variables=(("PYTHONUSERBASE", user_base),) if is_in_user_site else (),
    )
