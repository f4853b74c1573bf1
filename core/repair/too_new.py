"""Finds the syntax and the built-in names that a patch brings in and that the project's oldest Python lacks."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from core.repo.languages.python import read_any_version
from core.repo.languages.python_features import FEATURE_BY_NODE_TYPE, MINOR_VERSION_BY_BUILTIN, Feature
from core.repo.snapshot import Snapshot

ASSUMED_MINOR_VERSION = 11
"""A project that states no version is taken to have the features of this version of Python 3."""
_FIELDS_THAT_DEFINE_A_NAME = ("id", "name", "asname", "arg")
_PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_OLDEST_VERSION = re.compile(
    rb"""(?:requires-python|python_requires|^python) [ \t]*=     # The last is Poetry's.
         [^\n\#]*? (?:>=?|~=?|==|\^) [ \t]* 3\.(?P<minor>\d{1,2})  # The 9 of "<4, >=3.9" or "^3.9".
    """,
    re.M | re.VERBOSE,
)


def too_new_warnings(snapshot: Snapshot, path: str, old_code: bytes, new_code: bytes) -> Iterator[str]:
    """Yields a warning for each such feature that the file did not use before."""
    new_features = _features(new_code) - _features(old_code)
    if not new_features:
        return
    oldest = _oldest_minor_version(snapshot, path)
    for feature in sorted(new_features):
        needs = f"It needs Python 3.{feature.minor_version} for {feature.description}"
        if oldest is None:
            if feature.minor_version > ASSUMED_MINOR_VERSION:
                yield f"{needs}, and the project's packaging states no oldest version."
        elif feature.minor_version > oldest:
            yield f"{needs}, but the project supports Python 3.{oldest}."


@lru_cache(maxsize=16)
def _features(code: bytes) -> frozenset[Feature]:
    reading = read_any_version(code)
    if reading is None:
        return frozenset()
    nodes = list(ast.walk(reading.tree))
    node_types = {type(node).__name__ for node in nodes}
    syntax = {feature for node_type, feature in FEATURE_BY_NODE_TYPE.items() if node_type in node_types}
    names = {Feature(MINOR_VERSION_BY_BUILTIN[name], f"the built-in “{name}”") for name in _recent_builtins(nodes)}
    return reading.rewritten_features | syntax | names


def _recent_builtins(nodes: list[ast.AST]) -> set[str]:
    """Returns the recent built-in names that a file uses, apart from those that it defines itself anywhere."""
    used = set()
    defined: set[object] = set()
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            used.add(node.id)
        else:
            defined.update(getattr(node, field, None) for field in _FIELDS_THAT_DEFINE_A_NAME)
    return used.intersection(MINOR_VERSION_BY_BUILTIN) - defined


def _oldest_minor_version(snapshot: Snapshot, path: str) -> int | None:
    """Returns the oldest version of Python 3 that the nearest packaging file above `path` allows, if any says."""
    for folder in PurePosixPath(path).parents:
        for name in _PACKAGING_FILES:
            packaging_path = str(folder / name)
            if packaging_path not in snapshot.entries:
                continue
            if match := _OLDEST_VERSION.search(snapshot.read(packaging_path) or b""):
                return int(match["minor"])
    return None
