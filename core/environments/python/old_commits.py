"""This module limits an installation to the releases of an earlier day, so that an old commit gets fitting packages."""

from datetime import date

OLDEST_PYTHON_SINCE = date(2020, 1, 1)
"""By this day packages supported Python 3.8, which is the oldest version that uv installs for."""
EDITABLE_SINCE = date(2022, 9, 1)
"""Releases of setuptools before this day cannot make an editable install for uv."""


def exclude_newer_options(day: date) -> str:
    """Returns uv's options for installing no release after this day, as far as uv can work with releases that old."""
    options = [f"--exclude-newer {max(day, OLDEST_PYTHON_SINCE)}"]
    if day < EDITABLE_SINCE:
        options += [f"--exclude-newer-package {name}={EDITABLE_SINCE}" for name in ("setuptools", "wheel")]
    return " ".join(options)
