"""This module makes an example load the repository's package by its name."""

import json
import posixpath
import re

from core.issue_examples.javascript.syntax import Script, imported_modules, text_of, unbound_names
from core.repo.paths import is_test, is_vendored
from core.repo.snapshot import Snapshot

MAX_SOURCE_FILES = 3000

_SOURCE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_PATH_OF_ENTRY = re.compile(r"\.\.?/?|(\.\.?/)+(src/|lib/)?index(\.[cm]?[jt]s)?")
"""This matches `..` and `./index.js`, by which a script within the repository loads the package."""
_EXPORT = re.compile(
    rb"""
      \bexport[ ](?:async[ ])?(?:function\*?|const|let|var|class|enum)[ ]([\w$]+)   # export function parse
    | \bexports\.([\w$]+)[ ]?=                                                      # exports.parse =
    | (?:\bexport|\bmodule\.exports[ ]?=)[ ]?\{([^{}]{1,3000})[{}]                  # export { parse, a as format }
    """,
    re.X,
)
_LISTED_NAME = re.compile(r"(?:^|,)\s*(?:[\w$]+ as )?([\w$]+)\s*(?=[,:(]|$)")
"""This finds `a`, `c` and `d` in `a, b as c, d: 1`."""
_GLOBALS = frozenset(
    ("console", "require", "module", "exports", "process", "undefined", "fetch", "setTimeout", "default", "URL")
) | {"Array", "Object", "String", "Number", "Date", "Error", "Map", "Set", "Promise", "JSON", "Math", "Buffer"}
_NODE_MODULES = ("assert", "fs", "os", "path", "util")


def package_folders(snapshot: Snapshot) -> dict[str, str]:
    """Returns the folder of each package by its name. The package that is tested comes first."""
    manifests = [path for path in snapshot.files if posixpath.basename(path) == "package.json"]
    own = [path for path in manifests if not is_test(path) and not is_vendored(path)]
    folders: dict[str, str] = {}
    for path, data in snapshot.contents(sorted(own, key=lambda path: path.count("/"))):
        try:
            name = json.loads(data)["name"]
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        if isinstance(name, str) and re.fullmatch(r"(@\w[\w.-]*/)?\w[\w.-]*", name):
            folders.setdefault(name, posixpath.dirname(path))
    return folders


def package_in(module: str) -> str:
    """Returns `@shop/cart` for `@shop/cart/totals`, and `shop` for `shop/totals`."""
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])


def modules_of(script: Script) -> list[str]:
    return [text_of(string)[1:-1] for string in imported_modules(script)]


def with_package_by_name(code: str, script: Script, package: str) -> str:
    for module in modules_of(script):
        if _PATH_OF_ENTRY.fullmatch(module):
            code = re.sub(rf"""(require\(|import\(|from )(["']){re.escape(module)}\2""", rf"\1\2{package}\2", code)
    return code


def missing_imports(script: Script, snapshot: Snapshot, package: str, folder: str) -> list[str]:
    """Returns the lines that import the package, its exports, and Node's modules, where the script lacks them."""
    names = [name for name in unbound_names(script) if name not in _GLOBALS]
    own_name = _simplified(package.rpartition("/")[2])
    of_package = [name for name in names if _simplified(name) in (own_name, own_name.removesuffix("js"))]
    exports = _exported_names(snapshot, folder) if names else set()
    lines = [f'import {name} from "{package}";' for name in of_package if name not in exports]
    if named := [name for name in names if name in exports]:
        lines.append(f'import {{ {", ".join(named)} }} from "{package}";')
    return lines + [f'import {name} from "node:{name}";' for name in names if name in {*_NODE_MODULES} - exports]


def _simplified(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _exported_names(snapshot: Snapshot, folder: str) -> set[str]:
    """Returns what any source file of the package exports. An import that the package refuses fails when it runs."""
    prefix = f"{folder}/" if folder else ""
    paths = [path for path in snapshot.files if path.startswith(prefix) and path.endswith(_SOURCE_SUFFIXES)]
    paths = [path for path in paths if not is_test(path) and not is_vendored(path)]
    names = set()
    for _, data in snapshot.contents(paths[:MAX_SOURCE_FILES]):
        for declared, assigned, listed in _EXPORT.findall(data):
            names.add((declared or assigned).decode())
            names.update(_LISTED_NAME.findall(" ".join(listed.decode(errors="replace").split())))
    return names - {""}
