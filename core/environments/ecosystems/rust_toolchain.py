"""This module finds the user's Rust toolchains. A sandbox sees one sysroot, and nothing of `~/.cargo`."""

import json
import os
import re
import tomllib
from pathlib import Path

from core.environments.failures import ToolMissing
from core.environments.toolchains import Toolchain, ask_program, find_program, installation_of

_LISTED_TOOLCHAIN = re.compile(r"^(?P<name>\S+)\s+(?:\([^)]*\)\s+)?(?P<root>/.*)$", re.M)
"""This matches a line of `rustup toolchain list --verbose`."""
_SETTINGS_OF_A_MIRROR = ("registry", "replace-with")


def rust_toolchain(wanted: str) -> Toolchain:
    """Returns the toolchain of this channel or version if it is installed, and otherwise the user's default one."""
    rustc = find_program("rustc")
    cargo = find_program("cargo")
    sysroot = ask_program(rustc, "--print", "sysroot") if rustc else None
    if cargo is None or sysroot is None:
        raise ToolMissing("Rust is not installed, or is not on your PATH. Install it, or use the Docker sandbox.")
    default = Path(sysroot)
    matching = _installed(wanted, default) if wanted else default
    root = matching or default

    version = f"Rust {_version_at(root)}"
    if matching is None:
        version += f" (the project states {wanted}, which is not installed)"
    compiler = installation_of(root / "bin" / "rustc", version)
    if (root / "bin" / "cargo").exists() or cargo.resolve().name == "rustup":
        return compiler
    return compiler.joined_with(Toolchain(program_folders=(cargo.resolve().parent,), readable=(cargo.resolve(),)))


def _installed(wanted: str, default: Path) -> Path | None:
    """The wanted name comes from the project, so it is only compared, and never given to rustup."""
    rustup = find_program("rustup")
    listing = ask_program(rustup, "toolchain", "list", "--verbose") if rustup else None
    roots = {match["name"]: Path(match["root"]) for match in _LISTED_TOOLCHAIN.finditer(listing or "")}
    for name, root in roots.items():
        if re.fullmatch(rf"{re.escape(wanted)}(-[a-z].*)?", name):
            return root
    for root in (default, *roots.values()):
        version = _version_at(root)
        is_that_channel = "-" not in version if wanted == "stable" else f"-{wanted}" in version
        if is_that_channel or f"{version}.".startswith(f"{wanted}."):
            return root
    return None


def _version_at(root: Path) -> str:
    words = (ask_program(root / "bin" / "rustc", "--version") or "").split()
    return words[1] if len(words) > 1 else ""


def mirror_settings() -> str:
    """Returns the part of the user's Cargo configuration that names a mirror of a registry, with no token in it."""
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    try:
        settings = tomllib.loads((cargo_home / "config.toml").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return ""
    mirrors = {
        name: {key: source[key] for key in _SETTINGS_OF_A_MIRROR if isinstance(source.get(key), str)}
        for name, source in settings.get("source", {}).items()
        if isinstance(source, dict)
    }
    for name, registry in settings.get("registries", {}).items():
        is_mirror = any(mirror.get("replace-with") == name for mirror in mirrors.values())
        if is_mirror and isinstance(registry, dict) and "index" in registry:
            mirrors[name] = {"registry": str(registry["index"])}
    usable = {name: mirror for name, mirror in mirrors.items() if mirror and "@" not in mirror.get("registry", "")}
    lines = []
    for name, mirror in usable.items():
        if mirror.get("replace-with", name) in usable:
            lines += [f"[source.{json.dumps(name)}]", *(f"{key} = {json.dumps(text)}" for key, text in mirror.items())]
    return "\n".join(lines)
