"""Tests often skip themselves for lack of an optional package. A benchmark lists such tests, and so needs those."""

import re
import shlex
import sys

from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python.install_lines import shared_options
from core.environments.python.listed_packages import ListedPackages
from core.environments.python.missing_modules import listed_package_of
from core.repo.paths import is_test

_IMPORT = re.compile(r"""^[ \t]*(?:from|import) +(\w+)|importorskip\(\s*["'](\w+)""", re.MULTILINE)


def with_optional_packages(plan: Plan, files: ProjectFiles) -> Plan:
    """Adds each package that the project lists and that its tests import, as far as it has a wheel that fits."""
    listed = ListedPackages(files)
    found = {listed_package_of(module, listed) for module in _imported_by_tests(files)}
    names = sorted(name for name in found if name and name != "pytest" and name not in listed.for_running)
    if not names:
        return plan
    install = " ".join(['uv pip install "$name" --only-binary :all:', *shared_options(plan)])
    line = f'for name in {shlex.join(names)}; do {install} 2>/dev/null || echo "$name is left out."; done'
    reason = "The tests import more packages that the project lists, and may be skipped without them."
    return plan.but(install=[*plan.install, line], why=[*plan.why, reason])


def _imported_by_tests(files: ProjectFiles) -> set[str]:
    snapshot = files.snapshot
    modules = set()
    for source in snapshot.sources(path for path in snapshot.files if path.endswith(".py") and is_test(path)):
        modules |= {imported or skipped for imported, skipped in _IMPORT.findall(source.data.decode(errors="replace"))}
    return modules - sys.stdlib_module_names
