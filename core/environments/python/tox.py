"""This module reads tox's configuration as a recipe, for the one of its environments that suits a version of Python."""

import posixpath
import re
import shlex
from typing import Any

from core.environments.project_files import ProjectFiles
from core.environments.python.recipes import Recipe, strings_in

_BRACES = re.compile(r"\{([^{}]*)\}")
_CONDITIONAL_LINE = re.compile(r"(?P<condition>[\w{},.!\s-]+):\s+(?P<text>.*)")
"""This matches a line such as `py{311,312}-dj52: Django==5.2.*`."""
_PYTHON_FACTOR = re.compile(r"py\d?\.?\d*|3\.\d+")
_UNUSUAL_FACTOR = re.compile(
    r"main|master|dev|nightly|pre$|min|low|old|lint|flake|mypy|typ|doc|postgres|pg|mysql|maria|oracle|redis|win|mac|^no"
)
"""An environment with such a factor runs no tests, or needs unreleased packages, a service or another system.

One such as `nocrypto` runs the tests without an optional package, and so skips many.
"""
_REFERENCE = re.compile(r"\{\[(?P<section>[^\]]+)\](?P<key>\w+)\}")
_DEFAULT_VALUE = re.compile(r"\{(?:posargs|env:\w+):([^{}]*)\}")
_PROJECT_FOLDER = re.compile(r"\{(toxinidir|tox_root|env_?site_?packages_?dir)\}")
_MAX_ENVIRONMENTS = 2000
_MAX_REFERENCE_DEPTH = 3


def tox_recipe(files: ProjectFiles, version: str) -> Recipe | None:
    for path in ("tox.ini", "setup.cfg"):
        if files.ini_section(path, "testenv"):
            return _recipe_from_ini(files, path, version)
    if table := files.toml_table("tox.toml", "env_run_base"):
        return _recipe_from_toml("tox.toml", table)
    if table := files.pyproject_table("tool", "tox", "env_run_base"):
        return _recipe_from_toml("tox's table in pyproject.toml", table)
    return None


def _recipe_from_ini(files: ProjectFiles, path: str, version: str) -> Recipe:
    settings = files.ini_section(path, "tox") or files.ini_section(path, "tox:tox")
    factors = _choose_factors(settings.get("envlist") or settings.get("env_list", ""), version)
    section = files.ini_section(path, "testenv")

    def referenced_text(reference: re.Match[str]) -> str:
        return files.ini_section(path, reference["section"]).get(reference["key"], "")

    def lines_of(key: str) -> list[str]:
        text = section.get(key, "").replace("\\\n", " ")
        for _ in range(_MAX_REFERENCE_DEPTH):
            text = _REFERENCE.sub(referenced_text, text)
        return [_substitute(line) for line in _lines_for(text, factors)]

    def names_in(key: str) -> list[str]:
        return re.findall(r"[\w.-]+", " ".join(lines_of(key)))

    assignments = [line.partition("=") for line in (*lines_of("setenv"), *lines_of("set_env"))]
    variables = {name.strip(): value.strip() for name, _, value in assignments}
    install = _install_line(lines_of("deps"), names_in("extras"), names_in("dependency_groups"))
    folders = [posixpath.normpath(folder) for folder in (*lines_of("changedir"), *lines_of("change_dir"))]
    change_folder = [f"cd {shlex.quote(folder)}" for folder in folders if files.has_folder(folder)]
    return Recipe.from_shell(path, [install, *change_folder, *lines_of("commands")], variables)


def _recipe_from_toml(source: str, table: dict[str, Any]) -> Recipe:
    requirements = [_substitute(line) for line in strings_in(table.get("deps"))]
    lines = [_install_line(requirements, strings_in(table.get("extras")), strings_in(table.get("dependency_groups")))]
    if isinstance(commands := table.get("commands"), list):
        lines += [_substitute(shlex.join(strings_in(command))) for command in commands]
    stated = table.get("set_env")
    variables = {name: str(value) for name, value in stated.items()} if isinstance(stated, dict) else {}
    return Recipe.from_shell(source, lines, variables)


def _install_line(requirements: list[str], extras: list[str], groups: list[str]) -> str:
    words = ["pip", "install"]
    for line in requirements:
        words += line.split() if line.startswith("-") else [line]
    words += [f".[{extra}]" for extra in extras]
    words += [f"--group={group}" for group in groups]
    return shlex.join(words)


def _choose_factors(environment_list: str, version: str) -> set[str]:
    """Returns the factors of the plainest environment for this Python. Of equals it takes the last, as the newest."""
    own_python = {"py", "py3", version, f"py{version}", f"py{version.replace('.', '')}"}
    usual = [
        factors
        for factors in (set(name.split("-")) for name in _expand(environment_list))
        if any(_PYTHON_FACTOR.fullmatch(factor) for factor in factors)
        and not any(_UNUSUAL_FACTOR.search(factor) for factor in factors)
    ]
    candidates = [factors for factors in usual if factors & own_python] or usual
    chosen = min(reversed(candidates), key=len, default=set[str]())
    return own_python | {factor for factor in chosen if not _PYTHON_FACTOR.fullmatch(factor)}


def _expand(text: str) -> list[str]:
    """Returns `py310-a`, `py311-a` and `docs` for `py{310,311}-a, docs`."""
    without_spaces = _BRACES.sub(lambda braces: re.sub(r"\s", "", braces[0]), text)
    waiting = re.findall(r"(?:\{[^{}]*\}|[^\s,{}])+", without_spaces)
    names: list[str] = []
    while waiting and len(names) < _MAX_ENVIRONMENTS:
        name = waiting.pop(0)
        if braces := _BRACES.search(name):
            waiting[:0] = [name[: braces.start()] + choice + name[braces.end() :] for choice in _choices(braces[1])]
        else:
            names.append(name)
    return names


def _choices(text: str) -> list[str]:
    """Returns the choices between a pair of braces, where `10-12` stands for `10,11,12`."""
    choices = []
    for choice in text.split(","):
        if numbers := re.fullmatch(r"(\d{1,3})-(\d{1,3})", choice):
            choices += [str(number) for number in range(int(numbers[1]), int(numbers[2]) + 1)]
        else:
            choices.append(choice)
    return choices


def _lines_for(text: str, factors: set[str]) -> list[str]:
    """Returns the lines that hold for these factors, without their conditions and comments."""
    lines = []
    for written in text.splitlines():
        line = written.partition(" #")[0].strip()
        if conditional := _CONDITIONAL_LINE.fullmatch(line):
            holds = any(_matches(name, factors) for name in _expand(conditional["condition"]))
            line = conditional["text"] if holds else ""
        if line:
            lines.append(line)
    return lines


def _matches(condition: str, factors: set[str]) -> bool:
    required = {part for part in condition.split("-") if not part.startswith("!")}
    excluded = {part[1:] for part in condition.split("-") if part.startswith("!")}
    return required <= factors and excluded.isdisjoint(factors)


def _substitute(line: str) -> str:
    line = _PROJECT_FOLDER.sub(".", line.replace("{/}", "/").replace("{:}", ":"))
    return _DEFAULT_VALUE.sub(r"\1", line)
