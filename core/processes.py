"""Starting other processes of Patchbay's, and telling whether they still run."""

import os
import sys
from collections.abc import Callable
from pathlib import Path


def python_argv(function: Callable[..., object], *arguments: object) -> list[str]:
    """The command that calls a function with these strings. It imports nothing from the working folder."""
    call = f"from {function.__module__} import {function.__name__}; {function.__name__}(*sys.argv[2:])"
    start = f"import sys; sys.path.insert(0, sys.argv[1]); {call}"
    return [sys.executable, "-P", "-c", start, str(Path(__file__).parents[1]), *map(str, arguments)]


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
