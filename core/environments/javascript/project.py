"""This module reads a project's package.json files. All paths here start at the repository's root."""

import json
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from core.errors import InputError
from core.formats.yaml_files import read_yaml
from core.repo.snapshot import Snapshot

_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "optionalDependencies")


@dataclass(frozen=True)
class Package:
    """A Package is a folder with a package.json. A file that is missing or broken reads as empty."""

    snapshot: Snapshot
    folder: str
    """This is empty for the repository's root."""

    def path(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self.folder, name))
        return "" if path == "." else path

    def has(self, name: str) -> bool:
        return self.path(name) in self.snapshot.entries

    def text(self, name: str) -> str:
        data = self.snapshot.read(self.path(name)) if self.has(name) else None
        return (data or b"").decode("utf-8-sig", "replace")

    def route_to(self, folder: str) -> str:
        """Returns the relative path from this package's folder to another folder."""
        return posixpath.relpath(f"/{folder}", f"/{self.folder}")

    @cached_property
    def manifest(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):  # The installer will report a broken file.
            manifest = json.loads(self.text("package.json"))
            if isinstance(manifest, dict):
                return manifest
        return {}

    def field(self, *keys: str) -> Any:
        """Returns a value of package.json, or None. The keys `"engines", "node"` name `engines.node`."""
        value: Any = self.manifest
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def string(self, *keys: str) -> str:
        value = self.field(*keys)
        return value if isinstance(value, str) else ""

    def strings_by_name(self, key: str) -> dict[str, str]:
        table = self.field(key)
        if not isinstance(table, dict):
            return {}
        return {name: value for name, value in table.items() if isinstance(value, str)}

    @cached_property
    def scripts(self) -> dict[str, str]:
        return self.strings_by_name("scripts")

    @cached_property
    def dependencies(self) -> dict[str, str]:
        return {name: wanted for table in _DEPENDENCY_TABLES for name, wanted in self.strings_by_name(table).items()}

    @cached_property
    def members(self) -> list["Package"]:
        """The packages of the workspace of which this package is the root."""
        patterns = self._member_patterns()
        included = [pattern for pattern in patterns if not pattern.startswith("!")]
        excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
        members = []
        for path in sorted(self.snapshot.entries) if included else ():
            folder, name = posixpath.split(path)
            if name != "package.json" or folder == self.folder or "node_modules" in folder.split("/"):
                continue
            if self._matches_any(folder, included) and not self._matches_any(folder, excluded):
                members.append(Package(self.snapshot, folder))
        return members

    def _member_patterns(self) -> list[str]:
        patterns = self.field("workspaces", "packages") or self.field("workspaces")
        if self.has("pnpm-workspace.yaml"):
            with suppress(InputError):
                patterns = read_yaml(self.text("pnpm-workspace.yaml").encode(), "pnpm-workspace.yaml").get("packages")
        return [pattern for pattern in patterns if isinstance(pattern, str)] if isinstance(patterns, list) else []

    def _matches_any(self, folder: str, patterns: list[str]) -> bool:
        return any(_matches_glob(folder.split("/"), self.path(pattern).split("/")) for pattern in patterns)


def _matches_glob(parts: list[str], pattern: list[str]) -> bool:
    """In the pattern, `*` stays within one folder's name, and `**` stands for any number of folders."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(_matches_glob(parts[skipped:], pattern[1:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches_glob(parts[1:], pattern[1:])


class Project:
    """A Project holds the package that is tested, and the package from whose folder it is installed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.package = Package(snapshot, "/".join(PurePosixPath(snapshot.subfolder).parts))
        self.root = self._workspace_around() or self.package
        self.packages = [self.root, *self.root.members]

    def _workspace_around(self) -> Package | None:
        for folder in PurePosixPath(self.package.folder).parents:
            candidate = Package(self.snapshot, "/".join(folder.parts))
            if self.package in candidate.members:
                return candidate
        return None

    def package_named(self, name: str) -> Package | None:
        return next((package for package in self.packages if package.string("name") == name), None)

    def needs_installing(self) -> bool:
        return bool(self.root.members or self.root.dependencies)

    def copied_dependencies(self) -> list[tuple[Package, str, str]]:
        """Returns each dependency that an installer may copy from the repository: its user, its name and its folder."""
        copied = []
        injects_all = re.search(r"^injectWorkspacePackages: *true", self.root.text("pnpm-workspace.yaml"), re.M)
        for package in self.packages:
            for name, wanted in package.dependencies.items():
                member = self.package_named(name)
                if wanted.startswith("file:") and package.has(f"{wanted.removeprefix('file:')}/package.json"):
                    copied.append((package, name, package.path(wanted.removeprefix("file:"))))
                elif member and (injects_all or package.field("dependenciesMeta", name, "injected")):
                    copied.append((package, name, member.folder))
        return copied
