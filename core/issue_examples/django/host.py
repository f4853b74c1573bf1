"""This module tells how a repository uses Django: as Django itself, as reusable apps, or as a whole application."""

import posixpath
import re
from dataclasses import dataclass

from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

_MANIFEST = re.compile(r"(pyproject\.toml|setup\.(py|cfg)|Pipfile|requirements[\w./-]*\.(txt|in))")
_REQUIRES_DJANGO = re.compile(rb"""(^|["'\s])django *([<>=~!;\["']|\r?$)""", re.I | re.M)
"""This finds `Django>=4.2` and `"django"`, but not `pytest-django`."""
_SETTINGS_MODULE = re.compile(rb"""DJANGO_SETTINGS_MODULE["'][\s\],=]{1,40}["']([\w.]+)["']""")
"""This finds the module in `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")`."""
_FILE_OF_APP = re.compile(r"(?:src/)?(\w+)/(?:apps\.py|models\.py|models/|templatetags/|templates/|management/)")
"""This finds the app `shop` in `src/shop/models.py`."""
_MODELS_MODULE = re.compile(r"/models(/\w+)?\.py$")
_EXAMPLE_FOLDER = re.compile(r"(^|/)(docs?|demo|examples?|sandbox|test)[^/]*/")


@dataclass(frozen=True)
class Host:
    """A Host is a repository in which Django can be imported."""

    is_django: bool = False
    apps: tuple[str, ...] = ()
    """A library offers these apps."""
    settings_module: str = ""
    """An application has these settings of its own."""


def host_of(snapshot: Snapshot) -> Host | None:
    """Returns None for a repository that has nothing to do with Django."""
    prefix = f"{snapshot.subfolder}/" if snapshot.subfolder else ""
    paths = [path.removeprefix(prefix) for path in snapshot.files]
    if "django/db/models/base.py" in paths:
        return Host(is_django=True)
    for path in sorted((path for path in paths if posixpath.basename(path) == "manage.py"), key=len):
        named = _SETTINGS_MODULE.search(snapshot.read(prefix + path) or b"")
        if named and not _EXAMPLE_FOLDER.search(path):
            return Host(settings_module=named[1].decode())
    manifests = [prefix + path for path in paths if _MANIFEST.fullmatch(path)]
    if not any(_REQUIRES_DJANGO.search(data) for _, data in snapshot.contents(manifests)):
        return None
    own_paths = [path for path in paths if not is_test(path) and not _EXAMPLE_FOLDER.search(path)]
    return Host(apps=tuple(sorted({app[1] for path in own_paths if (app := _FILE_OF_APP.match(path))})))


def imports_of_models(snapshot: Snapshot) -> dict[str, str]:
    """Returns the statement that imports each class of the repository's own `models` modules."""
    imports: dict[str, str] = {}
    paths = [path for path in snapshot.files if _MODELS_MODULE.search(path) and not is_test(path)]
    for path, data in snapshot.contents(path for path in paths if not _EXAMPLE_FOLDER.search(path)):
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        start = path.count("/")
        while start and "/".join([*parts[:start], "__init__.py"]) in snapshot.entries:
            start -= 1
        for name in re.findall(rb"^class (\w+)\(", data, re.M):
            imports.setdefault(name.decode(), f"from {'.'.join(parts[start:])} import {name.decode()}")
    return imports
