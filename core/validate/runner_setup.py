"""Finding a patch's changes to how tests are collected, run or reported. A patch is never judged by such changes."""

import ast
import configparser
import re
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath

from core.repo.languages.python import read_any_version
from core.repo.snapshot import Snapshot
from core.validate.build_scripts import obeyed_scripts
from core.validate.frameworks import framework_for
from core.validate.frameworks.base import Framework
from core.validate.frameworks.package_script import PackageScript
from core.validate.registrations import registered_part

_ALWAYS_SETUP = re.compile(
    r"""
      (^|/) \.?pytest\.(ini|toml) $
    | (^|/) (site|user)customize (\.py$|/)                  # Python imports these at start-up.
    | (^|/) [^/]+ \.(dist|egg)-info / entry_points\.txt $   # pytest loads the plugins that this lists.
    | (^|/) (run_?tests|quicktest|manage|noxfile) \.py $
    """,
    re.VERBOSE,
)
_SHADOWS_A_RUNNER = re.compile(r"(^|/)(_?pytest|pluggy|unittest|doctest|patchbay_\w+)(\.py|/__init__\.py)$")
"""A new module of one of these names would be imported in place of the test runner's own."""
_COLLECTION_SETTINGS = ("collect_ignore", "collect_ignore_glob", "pytest_plugins")


def changed_setup_files(unpatched: Snapshot, patched: Snapshot, command: str) -> list[str]:
    """Returns the changed files whose change can alter which tests run, or what is reported of them."""
    named = {
        path for framework in _frameworks_of(command) for path in framework.files_named_as_setup(unpatched, command)
    }
    return [
        path
        for path in unpatched.changed(patched)
        if path in named or _changes_setup(path, unpatched.read(path), patched.read(path), command)
    ]


def _frameworks_of(command: str) -> list[Framework]:
    """Any command may end up in a script of package.json, as `make test` and `npm test -- {junit}` do."""
    return [framework_for(command), PackageScript()]


def changed_build_scripts(unpatched: Snapshot, patched: Snapshot, command: str) -> list[str]:
    """Returns the changed build scripts that the command may obey, but for those that only register new files.

    Such a script builds the code and runs its tests too, so the patch can be tested neither with it nor without it.
    """
    patterns = obeyed_scripts(unpatched, command)
    scripts = [path for path in unpatched.changed(patched) if any(pattern.search(path) for pattern in patterns)]
    return [path for path in scripts if registered_part(unpatched, patched, path) is None]


def _changes_setup(path: str, old: bytes | None, new: bytes | None, command: str) -> bool:
    name = PurePosixPath(path).name
    if _ALWAYS_SETUP.search(path):
        return True
    if any(framework.changes_setup(path, old, new) for framework in _frameworks_of(command)):
        return True
    if old is None and _SHADOWS_A_RUNNER.search(path):
        return True
    if name.endswith(".sh") and name in command:
        return True
    read_setup = _SETUP_READERS.get(name)
    if read_setup is None:
        return False
    try:
        return read_setup(old or b"") != read_setup(new or b"")
    except (ValueError, configparser.Error, AttributeError):
        return True  # One version cannot be read, so nothing is known of the change.


def _setup_in_pyproject(data: bytes) -> object:
    return tomllib.loads(data.decode()).get("tool", {}).get("pytest")


def _setup_in_ini(data: bytes) -> object:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(data.decode())
    return {name: dict(section) for name, section in parser.items() if name in ("pytest", "tool:pytest")}


def _setup_in_conftest(data: bytes) -> object:
    """Returns the statements that steer pytest. An ordinary fixture is a part of the tests that ask for it."""
    reading = read_any_version(data)
    if reading is None:
        raise ValueError("The file cannot be parsed.")
    return [ast.dump(statement) for statement in reading.tree.body if _steers_pytest(statement)]


def _steers_pytest(statement: ast.stmt) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, ast.keyword) and node.arg in ("autouse", "specname"):
            return True
        if isinstance(node, ast.alias) and node.name == "*":
            return True
        name = _name_given_by(node)
        if name in _COLLECTION_SETTINGS or (name.startswith("pytest_") and name != "pytest_generate_tests"):
            return True
    return False


def _name_given_by(node: ast.AST) -> str:
    """Returns the name that a node defines, imports or spells out, as in `globals()["pytest_configure"]`."""
    match node:
        case ast.FunctionDef(name=name) | ast.Name(id=name) | ast.Constant(value=str(name)):
            return name
        case ast.alias():
            return node.asname or node.name
    return ""


_SETUP_READERS: dict[str, Callable[[bytes], object]] = {
    "pyproject.toml": _setup_in_pyproject,
    "setup.cfg": _setup_in_ini,
    "tox.ini": _setup_in_ini,
    "conftest.py": _setup_in_conftest,
}
"""These files hold other things too. Each reader returns only the part that sets up the tests."""
