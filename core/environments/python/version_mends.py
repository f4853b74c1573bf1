"""This module reads from a log that another version of Python is needed, and chooses that version."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from core.environments.ecosystems.base import Mend
from core.environments.plan import Plan
from core.environments.python.installed_pythons import find_installed_python

_MINOR_VERSIONS = range(8, 20)
"""uv can download no Python before 3.8."""
_SPECIFIERS = r"(?P<versions>(?:[<>=!~^]=? ?\d[\d.*]*(?:, ?)?)+)"
_STATED_VERSIONS = (
    rf"does not satisfy Python ?{_SPECIFIERS}",  # uv pip
    rf"incompatible with the project's Python requirement: `{_SPECIFIERS}`",  # uv sync
    rf"is not supported by the project \({_SPECIFIERS}",  # Poetry
    rf"is not allowed by the project \({_SPECIFIERS}",
    rf"requires a different Python: \S+ not in '{_SPECIFIERS}",  # pip
    rf"only versions {_SPECIFIERS} are supported",
)
_WHEEL_TAGS = re.compile(r"only found wheels for `[^`]+`[^\n]*? with the following Python \w+ tags?: ([^\n]+)")
_ABSTRACT_CLASSES = "(Callable|Iterable|Iterator|Mapping|MutableMapping|MutableSet|MutableSequence|Sequence|Set)"
_VERSIONS_BY_SIGN = {
    rf"module 'collections' has no attribute '{_ABSTRACT_CLASSES}'": "<3.10",
    rf"cannot import name '{_ABSTRACT_CLASSES}' from 'collections'": "<3.10",
    r'required field "lineno" missing from alias': "<3.10",
    r"has no attribute '(getargspec|formatargspec|coroutine)'|longintrepr\.h: No such file": "<3.11",
    r"No module named '(imp|asyncore|asynchat|smtpd)'|has no attribute '(ImpImporter|SafeConfigParser)'": "<3.12",
    r"No module named '(cgi|crypt|imghdr|lib2to3|pipes|telnetlib|audioop)'": "<3.13",
    r"module 'ast' has no attribute '(Num|Str|NameConstant)'": "<3.14",
    r"No module named '(zoneinfo|graphlib)'|'type' object is not subscriptable": ">=3.9",
    r"unsupported operand type\(s\) for \|: '(type|types\.GenericAlias)' and": ">=3.10",
    r"No module named 'tomllib'|cannot import name '(Self|UTC|StrEnum)' from '(typing|datetime|enum)'": ">=3.11",
    r"cannot import name '(override|batched)' from '(typing|itertools)'": ">=3.12",
}
"""Code that prints one of these errors was written for these versions of Python."""
PYTHON_UNAVAILABLE = re.compile(
    r"No interpreter found for|No download found for request|Failed to download[^\n]*(cpython-|python-build)"
)


def needed_versions(log: str) -> str | None:
    """Returns the versions of Python that the log asks for, such as `>=3.12`."""
    for pattern in _STATED_VERSIONS:
        if match := re.search(pattern, log):
            return match["versions"].replace("^", "~=").strip(", .")
    wheels = _WHEEL_TAGS.search(log)
    if wheels and (minors := [int(minor) for minor in re.findall(r"`cp3(\d+)", wheels[1])]):
        return f">=3.{min(minors)},<3.{max(minors) + 1}"
    return next((versions for sign, versions in _VERSIONS_BY_SIGN.items() if re.search(sign, log)), None)


def use_needed_python(plan: Plan, log: str) -> Mend | None:
    """Returns the plan with the nearest version that the log asks for."""
    versions = needed_versions(log)
    if versions is None:
        return None
    try:
        allowed = SpecifierSet(versions)
    except InvalidSpecifier:
        return None
    for version in _nearest_first(plan.python):
        if any(f"{version}.{micro}" in allowed for micro in range(30)):
            if version == plan.python:
                return None
            return Mend(plan.but(python=version), f"The log asks for Python {versions}, so {version} is used.")
    return None


def use_installed_python(plan: Plan, log: str) -> Mend | None:
    """Returns the plan with the nearest installed version, if its own could not be downloaded."""
    if not PYTHON_UNAVAILABLE.search(log):
        return None
    for version in _nearest_first(plan.python):
        if version != plan.python and find_installed_python(version):
            description = f"Python {plan.python} could not be downloaded, so the installed {version} is used."
            return Mend(plan.but(python=version), description)
    return None


def use_older_python(plan: Plan, package: str) -> Mend | None:
    """Returns the plan with an older Python, for which an old release is likelier to have a wheel or to compile."""
    minor = max(_minor_of(plan.python) - 2, min(_MINOR_VERSIONS))
    if minor >= _minor_of(plan.python):
        return None
    description = f"{package} does not compile for Python {plan.python}, so 3.{minor} is used."
    return Mend(plan.but(python=f"3.{minor}"), description)


def _nearest_first(version: str) -> list[str]:
    return [f"3.{minor}" for minor in sorted(_MINOR_VERSIONS, key=lambda minor: abs(minor - _minor_of(version)))]


def _minor_of(version: str) -> int:
    match = re.match(r"3\.(\d+)", version)
    return int(match[1]) if match else min(_MINOR_VERSIONS)
