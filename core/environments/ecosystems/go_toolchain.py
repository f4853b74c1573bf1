"""This module finds the user's installations of Go, and the settings with which they download modules."""

import json
import os
import re
from pathlib import Path

from core.environments.failures import ToolMissing
from core.environments.toolchains import Toolchain, ask_program, find_program, holds_user_data
from sandbox.interpreter import is_system_prefix

_PARTS_OF_ROOT = ("VERSION", "api", "bin", "go.env", "lib", "misc", "pkg", "src")
_DEFAULT_DOWNLOAD_SETTINGS = {"GOPROXY": "https://proxy.golang.org,direct", "GOSUMDB": "sum.golang.org"}
_DOWNLOAD_SETTINGS = ("GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOINSECURE")
_SYSTEM_COMPILER = Path("/usr/bin/cc")


def version_numbers(version: str) -> tuple[int, ...]:
    """Returns (1, 22, 3) for `go1.22.3`, and nothing for a text that holds no version."""
    match = re.search(r"\d+(\.\d+)+", version)
    return tuple(int(number) for number in match[0].split(".")) if match else ()


def go_toolchain(wanted: str) -> Toolchain:
    """Returns the installed Go of the wanted release, or else one that is late enough, or else the one on PATH."""
    settings = _settings("GOROOT", "GOMODCACHE", "CC")
    if not settings.get("GOROOT"):
        raise ToolMissing("Go is not installed, or is not on your PATH. Install it, or use the Docker sandbox.")
    roots = [Path(settings["GOROOT"]).resolve(), *_other_roots(settings.get("GOMODCACHE", ""))]
    needed = version_numbers(wanted)
    late_enough = [root for root in roots if _version_at(root) >= needed]
    same_release = [root for root in late_enough if _version_at(root)[:2] == needed[:2]]
    root = [*same_release, *late_enough, *roots][0]

    version = f"Go {'.'.join(str(number) for number in _version_at(root))}"
    if needed and not same_release:
        version += f" (the project states {wanted}, which is not installed)"
    readable: tuple[Path, ...] = (root,)
    if is_system_prefix(root):
        readable = ()
    elif holds_user_data(root):
        readable = tuple(root / part for part in _PARTS_OF_ROOT)
    variables = (("GOROOT", str(root)), *_compiler_variables(settings.get("CC", "")))
    return Toolchain(versions=(version,), program_folders=(root / "bin",), readable=readable, variables=variables)


def download_settings() -> dict[str, str]:
    """Returns the user's module proxy and its like. One that may hold a password is left out."""
    settings = {name: os.environ.get(name, "") for name in _DOWNLOAD_SETTINGS} | _settings(*_DOWNLOAD_SETTINGS)
    return _DEFAULT_DOWNLOAD_SETTINGS | {name: value for name, value in settings.items() if value and "@" not in value}


def _settings(*names: str) -> dict[str, str]:
    """Asks the `go` on PATH, which may be a link or a version manager's shim."""
    program = find_program("go")
    answer = ask_program(program, "env", "-json", *names) if program else None
    try:
        return dict(json.loads(answer or "{}"))
    except ValueError:
        return {}


def _other_roots(module_cache: str) -> list[Path]:
    """Returns the versions that `golang.org/dl`, Debian's packages and Go itself have installed, oldest first."""
    roots = [*Path.home().glob("sdk/go1*"), *Path("/usr/lib").glob("go-1*")]
    if module_cache:
        roots += Path(module_cache).glob("golang.org/toolchain@*")
    return sorted((root.resolve() for root in roots if (root / "bin" / "go").is_file()), key=_version_at)


def _version_at(root: Path) -> tuple[int, ...]:
    file = root / "VERSION"
    return version_numbers(file.read_text(encoding="utf-8", errors="replace")) if file.is_file() else ()


def _compiler_variables(compiler: str) -> tuple[tuple[str, str], ...]:
    """conda's Go names a C compiler that the sandbox does not show, so the system's takes its place."""
    if compiler in ("gcc", "clang", "cc"):
        return ()
    if _SYSTEM_COMPILER.exists():
        return (("CGO_ENABLED", "1"), ("CC", "cc"), ("CXX", "c++"))
    return (("CGO_ENABLED", "0"),)
