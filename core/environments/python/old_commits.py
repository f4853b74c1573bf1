"""This module limits an installation to the releases of an earlier day, so that an old commit gets fitting packages."""

import re
from datetime import date

from core.environments.ecosystems.base import Mend
from core.environments.plan import Plan
from core.environments.python.install_lines import with_options

OLDEST_PYTHON_SINCE = date(2020, 1, 20)
"""By this day packages supported Python 3.8, which is the oldest version that uv installs for."""
EDITABLE_SINCE = date(2022, 9, 1)
"""Releases of setuptools before this day cannot make an editable install for uv."""
_FILTERED_BY_DATE = re.compile(r"`([A-Za-z0-9][\w.-]*)` was filtered by `exclude-newer`")


def exclude_newer_options(day: date) -> str:
    """Returns uv's options for installing no release after this day, as far as uv can work with releases that old."""
    options = [f"--exclude-newer {max(day, OLDEST_PYTHON_SINCE)}"]
    if day < EDITABLE_SINCE:
        options += [f"--exclude-newer-package {name}={EDITABLE_SINCE}" for name in ("setuptools", "wheel")]
    return " ".join(options)


def exempt_from_date(plan: Plan, log: str) -> Mend | None:
    """Returns the plan with one package allowed to be newer. An index may have lost its old releases' dates."""
    match = _FILTERED_BY_DATE.search(log)
    if match is None:
        return None
    name = match[1]
    lines = [re.sub(rf" --exclude-newer-package {re.escape(name)}=\d\S+", "", line) for line in plan.install]
    exempt = with_options(plan.but(install=lines), f"--exclude-newer-package {name}=false")
    return Mend(exempt, f"No release of {name} from that time can be installed, so a later one is allowed.")
