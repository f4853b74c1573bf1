"""What a Python project's own files say about installing and testing it. They are read, never run."""

import configparser
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from core.repo.snapshot import Snapshot

_FOR_TESTS = re.compile(r"(unit[-_])?test(s|ing)?", re.I)
_FOR_DEVELOPMENT = re.compile(r"dev(el(op(ment)?)?)?", re.I)
_PLUGINS = {
    "pytest-asyncio": r"asyncio[-_]mode",
    "pytest-cov": r"--cov\b",
    "pytest-django": r"(?i)django_settings_module",
    "pytest-timeout": r"--timeout|'timeout'",
    "pytest-xdist": r"(?<![\w-])-n ?(auto|\d)",
}
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "pytest.ini")
_PYTHON_TEST = r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$"
_OTHER_TESTS = (
    ("package.json", r'"test"\s*:', "npm test"),
    ("go.mod", r"module", "go test ./..."),
    ("Cargo.toml", r"\[", "cargo test --offline"),
    ("pom.xml", r"<project", "mvn --offline test"),
    ("Makefile", r"(?m)^test *:", "make test"),
    ("Makefile", r"(?m)^check *:", "make check"),
)
_REQUIREMENTS = re.compile(r"(?:requirements[-_./](\w+)|(\w+)[-_./]requirements)\.txt")


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._paths = {str(PurePosixPath(path).relative_to(snapshot.subfolder)) for path in snapshot.files}

    def test_command(self) -> str:
        """Django's runner is kept to one process, since Patchbay runs several patches at once."""
        uses_pytest = "pytest" in self._text("pyproject.toml") or "pytest.ini" in self._paths
        if "manage.py" in self._paths and not (uses_pytest or any(self._pytest_options())):
            return "python manage.py test"
        if command := self.other_test_command():
            return command
        for script in ("runtests.py", "tests/runtests.py"):
            if "get_runner" in self._text(script):
                return f"python {script}" + (
                    " --parallel 1" if '"--parallel"' in self._text(script).replace("'", '"') else ""
                )
        return "python -m pytest"

    def other_test_command(self) -> str | None:
        """The usual one, for a project that is not Python's."""
        if not self._paths.isdisjoint(_PYTHON_PROJECT) or any(re.search(_PYTHON_TEST, path) for path in self._paths):
            return None
        return next((command for path, sign, command in _OTHER_TESTS if re.search(sign, self._text(path))), None)

    def python_version(self, as_of: date | None = None) -> str:
        """The running version if the project supports it, or else the nearest that it does."""
        text = "\n".join(map(self._text, ("pyproject.toml", "setup.cfg", "setup.py")))
        allowed = SpecifierSet()
        if stated := re.search(r"(?:requires-python|python_requires)\s*=\s*[\"']?([^\"'\n]+)", text):
            with suppress(InvalidSpecifier):
                allowed = SpecifierSet(stated[1])
        newest = max(map(int, re.findall(r"Python :: 3\.(\d+)", text)), default=99)
        if as_of:  # 3.8 came out late in 2019, and one more has each year since.
            newest = min(newest, as_of.year - 2012)
        wanted = min(sys.version_info.minor, max(newest, 8))
        minors = sorted(range(8, 20), key=lambda minor: abs(minor - wanted))
        fitting = (minor for minor in minors if any(f"3.{minor}.{patch}" in allowed for patch in range(30)))
        return f"3.{next(fitting, wanted)}"

    def needs_installing(self) -> bool:
        declared = self._table("project").keys() & {"dependencies", "dynamic", "scripts", "entry-points"}
        declares = any(self._table("project")[key] for key in declared) or self._table("tool", "poetry")
        return bool(declares) or "setup.py" in self._paths or self.requirements()[0] not in ([], ["-e", "."])

    def requirements(self) -> tuple[list[str], list[str]]:
        """The arguments for `uv pip install`, and the reason for each."""
        packaged = "setup.py" in self._paths or any(self._table(*key) for key in (("project",), ("build-system",)))
        extras, arguments, reasons = list[str](), list[str](), list[str]()
        for purpose in (_FOR_TESTS, _FOR_DEVELOPMENT):
            extras = _matching(purpose, self._extras())
            for group in _matching(purpose, self._table("dependency-groups")):
                arguments += ["--group", group]
                reasons.append(f"pyproject.toml has the dependency group “{group}”.")
            for path in sorted(self._paths):
                if (named := _REQUIREMENTS.fullmatch(path)) and purpose.fullmatch(named[1] or named[2]):
                    arguments += ["-r", path]
                    reasons.append(f"There is a {path}.")
            if not extras and not arguments and (listed := self._listed_by_tools(purpose)):
                arguments += listed
                reasons.append("Its tox, Poetry or Hatch configuration lists what the tests need.")
            if extras or arguments:
                break
        reasons += [f"The package has the extra “{extra}”." for extra in extras]
        if packaged and not extras and not arguments and "pytest" in self._text("requirements.txt"):
            arguments, reasons = ["-r", "requirements.txt"], ["Its requirements.txt has pytest."]
        if packaged:
            return ["-e", f".[{','.join(extras)}]" if extras else ".", *arguments], [
                "It is a package, so it is installed with what it depends on.",
                *reasons,
            ]
        if "requirements.txt" in self._paths:
            return ["-r", "requirements.txt", *arguments], ["There is a requirements.txt.", *reasons]
        return arguments, reasons

    def pytest_plugins(self) -> list[str]:
        """Those without which pytest would refuse the project's own options."""
        return [plugin for plugin, sign in _PLUGINS.items() if re.search(sign, str(self._pytest_options()))]

    def _pytest_options(self) -> list[object]:
        sections = ("setup.cfg", "tool:pytest"), ("pytest.ini", "pytest"), ("tox.ini", "pytest")
        return [self._table("tool", "pytest"), *(self._section(*each) for each in sections)]

    def locked_versions(self) -> tuple[str, list[str]]:
        """Its lock file's name, and the requirements that it pins. Newer releases may well break the tests."""
        for path in ("uv.lock", "poetry.lock", "pdm.lock"):
            with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
                packages = tomllib.loads(self._text(path))["package"]
                versions = Counter(package["name"] for package in packages)
                # Several versions are for several Pythons, and are left to the resolver.
                return path, [
                    f"{package['name']}=={package['version']}"
                    for package in packages
                    if versions[package["name"]] == 1 and "registry" in package.get("source", ["registry"])
                ]
        return "", []

    def _extras(self) -> set[str]:
        in_script = self._text("setup.py").partition("extras_require")[2]
        return {
            *self._table("project", "optional-dependencies"),
            *self._section("setup.cfg", "options.extras_require"),
            *re.findall(r"[\"']([\w-]+)[\"']\s*[:\]]", in_script),
        }

    def _listed_by_tools(self, purpose: re.Pattern[str]) -> list[str]:
        poetry, hatch = self._table("tool", "poetry", "group"), self._table("tool", "hatch", "envs")
        listed = [
            name
            for group in _matching(purpose, poetry)
            for name in self._table("tool", "poetry", "group", group, "dependencies")
        ]
        listed += [
            line
            for env in _matching(purpose, hatch)
            for line in self._table("tool", "hatch", "envs", env).get("dependencies", ())
        ]
        if purpose is _FOR_TESTS:
            listed += self._section("tox.ini", "testenv").get("deps", "").splitlines()
            listed += self._table("tool", "tox", "env_run_base").get("deps", ())
        else:
            listed += self._table("tool", "poetry", "dev-dependencies")
        return [line.strip() for line in map(str, listed) if _is_requirement(line) and line.strip() != "poetry"]

    def _text(self, path: str) -> str:
        data = self._snapshot.read(str(PurePosixPath(self._snapshot.subfolder, path))) if path in self._paths else None
        return (data or b"").decode("utf-8-sig", "replace")

    @cached_property
    def _pyproject(self) -> dict[str, Any]:
        """A broken file is left for the installer to complain of."""
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            return tomllib.loads(self._text("pyproject.toml"))
        return {}

    def _table(self, *keys: str) -> dict[str, Any]:
        table = self._pyproject
        for key in keys:
            table = found if isinstance(found := table.get(key), dict) else {}
        return table

    def _section(self, path: str, name: str) -> dict[str, str]:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error, KeyError):
            parser.read_string(self._text(path))
            return dict(parser[name])
        return {}


def _matching(purpose: re.Pattern[str], names: Collection[str]) -> list[str]:
    return sorted(name for name in names if purpose.fullmatch(name))


def _is_requirement(line: str) -> bool:
    """Not one of tox's conditions or substitutions."""
    try:
        Requirement(line.strip())
    except InvalidRequirement:
        return False
    return True
