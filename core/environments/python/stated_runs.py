"""This module finds the commands of a recipe that start a test runner."""

import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from core.environments.python.recipes import Recipe, Words

TestRunner = Literal["pytest", "unittest", "django"]

_ONLY_MENTIONS_A_RUNNER = ("install", "uninstall", "add", "echo", "show", "grep")
_NAMES_NO_PROGRAM = ("-e", "-s", "--with", "--group", "--extra", "-G")
"""The word after one of these options names an environment or a package, as in `tox -e pytest`."""


class StatedRun(NamedTuple):
    """A StatedRun is one command with which a project runs its tests."""

    runner: TestRunner
    arguments: Words
    script: str = ""
    """This is the path of Django's `manage.py` or `runtests.py`. It is empty for `django-admin`."""
    folder: str = ""
    """The recipe has changed to this folder before the command."""


def stated_runs(recipe: Recipe) -> list[StatedRun]:
    """Returns the recipe's test runs, whatever wraps them, as in `uv run coverage run -m pytest`."""
    runs = []
    folder = ""
    for words in recipe.commands:
        if words[0] == "cd" and len(words) == 2:
            folder = posixpath.normpath(posixpath.join(folder, words[1])).removesuffix(".")
        elif run := next(_runs_in(words), None):
            runs.append(run._replace(folder=folder))
    return runs


def _runs_in(words: Words) -> Iterator[StatedRun]:
    for place, word in enumerate(words):
        if word in _ONLY_MENTIONS_A_RUNNER:
            return
        if place and words[place - 1] in _NAMES_NO_PROGRAM:
            continue
        name = posixpath.basename(word)
        following = words[place + 1 :]
        if name in ("pytest", "py.test"):
            yield StatedRun("pytest", following)
        elif word == "unittest":
            yield StatedRun("unittest", following)
        elif name == "manage.py" and following[:1] == ("test",):
            yield StatedRun("django", following[1:], posixpath.normpath(word))
        elif name in ("django", "django-admin", "django-admin.py") and following[:1] == ("test",):
            yield StatedRun("django", following[1:])
