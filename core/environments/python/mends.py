"""These are the mends of a Python plan that could not be installed, or whose tests could not be loaded."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from core.environments.ecosystems.base import Mend
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python import install_lines
from core.environments.python.build_logs import package_that_did_not_build, package_that_is_not_available
from core.environments.python.listed_packages import ListedPackages
from core.environments.python.missing_modules import missing_modules, missing_plugins, requirement_for
from core.environments.python.old_commits import exempt_from_date
from core.environments.python.own_package import skip_own_package, skip_what_is_no_package
from core.environments.python.planning import WITHIN_LOCKED_VERSIONS, plan_uv_install
from core.environments.python.project import Project
from core.environments.python.start_check import HEADING
from core.environments.python.venvs import VERSION_VARIABLES
from core.environments.python.version_mends import use_installed_python, use_needed_python, use_older_python
from core.wording import list_first_few

_CANNOT_BE_EDITABLE = re.compile(r"has no attribute 'build_editable'|missing the 'build_editable' hook")
_WRITTEN_FOR_OLDER_PYTHON = re.compile(r"error: [^\n]*\b_?Py[A-Z_]\w+|Cython\.Compiler\.Errors|Error compiling Cython")
_FOR_DEPLOYMENT = ("mod-wsgi", "mysqlclient", "psycopg-c", "psycopg2", "uwsgi")
"""An application lists these for its server, and its tests mostly run without them."""
_OLDEST_PYTEST = "pytest>=3"
_OLD_BUILD_TOOLS = 'echo "setuptools<81" > "$TMPDIR/build-constraints.txt"'


@dataclass
class _Failure:
    """A _Failure holds a plan, the log of its failure, and the project's files."""

    plan: Plan
    log: str
    files: ProjectFiles

    @cached_property
    def listed(self) -> ListedPackages:
        return ListedPackages(Project(self.files).files)


def mend_python_plan(plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
    """Returns the first mend that fits the log and changes the plan."""
    failure = _Failure(plan, log, files)
    for find_mend in _AFTER_START_CHECK if log.startswith(HEADING) else _AFTER_INSTALLING:
        mend = find_mend(failure)
        if mend and mend.plan != plan:
            return mend
    return None


def _use_another_python(failure: _Failure) -> Mend | None:
    return use_installed_python(failure.plan, failure.log) or use_needed_python(failure.plan, failure.log)


def _load_with_another_python(failure: _Failure) -> Mend | None:
    """Another Python could lose many tests for the sake of a few, so it is tried only if most cannot be loaded."""
    if "Most tests could be loaded." in failure.log:
        return None
    return use_needed_python(failure.plan, failure.log)


def _exempt_from_date(failure: _Failure) -> Mend | None:
    return exempt_from_date(failure.plan, failure.log)


def _install_without_editing(failure: _Failure) -> Mend | None:
    if not _CANNOT_BE_EDITABLE.search(failure.log):
        return None
    description = "The project's build tools cannot install it as editable, so a copy is installed and linked."
    return Mend(install_lines.without_editable_install(failure.plan), description)


def _skip_what_is_no_package(failure: _Failure) -> Mend | None:
    return skip_what_is_no_package(failure.plan, failure.log, Project(failure.files).files)


def _skip_own_package(failure: _Failure) -> Mend | None:
    return skip_own_package(failure.plan, failure.log, Project(failure.files).files)


def _keep_version_from_dependencies(failure: _Failure) -> Mend | None:
    """The variables that give the project its version also reach each dependency that is built from source."""
    package = package_that_did_not_build(failure.log)
    if not package or package.is_own or "does not match given version" not in failure.log:
        return None
    plan = install_lines.with_options(failure.plan, f"--refresh-package {package.name}")
    description = f"{package.name} took on the project's version, so the project's is read from git instead."
    return Mend(install_lines.with_first_line(plan, f"unset {' '.join(VERSION_VARIABLES)}"), description)


def _build_with_older_setuptools(failure: _Failure) -> Mend | None:
    if "pkg_resources" not in missing_modules(failure.log) or install_lines.other_installer(failure.plan):
        return None
    plan = install_lines.with_options(failure.plan, '--build-constraints "$TMPDIR/build-constraints.txt"')
    description = "A setup.py imports pkg_resources, so it is built with a setuptools that has that."
    return Mend(install_lines.with_first_line(plan, _OLD_BUILD_TOOLS), description)


def _provide_imports_of_setup_py(failure: _Failure) -> Mend | None:
    """An old setup.py may import a package, such as NumPy, without declaring that its build needs it."""
    package = package_that_did_not_build(failure.log)
    requirements = _requirements_for_missing_modules(failure)
    if not package or not package.is_own or not requirements or install_lines.other_installer(failure.plan):
        return None
    plan = install_lines.with_options(failure.plan, f"--no-build-isolation-package {package.name}")
    line = install_lines.install_line(failure.plan, ["setuptools<81", "wheel", *requirements])
    description = f"The project's build imports {list_first_few(requirements)}, so that is installed first."
    return Mend(install_lines.before_first_install(plan, line), description)


def _leave_out_development_requirement(failure: _Failure) -> Mend | None:
    package = package_that_did_not_build(failure.log) or package_that_is_not_available(failure.log)
    if package is None or package.is_own:
        return None
    chain = [*package.needed_by, package.name]
    if package.name in _FOR_DEPLOYMENT:
        left_out = package.name
    elif any(name in failure.listed.for_running for name in chain):
        return None
    else:
        # What needs the package would not work without it, and as a plugin it could stop pytest from starting.
        listed = [name for name in chain if name in failure.listed.anywhere]
        if not listed or listed[-1] == "pytest":
            return None
        left_out = listed[-1]
    description = f"{left_out} cannot be installed here, and the tests may not need it, so it is left out."
    return Mend(install_lines.without_package(failure.plan, left_out), description)


def _compile_for_older_python(failure: _Failure) -> Mend | None:
    package = package_that_did_not_build(failure.log)
    if package is None or not _WRITTEN_FOR_OLDER_PYTHON.search(failure.log):
        return None
    return use_older_python(failure.plan, package.name)


def _install_with_uv_pip(failure: _Failure) -> Mend | None:
    """`uv pip install` accepts an outdated lock file, and the other mends can change what it installs."""
    installer = install_lines.other_installer(failure.plan)
    if installer is None:
        return None
    plan = plan_uv_install(Project(failure.files), failure.plan.python, failure.plan.command, None)
    description = f"{installer} could not install from the lock file, so uv pip install is used."
    return Mend(failure.plan.but(install=plan.install), description)


def _ignore_lock_file(failure: _Failure) -> Mend | None:
    if "No solution found" not in failure.log:
        return None
    lines = [line.replace(f" {WITHIN_LOCKED_VERSIONS}", "") for line in failure.plan.install]
    return Mend(failure.plan.but(install=lines), "The lock file does not fit the requirements, so it sets no limits.")


def _install_missing_packages(failure: _Failure) -> Mend | None:
    plugins = [failure.listed.anywhere.get(name, name) for name in missing_plugins(failure.log)]
    wanted = dict.fromkeys([*_requirements_for_missing_modules(failure), *plugins])
    requirements = [requirement for requirement in wanted if not install_lines.has_added(failure.plan, requirement)]
    if not requirements:
        return None
    lines = [*failure.plan.install, install_lines.install_line(failure.plan, requirements)]
    return Mend(failure.plan.but(install=lines), f"The tests need {list_first_few(requirements, 5)}, which is added.")


def _upgrade_pytest(failure: _Failure) -> Mend | None:
    if "This pytest is too old" not in failure.log or install_lines.has_added(failure.plan, _OLDEST_PYTEST):
        return None
    lines = [*failure.plan.install, install_lines.install_line(failure.plan, [_OLDEST_PYTEST])]
    return Mend(failure.plan.but(install=lines), "The listed pytest is too old for Patchbay, so it is upgraded.")


def _requirements_for_missing_modules(failure: _Failure) -> list[str]:
    found = [requirement_for(module, failure.listed) for module in missing_modules(failure.log)]
    return list(dict.fromkeys(requirement for requirement in found if requirement))


_FindMend = Callable[[_Failure], Mend | None]
_AFTER_INSTALLING: tuple[_FindMend, ...] = (
    _exempt_from_date,
    _use_another_python,
    _install_without_editing,
    _skip_what_is_no_package,
    _keep_version_from_dependencies,
    _build_with_older_setuptools,
    _provide_imports_of_setup_py,
    _leave_out_development_requirement,
    _compile_for_older_python,
    _install_with_uv_pip,
    _ignore_lock_file,
    _skip_own_package,
)
_AFTER_START_CHECK: tuple[_FindMend, ...] = (_upgrade_pytest, _install_missing_packages, _load_with_another_python)
