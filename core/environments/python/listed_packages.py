"""This module finds every package that a project lists anywhere. A mend may install only those."""

import ast
import configparser
import re
import tomllib
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from core.environments.project_files import ProjectFiles
from core.repo.paths import is_vendored

_LISTS_REQUIREMENTS = re.compile(r"(?i)require(?!s[-_]python)|depend|extras|\bdeps\b|_deps\b")
"""This finds a word in the name of a key, a section or a variable that holds requirements."""
_REQUIREMENTS_FILE = re.compile(r"(requirements|constraints)[^.]*(\.[\w-]+)?\.(txt|in|pip)$")
_CONDA_FILE = re.compile(r"(environment|requirements)[^.]*(\.\d+)?\.ya?ml$")
_CONDA_ENTRY = re.compile(r"^\s*- +([A-Za-z][\w.-]*) *(?:[<>=!#].*)?$", re.MULTILINE)
_TOX_CONDITION = re.compile(r"^[\w{},.! -]+:\s+")
"""This finds `py27: ` in `py27: six`."""
_CI_SCRIPT = re.compile(r"^\.(github/workflows|circleci)/|(travis|appveyor|gitlab-ci|azure-pipelines)\.yml$|\.sh$")
_INSTALL_COMMAND = re.compile(r"\b(?:pip3?|conda) install ([^\n&|;#]+)")
_OPTION_WITH_VALUE = re.compile(
    r"(?<!\S)(-[rceifnpt]|--[\w-]*(channel|name|group|extra|requirement|python|binary|strategy))\s+\S+"
)
_MAX_DEPTH = 2
"""Files in deeper folders belong to examples and fixtures."""


class ListedPackages:
    """ListedPackages holds a project's requirements by their packages' normalised names."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files

    @cached_property
    def anywhere(self) -> dict[str, str]:
        """This holds the requirements for any purpose. Those in files nearer to the root come first."""
        paths = sorted(self._files.paths, key=lambda path: (path.count("/"), path))
        own_paths = [path for path in paths if path.count("/") <= _MAX_DEPTH and not is_vendored(path)]
        return _by_name(entry for path in own_paths for entry in self._entries_in(path))

    @cached_property
    def for_running(self) -> dict[str, str]:
        """This holds the requirements without which the project's own code does not run."""
        files = self._files
        entries = [
            *_strings_in(files.pyproject_table("project").get("dependencies")),
            *files.pyproject_table("tool", "poetry", "dependencies"),
            *files.ini_section("setup.cfg", "options").get("install_requires", "").splitlines(),
            *_entries_in_setup_py(files.text("setup.py"), re.compile(r"(?i)install_requires|^require(s|ments)$")),
            *_keys_of(_read_toml(files.text("Pipfile")).get("packages")),
        ]
        is_package = "setup.py" in files.paths or bool(files.pyproject_table("project").get("dependencies"))
        if not is_package:  # A package's requirements.txt is mostly for its developers.
            entries += files.text("requirements.txt").splitlines()
        return _by_name(entries)

    @cached_property
    def for_building(self) -> list[str]:
        """These are the requirements of the project's own build, with their markers."""
        files = self._files
        entries = [
            *(_strings_in(files.pyproject_table("build-system").get("requires")) or ["setuptools", "wheel"]),
            *files.ini_section("setup.cfg", "options").get("setup_requires", "").splitlines(),
            *_entries_in_setup_py(files.text("setup.py"), re.compile(r"(?i)setup_requires")),
        ]
        return [entry.strip() for entry in entries if _by_name([entry])]

    @cached_property
    def own_modules(self) -> set[str]:
        """These are the names of the project's own top-level modules and packages."""
        names = set()
        for file in map(PurePosixPath, self._files.paths):
            module = file.parent if file.name == "__init__.py" else file
            is_top_level = str(module.parent / "__init__.py") not in self._files.paths
            if file.suffix == ".py" and is_top_level and len(module.parts) <= _MAX_DEPTH + 1:
                names.add(module.stem)
        return names

    def _entries_in(self, path: str) -> Iterable[str]:
        name = PurePosixPath(path).name
        if _REQUIREMENTS_FILE.search(path):
            return self._files.text(path).splitlines()
        if _CONDA_FILE.search(path):
            return _CONDA_ENTRY.findall(self._files.text(path).partition("dependencies:")[2])
        if _CI_SCRIPT.search(path):
            return _entries_in_commands(self._files.text(path))
        if name == "setup.py":
            return _entries_in_setup_py(self._files.text(path), _LISTS_REQUIREMENTS)
        if name in ("setup.cfg", "tox.ini"):
            return _entries_in_ini(self._files.text(path))
        if name in ("pyproject.toml", "hatch.toml", "tox.toml"):
            return _entries_in_toml(_read_toml(self._files.text(path)))
        if name == "Pipfile":
            tables = _read_toml(self._files.text(path))
            return [entry for key in ("packages", "dev-packages") for entry in _keys_of(tables.get(key))]
        return ()


def _by_name(entries: Iterable[str]) -> dict[str, str]:
    """Returns the first valid requirement for each name, without its marker. One that names a URL is left out."""
    requirements: dict[str, str] = {}
    for entry in entries:
        try:
            requirement = Requirement(re.split(r"#|\s--|\\", entry)[0].strip())
        except InvalidRequirement:
            continue
        if requirement.marker:
            # Its versions may be meant for another Python.
            requirement = Requirement(requirement.name)
        if not requirement.url:
            requirements.setdefault(canonicalize_name(requirement.name), str(requirement))
    return requirements


def _read_toml(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def _keys_of(table: object) -> list[str]:
    """Returns the names in a table of Poetry or Pipenv, apart from those that come from a folder or a repository."""
    if not isinstance(table, dict):
        return []
    return [
        name
        for name, value in table.items()
        if isinstance(value, str) or (isinstance(value, dict) and "version" in value and "source" not in value)
    ]


def _strings_in(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _entries_in_toml(table: dict[str, object], lists_requirements: bool = False) -> Iterator[str]:
    """With `lists_requirements`, every list in the table holds requirements, as in `[dependency-groups]`."""
    for key, value in table.items():
        if key in ("dependencies", "dev-dependencies"):
            yield from _keys_of(value)
        is_requirements = bool(re.search(r"dependenc|^(deps|requires)$", key)) and "exclude" not in key
        if isinstance(value, dict):
            yield from _entries_in_toml(value, is_requirements)
        elif is_requirements or lists_requirements:
            yield from _strings_in(value)


def _entries_in_ini(text: str) -> Iterator[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return
    for section in parser.values():
        for key, value in section.items():
            if section.name == "options.extras_require" or key in ("deps", "install_requires", "tests_require"):
                yield from (_TOX_CONDITION.sub("", line) for line in value.splitlines())


def _entries_in_setup_py(text: str, name_pattern: re.Pattern[str]) -> Iterator[str]:
    """Yields the strings in the lists that are given to a variable or an argument with such a name."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg=str(name), value=value) | ast.Assign(targets=[ast.Name(id=name)], value=value):
                if name_pattern.search(name):
                    yield from _strings_in_lists(value)


def _strings_in_lists(expression: ast.expr) -> Iterator[str]:
    for node in ast.walk(expression):
        if isinstance(node, ast.List | ast.Tuple):
            yield from _strings_in([item.value for item in node.elts if isinstance(item, ast.Constant)])


def _entries_in_commands(text: str) -> Iterator[str]:
    for arguments in _INSTALL_COMMAND.findall(text):
        without_expressions = re.sub(r"\S*\$\{\{.*?\}\}\S*", "", arguments)
        for word in _OPTION_WITH_VALUE.sub("", without_expressions).split():
            yield word.strip("\"'")
