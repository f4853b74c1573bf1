"""This module says in one sentence what a log shows to be missing, when no mend could supply it."""

import re

from core.environments.plan import Plan
from core.environments.python.build_logs import package_that_did_not_build, package_that_is_not_available
from core.environments.python.missing_modules import missing_modules, missing_plugins
from core.environments.python.version_mends import PYTHON_UNAVAILABLE, needed_versions
from core.wording import list_first_few

_NEEDS_BY_SIGN = {
    r"Python\.h: No such file|'Python\.h' file not found": "Python's headers (python3-dev on Debian)",
    r"pg_config|libpq-fe\.h": "PostgreSQL's client library (libpq-dev on Debian)",
    r"mysql_config|MYSQLCLIENT_CFLAGS": "MySQL's client library (default-libmysqlclient-dev on Debian)",
    r"curl-config": "libcurl (libcurl4-openssl-dev on Debian)",
    r"lber\.h|ldap\.h": "OpenLDAP's libraries (libldap-dev and libsasl2-dev on Debian)",
    r"gdal-config": "GDAL (libgdal-dev on Debian)",
    r"libxml2 and libxslt development": "libxml2 and libxslt (libxslt1-dev on Debian)",
    r"can't find Rust compiler|Cargo, the Rust package manager, is not installed|Rust not found": "a Rust compiler",
    r"(No such file or directory: '|command '[^']*)(gcc|g\+\+|cc|c\+\+|clang)'( failed: No such file|$)": "a compiler",
}
_MISSING_HEADER = re.compile(r"fatal error: '?([\w./+-]+\.h\w*)(?:: No such file|' file not found)")
_MISSING_IN_PKG_CONFIG = re.compile(r"(?:No package|Package|Dependency) \W?([\w.+-]+)\W* (?:was )?(?:not )?found")
_MISSING_SHARED_LIBRARY = re.compile(r"(lib[\w.+-]+\.so[\d.]*): cannot open shared object file")


def advice_on_build(plan: Plan, log: str) -> str | None:
    """Returns the advice for a failure of the install commands."""
    if PYTHON_UNAVAILABLE.search(log):
        return (
            f"Python {plan.python} is not installed and could not be downloaded: install it, "
            "or name a mirror in UV_PYTHON_INSTALL_MIRROR."
        )
    if versions := needed_versions(log):
        return f"The project or one of its packages needs Python {versions}, and the plan has {plan.python}."
    if "has no attribute 'build_editable'" in log:
        return "The project cannot be installed as editable. Remove -e from the install command."
    if package := package_that_did_not_build(log):
        if need := need_of_compilation(log):
            return f"{package.name} cannot be built without {need}: install that, or use an image that has it."
        if modules := missing_modules(log):
            return f"{package.name} cannot be built without the module {modules[0]}: install its package first."
        return f"{package.name} cannot be built with Python {plan.python}: choose another version of either."
    if package := package_that_is_not_available(log):
        return f"The package index has no release of {package.name} that fits: drop or loosen that requirement."
    if "No solution found" in log:
        names = dict.fromkeys(re.findall(r"(?:depends on|you require) ([A-Za-z0-9][\w.-]*\w)", log))
        culprit = list_first_few(list(names)) if names else "the one that the log names"
        return f"The requirements cannot all be met: drop or loosen {culprit}, or choose another Python."
    return None


def advice_on_tests(log: str) -> str | None:
    """Returns the advice for tests that fail in an environment that was built."""
    if library := _MISSING_SHARED_LIBRARY.search(log):
        return f"The tests need the system library {library[1]}: install it, or use an image that has it."
    if plugins := missing_plugins(log):
        return f"The tests need the plugin {plugins[0]}: add it to the install commands."
    if modules := missing_modules(log):
        return f"The tests import {modules[0]}, which is not installed: add its package to the install commands."
    if versions := needed_versions(log):
        return f"The tests seem to need Python {versions}: choose such a version."
    return None


def need_of_compilation(log: str) -> str | None:
    """Returns the compiler or system library that the log shows to be missing."""
    for sign, need in _NEEDS_BY_SIGN.items():
        if re.search(sign, log, re.MULTILINE):
            return need
    if header := _MISSING_HEADER.search(log):
        return f"the system library that has {header[1]}"
    if library := _MISSING_IN_PKG_CONFIG.search(log):
        return f"the system library {library[1]}"
    return None
