"""These rules name the files that steer JavaScript's test runners. They hold for all, since a script may start any."""

import json
import posixpath
import re

from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.frameworks.command_words import folders_entered

_SETUP_FILE = re.compile(
    r"""
    (^|/)
    ( \.mocharc(\.\w+)? | mocha\.opts | (jest|vitest|vite|ava|craco|node)([.-][\w.-]+)?\.config(\.[\w-]+)+
    | vitest\.(workspace|projects)\.\w+ | jest-preset\.\w+ | jasmine\.json | support/jasmine\.[cm]?js
    | (jest|vitest|mocha)[.-]setup\.\w+ | setup[-.]?([Tt]ests?|[Jj]est|[Vv]itest)\.[cm]?[jt]sx?
    | babel\.config\.\w+ | \.babelrc(\.\w+)? | \.swcrc              # These transform the tests too.
    | \.npmrc | \.yarnrc(\.yml)? | \.(nyc|c8|tap)rc(\.\w+)?         # These say how a script's programs start.
    )$
    """,
    re.VERBOSE,
)
_SETUP_KEYS = ("scripts", "jest", "vitest", "mocha", "ava", "tap", "babel", "nyc", "c8")
_SETTING_THAT_LOADS_FILES = re.compile(
    r"""
    \b( setupFiles(AfterEnv)? | global(Setup|Teardown) | (test)?[Ee]nvironment | (test)?[Rr]unner | testSequencer
      | testResultsProcessor | snapshot(Serializers|Resolver) | resolver | preset | reporters? | require | file | ui
    )["']?\s*:\s*(?P<value> \[[^\]]*\] | (\n\s*-[ ].*)+ | .* )
    """,
    re.VERBOSE,
)
_OPTION_THAT_LOADS_A_FILE = re.compile(
    r"(?<![\w-])(?:-[rc]|--(?:require|import|(?:experimental-)?loader|file|config|opts|setupFiles\w*"
    r"|(?:test-)?global-?[Ss]etup|(?:test-)?reporters?))[ =]+[\\\"']*([\w./<>-]+)"
)
_STARTS_A_RUNNER = re.compile(r"\b(jest|vitest|mocha|ava|borp|tape?|uvu|jasmine)\b|--test\b")
_SCRIPT_THAT_RUNS_TESTS = re.compile(r"[\w./-]*(?:test|run)[\w-]*\.(?:[cm]?[jt]s|sh)\b")
"""This finds a project's own program such as `scripts/run-tests.js`."""
_PATH = re.compile(r"[\w./<>-]+")
_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts")


def changes_javascript_setup(path: str, old: bytes | None, new: bytes | None) -> bool:
    if _SETUP_FILE.search(path):
        return True
    if old is None and "node_modules" in path.split("/") and "fixtures" not in path:
        return True  # The tests would load this in place of an installed package.
    if posixpath.basename(path) != "package.json":
        return False
    try:
        return _setup_in_package(old) != _setup_in_package(new)
    except (ValueError, AttributeError, RecursionError):
        return True  # One version cannot be read, so nothing is known of the change.


def _setup_in_package(data: bytes | None) -> dict[str, object]:
    package = json.loads(data or b"{}")
    return {key: package.get(key) for key in _SETUP_KEYS}


def files_that_runners_load(snapshot: Snapshot, command: str) -> set[str]:
    """Returns the files that the command, a script or a runner's settings name as set-up, such as with `--require`."""
    folders = [snapshot.subfolder, *folders_entered(command, snapshot.subfolder)]
    named = [(folder, name) for name in _named_by_options(command) for folder in folders]
    for path in snapshot.entries:
        if _SETUP_FILE.search(path):
            settings = (snapshot.read(path) or b"").decode(errors="replace")
            names = [*_named_by_settings(settings), *_OPTION_THAT_LOADS_A_FILE.findall(settings)]
        elif posixpath.basename(path) == "package.json":
            names = _named_by_package(snapshot.read(path))
        else:
            continue
        named += [(folder, name) for name in names for folder in (posixpath.dirname(path), *folders)]
    candidates = {
        posixpath.normpath(posixpath.join(folder, name.removeprefix("<rootDir>/"))) + ending
        for folder, name in named
        for ending in _ENDINGS
    }
    return candidates & snapshot.entries.keys()


def _named_by_package(data: bytes | None) -> list[str]:
    try:
        setup = _setup_in_package(data)
    except (ValueError, AttributeError, RecursionError):
        return []
    scripts = setup.pop("scripts")
    in_scripts = []
    for name, script in scripts.items() if isinstance(scripts, dict) else ():
        in_scripts += _named_by_options(str(script))
        if name.startswith("test"):
            in_scripts += [path for path in _SCRIPT_THAT_RUNS_TESTS.findall(str(script)) if not is_test(path)]
    return [*in_scripts, *_named_by_settings(json.dumps(setup, indent=1))]


def _named_by_options(line: str) -> list[str]:
    commands = [command for command in re.split(r"&&|;", line) if _STARTS_A_RUNNER.search(command)]
    return [name for command in commands for name in _OPTION_THAT_LOADS_A_FILE.findall(command)]


def _named_by_settings(text: str) -> list[str]:
    return [name for setting in _SETTING_THAT_LOADS_FILES.finditer(text) for name in _PATH.findall(setting["value"])]
