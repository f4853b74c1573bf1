import os

import pytest

from sandbox import SANDBOXES


def require(problem):
    """Skip a test whose component is missing. In CI, where all are installed, fail instead."""
    if problem:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(problem)


def working_sandbox(name):
    require(SANDBOXES[name]().problem())
    return SANDBOXES[name]()
