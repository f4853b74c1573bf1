"""This module finds what a project's own files say about installing and testing it. They are read, and never run."""

import re
import sys
import tomllib
from collections import Counter
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from core.environments.project_files import ProjectFiles
from core.environments.python.requirements import InstallArguments, find_install_arguments

_OPTION_PATTERN_BY_PLUGIN = {
    "pytest-asyncio": r"asyncio[-_]mode",
    "pytest-cov": r"--cov\b",
    "pytest-django": r"(?i)django_settings_module",
    "pytest-timeout": r"--timeout|'timeout'",
    "pytest-xdist": r"(?<![\w-])-n ?(auto|\d)",
}
_REQUIRES_PYTHON = re.compile(r"(?:requires-python|python_requires)\s*=\s*[\"']?([^\"'\n]+)")
"""This finds `>=3.9` in `requires-python = ">=3.9"`."""
_PYTHON_CLASSIFIER = re.compile(r"Python :: 3\.(\d+)")
_MINOR_VERSIONS = range(8, 20)
"""A plan chooses among these versions of Python 3. uv installs for none before 3.8."""
_YEAR_MINUS_MINOR_VERSION = 2012
"""Python 3.8 was the newest for most of 2020, and each year since has had one more."""
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock")


class LockFile(NamedTuple):
    """A LockFile holds the file's name and the requirements that it pins. Both are empty if there is no such file."""

    name: str
    requirements: list[str]


class Project:
    """A Project answers the questions from which a plan is made."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files

    def test_command(self) -> str:
        if "manage.py" in self._files.paths and not self._uses_pytest():
            return "python manage.py test"
        for script in ("runtests.py", "tests/runtests.py"):
            text = self._files.text(script)
            if "get_runner" in text:  # The script starts Django's runner.
                # That runner is kept to one process, since Patchbay runs several patches at once.
                has_parallel_option = '"--parallel"' in text.replace("'", '"')
                return f"python {script} --parallel 1" if has_parallel_option else f"python {script}"
        return "python -m pytest"

    def python_version(self, as_of: date | None = None) -> str:
        """Returns the running version of Python if the project supports it, or else the nearest one that it does.

        With `as_of`, a version that had come out by that day is preferred.
        """
        metadata = "\n".join(self._files.text(path) for path in ("pyproject.toml", "setup.cfg", "setup.py"))
        preferred = sys.version_info.minor
        if classified := [int(minor) for minor in _PYTHON_CLASSIFIER.findall(metadata)]:
            preferred = min(preferred, max(classified))
        if as_of:
            preferred = min(preferred, as_of.year - _YEAR_MINUS_MINOR_VERSION)
        preferred = max(preferred, min(_MINOR_VERSIONS))

        allowed = _allowed_python_versions(metadata)
        for minor in sorted(_MINOR_VERSIONS, key=lambda minor: abs(minor - preferred)):
            if any(f"3.{minor}.{micro}" in allowed for micro in range(30)):
                return f"3.{minor}"
        return f"3.{preferred}"

    def needs_installing(self) -> bool:
        """Returns False if the tests can import the project from its folder, and need no other package."""
        metadata = self._files.pyproject_table("project")
        if any(metadata.get(key) for key in ("dependencies", "dynamic", "scripts", "entry-points")):
            return True
        if self._files.pyproject_table("tool", "poetry") or "setup.py" in self._files.paths:
            return True
        return self.install_arguments().arguments not in ([], ["-e", "."])

    def install_arguments(self) -> InstallArguments:
        return find_install_arguments(self._files)

    def pytest_plugins(self) -> list[str]:
        """Returns the plugins without which pytest would refuse the project's own options."""
        options = str(self._pytest_options())
        return [plugin for plugin, pattern in _OPTION_PATTERN_BY_PLUGIN.items() if re.search(pattern, options)]

    def lock_file(self) -> LockFile:
        """Returns the first lock file that can be read. Releases newer than those it pins may break the tests."""
        for name in _LOCK_FILES:
            with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
                packages = tomllib.loads(self._files.text(name))["package"]
                return LockFile(name, _pinned_requirements(packages))
        return LockFile("", [])

    def _uses_pytest(self) -> bool:
        is_mentioned = "pytest" in self._files.text("pyproject.toml") or "pytest.ini" in self._files.paths
        return is_mentioned or any(self._pytest_options())

    def _pytest_options(self) -> list[dict[str, Any]]:
        """Returns pytest's section of each file that can configure it."""
        return [
            self._files.pyproject_table("tool", "pytest"),
            self._files.ini_section("setup.cfg", "tool:pytest"),
            self._files.ini_section("pytest.ini", "pytest"),
            self._files.ini_section("tox.ini", "pytest"),
        ]


def _allowed_python_versions(metadata: str) -> SpecifierSet:
    """Returns the versions that the project requires. If it states none that can be read, any is allowed."""
    if match := _REQUIRES_PYTHON.search(metadata):
        with suppress(InvalidSpecifier):
            return SpecifierSet(match[1])
    return SpecifierSet()


def _pinned_requirements(packages: list[dict[str, Any]]) -> list[str]:
    """Returns `name==version` for each of a lock file's packages that comes from a package index."""
    versions_by_name = Counter(package["name"] for package in packages)
    requirements = []
    for package in packages:
        if versions_by_name[package["name"]] > 1:
            continue  # Its versions are for different Pythons, so the resolver chooses.
        if "source" not in package or "registry" in package["source"]:
            requirements.append(f"{package['name']}=={package['version']}")
    return requirements
