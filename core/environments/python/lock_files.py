"""This module reads a project's lock file, and writes the line with which the project's own tool installs from it."""

import json
import shlex
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import is_package, workspace_members
from core.environments.python.recipes import strings_in
from core.environments.python.requirements import FOR_DEVELOPMENT, FOR_TESTS, Declarations
from core.environments.python.stated_installs import Needs

TOOL_BY_LOCK_FILE = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM", "Pipfile.lock": "Pipenv"}
_WITH_ACTIVE_PYTHON = '--python "$VIRTUAL_ENV"'
"""Without this, uv would replace the environment if `.python-version` named another Python."""


class LockFile(NamedTuple):
    """A LockFile holds the file's name and the requirements that it pins. Both are empty if there is no such file."""

    name: str
    requirements: list[str]


def read_lock_file(files: ProjectFiles) -> LockFile:
    """Returns the first lock file that can be read. Releases newer than those it pins may break the tests."""
    for name in TOOL_BY_LOCK_FILE:
        with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
            if name == "Pipfile.lock":
                return LockFile(name, _pinned_by_pipenv(json.loads(files.text(name))))
            return LockFile(name, _pinned_requirements(files.toml_table(name)["package"]))
    return LockFile("", [])


def sync_line(files: ProjectFiles, lock_file: str, needs: Needs) -> str:
    """Returns the line that installs a lock file's packages in the active environment.

    The groups for development are among them, since each of these tools installs those unless it is told not to.
    """
    needs |= Needs(groups=Declarations(files).named_for(FOR_DEVELOPMENT).groups)
    if lock_file == "uv.lock":
        return f"uv sync --frozen --active --inexact {_WITH_ACTIVE_PYTHON} {shlex.join(_for_uv(files, needs))}".strip()
    if lock_file == "poetry.lock":
        words = ["poetry", "install", "--no-interaction", *_for_poetry(files, needs)]
    elif lock_file == "pdm.lock":
        # The extra pins PDM's own dependencies, whose newer releases can break it.
        words = ["--from", "pdm[locked]", "pdm", "sync", *_for_pdm(files, needs)]
    else:
        words = ["pipenv", "sync", "--dev"]
    return f"uv tool run {_WITH_ACTIVE_PYTHON} {shlex.join(words)}"


def _for_uv(files: ProjectFiles, needs: Needs) -> list[str]:
    members = workspace_members(files)
    for folder in members:
        for_tests = Declarations(files.within(folder)).named_for(FOR_TESTS)
        needs |= Needs(extras=for_tests.extras, groups=for_tests.groups)
    options = ["--all-packages"] if members else []
    options += _repeated("--group", needs.groups)
    return options + _repeated("--extra", needs.extras)


def _for_poetry(files: ProjectFiles, needs: Needs) -> list[str]:
    unwanted = [name for name in Declarations(files).groups if name not in needs.groups]
    options = [*_repeated("--with", needs.groups), *_repeated("--without", unwanted)]
    options += _repeated("--extras", needs.extras)
    return options if is_package(files) else [*options, "--no-root"]


def _for_pdm(files: ProjectFiles, needs: Needs) -> list[str]:
    """PDM refuses a group that its lock file lacks."""
    locked = strings_in(files.toml_table("pdm.lock", "metadata").get("groups"))
    groups = [name for name in (*needs.groups, *needs.extras) if name in locked]
    return _repeated("--group", groups)


def _repeated(option: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _pinned_requirements(packages: list[dict[str, Any]]) -> list[str]:
    """Returns `name==version` for each of a lock file's packages that comes from a package index."""
    versions = {(package["name"], package.get("version")) for package in packages}
    versions_by_name = Counter(name for name, _ in versions)
    requirements = []
    for package in packages:
        if versions_by_name[package["name"]] > 1:
            continue  # Its versions are for different Pythons, so the resolver chooses.
        source = package.get("source", {})
        if not source or "registry" in source or source.get("type") == "legacy":
            requirements.append(f"{package['name']}=={package['version']}")
    return list(dict.fromkeys(requirements))


def _pinned_by_pipenv(lock: dict[str, Any]) -> list[str]:
    packages = lock.get("develop", {}) | lock["default"]
    return [name + details["version"] for name, details in packages.items() if "version" in details]
