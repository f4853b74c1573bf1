"""This module finds the programs that a project offers, and tells whether a command calls one of them."""

import json
import posixpath
import re
import shlex
from dataclasses import dataclass

from core.repo.snapshot import Snapshot

_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_SCRIPTS_SECTION = re.compile(r"^\[(?:project|tool\.poetry|tool\.flit)\.scripts\]|console_scripts", re.M)
_END_OF_SECTION = re.compile(r"^\[|\]|^[\w.]+ *= *$", re.M)
_ENTRY_POINT = re.compile(r"""(?<![\w.-])([\w.-]+)["']? ?= ?["']?([\w.]+:[\w.]+)""")
"""This finds `shop = "shop.cli:main"` and `"shop=shop.cli:main"`."""
_VARIABLE = re.compile(r"\w+=")
_LAUNCHERS = (("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pnpm", "exec"), ("npx",), ("time",), ("env",))
_PYTHON = re.compile(r"python[\d.]*(\.exe)?|py")
_TEST_RUNNERS = ("pytest", "py.test", "unittest")
_ONLY_TELL_OF_THE_SETUP = ("--version", "-V", "version", "--bug-report")
_NEVER_END = ("serve", "runserver", "--watch", "watch", "--pdb")


@dataclass(frozen=True)
class Programs:
    """Programs holds what a project installs, by the names that a user types."""

    python: dict[str, str]
    """This holds each console script's function, as `module:function`."""
    node: dict[str, str]
    """This holds the file of each `bin` in package.json, by its path from that file's folder."""
    modules: frozenset[str]
    """These can follow `python -m`."""
    is_javascript: bool
    extends_pytest: bool

    def offers(self, name: str) -> bool:
        return name in self.python or name in self.node

    def is_called_by(self, words: list[str]) -> bool:
        """Tells whether a command runs the project's code, and comes to an end by itself."""
        if not words or any(word in _ONLY_TELL_OF_THE_SETUP or word in _NEVER_END for word in words[1:]):
            return False
        program, arguments = words[0], words[1:]
        if self.offers(program):
            return True
        if program == "node":
            return self.is_javascript and bool(arguments)
        if program == "python" and "-m" in arguments[:-1]:
            program = arguments[arguments.index("-m") + 1].partition(".")[0]
            return program in self.modules or program in _TEST_RUNNERS
        if program == "python":
            is_project_script = any(posixpath.basename(word) in ("setup.py", "manage.py") for word in arguments)
            return bool(self.modules and arguments) and not is_project_script
        return program in _TEST_RUNNERS and bool(self.modules)


def programs_of(snapshot: Snapshot) -> Programs:
    def text_of(name: str) -> str:
        path = posixpath.join(snapshot.subfolder, name)
        return (snapshot.read(path) or b"").decode(errors="replace") if path in snapshot.entries else ""

    scripts: dict[str, str] = {}
    manifests = [text_of(name) for name in _PYTHON_MANIFESTS]
    for manifest in manifests:
        for section in _SCRIPTS_SECTION.finditer(manifest):
            rest = manifest[section.end() : section.end() + 5000].lstrip("\"'] =:[")
            scripts |= dict(_ENTRY_POINT.findall(_END_OF_SECTION.split(rest, maxsplit=1)[0]))
    prefix = f"{snapshot.subfolder}/" if snapshot.subfolder else ""
    paths = [path.removeprefix(prefix).removeprefix("src/") for path in snapshot.files if path.endswith(".py")]
    modules = frozenset(path.partition("/")[0].removesuffix(".py") for path in paths)
    package = text_of("package.json")
    extends_pytest = any("pytest11" in manifest for manifest in manifests)
    return Programs(scripts, _bins_in(package), modules, bool(package), extends_pytest)


def _bins_in(package_json: str) -> dict[str, str]:
    try:
        manifest = json.loads(package_json)
        bins = manifest.get("bin", {})
        if isinstance(bins, str):
            bins = {manifest["name"].rpartition("/")[2]: bins}
        return {name: file for name, file in bins.items() if re.fullmatch(r"\w[\w.-]*", name) and isinstance(file, str)}
    except (ValueError, AttributeError, KeyError, RecursionError):
        return {}


def without_launcher(command: str) -> str:
    """Turns `uv run shop x` and `.venv/bin/shop x` into `shop x`, and `python3.9 x.py` into `python x.py`."""
    for launcher in _LAUNCHERS:
        command = command.removeprefix(" ".join(launcher) + " ")
    program, space, arguments = command.partition(" ")
    if re.search(r"/(\.?bin|Scripts)/[\w.-]+$", program):
        program = posixpath.basename(program)
    return ("python" if _PYTHON.fullmatch(program) else program) + space + arguments


def words_of(command: str) -> list[list[str]]:
    """Returns the words of each simple command on the first line, without the variables that precede it."""
    lexer = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars="();|&\n")
    lexer.whitespace = " \t"
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word.startswith("\n"):
                break
            if word and not word.strip("();|&"):
                commands.append([])
            elif commands[-1] or not _VARIABLE.match(word):
                commands[-1].append(word)
    except ValueError:
        return []
    return [words for words in commands if words]
