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

_IMPORT = re.compile(r"""^[ \t]*(?:from|import) +(\w+)|importorskip\(\s*["'](\w+)""", re.MULTILINE | re.ASCII)


def with_optional_packages(plan: Plan, files: ProjectFiles) -> Plan:
    """Adds each package that the project lists and that its tests import, if a wheel of it works here."""
    listed = ListedPackages(files)
    pairs = []
    for module in _imported_by_tests(files):
        name = listed_package_of(module, listed)
        if name and name != "pytest" and name not in listed.for_running:
            pairs.append(f"{name}:{module}")
    if not pairs:
        return plan
    install = " ".join(['UV_COMPILE_BYTECODE=0 uv pip install "$name" --only-binary :all:', *shared_options(plan)])
    # A package that lacks its system library may raise any error on import, which the tests do not expect.
    try_package = f'{install} && python -c "import ${{pair#*:}}" || uv pip uninstall "$name"'
    body = f'name=${{pair%:*}}; uv pip show --quiet "$name" || {{ {try_package}; }}'
    line = f"for pair in {shlex.join(sorted(pairs))}; do {body}; done 2>/dev/null"
    reason = "The tests import more packages that the project lists, and may be skipped without them."
    return plan.but(install=[*plan.install, line], why=[*plan.why, reason])


def _imported_by_tests(files: ProjectFiles) -> set[str]:
    snapshot = files.snapshot
    modules = set()
    for source in snapshot.sources(path for path in snapshot.files if path.endswith(".py") and is_test(path)):
        modules |= {imported or skipped for imported, skipped in _IMPORT.findall(source.data.decode(errors="replace"))}
    return modules - sys.stdlib_module_names
