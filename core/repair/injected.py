"""Finds the names that a project makes available in every file, as `gettext.install` does with `_`.

The tests are left out of every search, since a name that only they provide is missing when the program runs.
"""

import ast
import configparser
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from core.repair.undefined import undefined_names
from core.repo.languages.python import read_any_version
from core.repo.languages.python_backport import mask_comments_and_strings
from core.repo.snapshot import Snapshot
from core.repo.suite_files import belongs_to_tests

MAX_FILES_CHECKED = 40
"""No more files than this are checked for another use of an undefined name, since each check takes a while."""
_BUILTINS_MODULES = ("builtins", "__builtin__", "__builtins__")
_GETTEXT_FUNCTIONS = frozenset({"gettext", "ngettext", "pgettext", "npgettext", "lgettext", "lngettext"})
_TRANSLATES = re.compile(rb"gettext|translation", re.I)
_FLAKE8_FILES = (".flake8", "setup.cfg", "tox.ini")
_TABLES_BY_TOML_FILE: dict[str, list[tuple[str, ...]]] = {
    "pyproject.toml": [("tool", "ruff"), ("tool", "flake8")],
    "ruff.toml": [()],
    ".ruff.toml": [()],
}
"""A `builtins` setting may stand in these tables. The empty tuple means the top level."""


def injected_names(snapshot: Snapshot, path: str) -> frozenset[str]:
    """Returns the names that the project's code adds to `builtins`, or that its linters allow in the file at `path`."""
    names = set(_names_added_by_code(snapshot))
    for folder in PurePosixPath(path).parents:
        for file_name in (*_FLAKE8_FILES, *_TABLES_BY_TOML_FILE):
            settings_path = str(folder / file_name)
            if settings_path in snapshot.entries:
                text = (snapshot.read(settings_path) or b"").decode(errors="replace")
                names.update(re.findall(r"\w+", _builtins_setting(file_name, text)))
    return frozenset(names)


@lru_cache(maxsize=256)
def file_using_undefined(snapshot: Snapshot, name: str) -> str | None:
    """Returns a file that uses the name without defining it, which suggests that a library provides the name."""
    word = re.escape(name.encode())
    use = re.compile(rb"(?<![\w.])%s(?!\w)" % word)
    # This finds `name = `, `def name` and `import a, name` at the start of a line.
    global_definition = re.compile(rb"^(?:(?:def|class|import|from) (?:.*\W)?%s(?!\w)|%s *=)" % (word, word), re.M)

    def may_use_it_undefined(code: bytes) -> bool:
        masked = mask_comments_and_strings(code)
        return use.search(masked) is not None and global_definition.search(masked) is None

    files = _code_files_matching(snapshot, "--word-regexp", "--fixed-strings", "-e", name)
    likely_files = ((path, code) for path, code in files if may_use_it_undefined(code))
    for path, code in islice(likely_files, MAX_FILES_CHECKED):
        if name in undefined_names(code):
            return path
    return None


def _builtins_setting(file_name: str, text: str) -> str:
    """Returns the values of a settings file's `builtins` settings as text, which is empty if the file is faulty."""
    try:
        if file_name in _FLAKE8_FILES:
            parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
            parser.read_string(text)
            return parser.get("flake8", "builtins", fallback="")
        document = tomllib.loads(text)
    except (configparser.Error, ValueError, RecursionError):
        return ""
    values = []
    for table_keys in _TABLES_BY_TOML_FILE[file_name]:
        value: object = document
        for key in (*table_keys, "builtins"):
            value = value.get(key, "") if isinstance(value, dict) else ""
        values.append(str(value))
    return " ".join(values)


def _code_files_matching(snapshot: Snapshot, *grep_options: str) -> Iterator[tuple[str, bytes]]:
    """Yields the path and the content of each Python file outside the tests in which `git grep` finds a match."""
    output = snapshot.git.ask("grep", "-l", "-z", *grep_options, snapshot.tree, "--", "*.py") or ""
    paths = [row.removeprefix(f"{snapshot.tree}:") for row in output.split("\0")]
    return snapshot.contents(
        path for path in paths if path in snapshot.entries and not belongs_to_tests(snapshot, path)
    )


@lru_cache(maxsize=16)
def _names_added_by_code(snapshot: Snapshot) -> frozenset[str]:
    names: set[str] = set()
    for _, code in _code_files_matching(snapshot, "-E", "-e", r"builtins|__builtin__|install\("):
        names |= _names_added_by_file(code)
    return frozenset(names)


@lru_cache(maxsize=256)
def _names_added_by_file(code: bytes) -> frozenset[str]:
    reading = read_any_version(code)
    if reading is None:
        return frozenset()
    nodes = list(ast.walk(reading.tree))
    aliases = [node.asname for node in nodes if isinstance(node, ast.alias) and node.name in _BUILTINS_MODULES]
    module_names = {*_BUILTINS_MODULES, *filter(None, aliases)}
    translates = _TRANSLATES.search(code) is not None
    names = set()
    for node in nodes:
        names.update(_names_assigned_to_builtins(node, module_names))
        if translates and isinstance(node, ast.Call) and _last_name(node.func) == "install":
            names.update(_names_installed_by_gettext(node))
    return frozenset(names)


def _names_assigned_to_builtins(node: ast.AST, module_names: set[str]) -> list[str]:
    """Returns the names that a node sets in `builtins`: by assignment, `setattr`, `setdefault` or `update`."""
    match node:
        case ast.Attribute(value=owner, attr=name, ctx=ast.Store()):
            names = [name]
        case ast.Subscript(value=owner, slice=key, ctx=ast.Store()):
            names = _strings([key])
        case ast.Call(func=ast.Name(id="setattr"), args=[owner, key, _]):
            names = _strings([key])
        case ast.Call(func=ast.Attribute(value=owner, attr="setdefault"), args=[key, _]):
            names = _strings([key])
        case ast.Call(func=ast.Attribute(value=owner, attr="update"), args=arguments, keywords=keywords):
            keys = [key for argument in arguments if isinstance(argument, ast.Dict) for key in argument.keys if key]
            names = _strings(keys) + [keyword.arg for keyword in keywords if keyword.arg]
        case _:
            return []
    return names if _is_builtins(owner, module_names) else []


def _is_builtins(node: ast.expr, module_names: set[str]) -> bool:
    """Returns whether an expression is the module `builtins`, or its `__dict__` or `vars`."""
    match node:
        case ast.Attribute(value=module, attr="__dict__") | ast.Call(func=ast.Name(id="vars"), args=[module]):
            return _last_name(module) in module_names
        case _:
            return _last_name(node) in module_names


def _names_installed_by_gettext(call: ast.Call) -> set[str]:
    """Returns `_` and the functions that the call's `names` ask for: all of them, if `names` is computed."""
    names_argument = next((keyword.value for keyword in call.keywords if keyword.arg == "names"), None)
    if names_argument and not isinstance(names_argument, ast.List | ast.Tuple | ast.Set | ast.Constant):
        return {"_", *_GETTEXT_FUNCTIONS}
    return {"_", *_GETTEXT_FUNCTIONS.intersection(_strings(list(ast.walk(call))))}


def _last_name(node: ast.expr) -> str:
    """Returns `install` for both `install` and `gettext.install`, and an empty string for other expressions."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _strings(nodes: Sequence[ast.AST]) -> list[str]:
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
