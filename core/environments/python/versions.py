"""This module chooses the version of Python for a project."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from core.environments.project_files import ProjectFiles
from core.environments.python.poetry import specifiers_of
from core.environments.workflows import WorkflowJob

_REQUIRES_PYTHON = re.compile(r"(?:requires-python|python_requires)\s*=\s*[\"']?([^\"'\n]+)")
"""This finds `>=3.9` in `requires-python = ">=3.9"`."""
_PYTHON_CLASSIFIER = re.compile(r"Python :: 3\.(\d{1,2})")
_VERSION_IN_WORKFLOW = re.compile(r"^\s*3\.(\d{1,2})(?:\.\w+)?\s*$", re.M)
_PIN_PATTERN_BY_FILE = {
    ".python-version": r"^(?:cpython[-@])?3\.(\d{1,2})",
    "Pipfile": r"^python_(?:full_)?version\s*=\s*[\"']3\.(\d{1,2})",
    ".tool-versions": r"^python\s+3\.(\d{1,2})",
    "mise.toml": r"^python\s*=\s*[\"']3\.(\d{1,2})",
    "runtime.txt": r"^python-3\.(\d{1,2})",
}
_PYTHON_IMAGE = re.compile(r"^FROM\s.*\bpython:3\.(\d{1,2})", re.M | re.I)
_MINOR_VERSIONS = range(8, 20)
"""A plan chooses among these versions of Python 3. uv installs for none before 3.8."""
_YEAR_MINUS_MINOR_VERSION = 2012
"""Python 3.8 was the newest for most of 2020, and each year since has had one more."""


class VersionChoice(NamedTuple):
    version: str
    reason: str = ""
    """This sentence names the file that states the version, if one does."""


def choose_version(files: ProjectFiles, jobs: list[WorkflowJob], as_of: date | None) -> VersionChoice:
    """Returns the running version if the project supports it, since that needs no download. Otherwise it is the
    version that the project pins, or the nearest one that it supports.

    With `as_of`, a version that had come out by that day takes the place of the running one.
    """
    preferred = _preferred_minor(files, as_of)
    allowed = allowed_minors(files)
    tested = [minor for minor in _tested_minors(jobs) if minor in allowed]
    if preferred not in tested:
        for path, pattern in _PIN_PATTERN_BY_FILE.items():
            pin = re.search(pattern, files.text(path), re.M)
            if pin and int(pin[1]) in allowed:
                return VersionChoice(f"3.{pin[1]}", f"{path} names Python 3.{pin[1]}.")
    if tested:
        version = _nearest(tested, preferred)
        return VersionChoice(version, f"Its CI tests with Python {version}.")
    image = _PYTHON_IMAGE.search(files.text("Dockerfile"))
    if image and int(image[1]) in allowed and not _metadata(files, _REQUIRES_PYTHON):
        return VersionChoice(f"3.{image[1]}", f"Dockerfile names Python 3.{image[1]}.")
    return VersionChoice(_nearest(allowed or [preferred], preferred))


def allowed_minors(files: ProjectFiles) -> list[int]:
    """Returns the minor versions that the project allows. If it states none that can be read, all are allowed."""
    stated = _metadata(files, _REQUIRES_PYTHON) or _REQUIRES_PYTHON.findall(files.text("uv.lock"))
    alternatives = stated[:1] or [""]
    if constraint := files.pyproject_table("tool", "poetry", "dependencies").get("python"):
        alternatives = [specifiers_of(part) for part in re.split(r"\|+", str(constraint))]
    with suppress(InvalidSpecifier):
        ranges = [SpecifierSet(alternative) for alternative in alternatives]
        return [
            minor
            for minor in _MINOR_VERSIONS
            if any(f"3.{minor}.{micro}" in allowed for allowed in ranges for micro in range(30))
        ]
    return list(_MINOR_VERSIONS)


def _preferred_minor(files: ProjectFiles, as_of: date | None) -> int:
    preferred = sys.version_info.minor
    if classified := [int(minor) for minor in _metadata(files, _PYTHON_CLASSIFIER)]:
        preferred = min(preferred, max(classified))
    if as_of:
        preferred = min(preferred, as_of.year - _YEAR_MINUS_MINOR_VERSION)
    return max(preferred, min(_MINOR_VERSIONS))


def _tested_minors(jobs: list[WorkflowJob]) -> list[int]:
    values = [value for job in jobs for value in job.inputs.get("python-version", ())]
    return [int(minor) for minor in _VERSION_IN_WORKFLOW.findall("\n".join(values))]


def _metadata(files: ProjectFiles, pattern: re.Pattern[str]) -> list[str]:
    return [
        found for path in ("pyproject.toml", "setup.cfg", "setup.py") for found in pattern.findall(files.text(path))
    ]


def _nearest(minors: Iterable[int], preferred: int) -> str:
    return f"3.{min(sorted(minors), key=lambda minor: abs(minor - preferred))}"
