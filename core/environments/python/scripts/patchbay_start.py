"""This pytest plugin runs in the project's interpreter. It loads the tests, names missing fixtures, and runs nothing.

PYTEST_DONT_REWRITE, or pytest may warn that it was imported early.
"""

from typing import Any

import pytest


def pytest_configure(config: Any) -> None:
    if pytest.__version__.startswith(("1.", "2.")):
        raise SystemExit("This pytest is too old.")
    config.option.collectonly = True
    config.option.maxfail = 0
    config.option.verbose = -2
    config.option.tbstyle = "short"
    config.option.disable_warnings = True
    if hasattr(config.option, "dist"):
        config.option.dist = "no"


def pytest_sessionfinish(session: Any) -> None:
    loaded_files = {item.nodeid.partition("::")[0] for item in getattr(session, "items", ())}
    if len(loaded_files) > session.testsfailed:
        print("\nMost tests could be loaded.")
    missing = set()
    for item in getattr(session, "items", ()):
        fixtures = getattr(item, "_fixtureinfo", None)
        if fixtures:
            parameters = getattr(getattr(item, "callspec", None), "params", {})
            missing |= set(fixtures.names_closure) - set(fixtures.name2fixturedefs) - set(parameters) - {"request"}
    for name in sorted(missing):
        print("\nfixture '{}' not found".format(name))
    if missing:
        session.exitstatus = 1
