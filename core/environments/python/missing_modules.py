"""This module reads from a log which modules could not be imported, and finds the packages that hold them."""

import re
import sys

from packaging.utils import canonicalize_name

from core.environments.python.listed_packages import ListedPackages

_NO_MODULE = re.compile(r"No module named '([A-Za-z_][\w.]*)'")
_PACKAGES_BY_MODULE = {
    "attr": ("attrs",),
    "bs4": ("beautifulsoup4",),
    "Crypto": ("pycryptodome",),
    "cv2": ("opencv-python-headless", "opencv-python"),
    "git": ("gitpython",),
    "google.protobuf": ("protobuf",),
    "grpc": ("grpcio",),
    "MySQLdb": ("mysqlclient",),
    "PIL": ("pillow",),
    "rest_framework": ("djangorestframework",),
    "skimage": ("scikit-image",),
    "sklearn": ("scikit-learn",),
}
"""The names of these modules' packages follow none of the `_USUAL_NAMES`."""
_USUAL_NAMES = ("{}-binary", "{}", "python-{}", "py{}", "{}-python", "{}-py", "django-{}", "pytest-{}")
_SETUPTOOLS = "setuptools<81"
"""Later releases lack `pkg_resources`."""
_UNLISTED_BY_MODULE = {
    "distutils": _SETUPTOOLS,
    "pkg_resources": _SETUPTOOLS,
    "setuptools": _SETUPTOOLS,
    "pytest": "pytest",
}
"""Projects rarely list these packages, since most environments used to have them."""
_SIGNS_BY_PLUGIN = {
    "pytest-asyncio": r"Unknown config option: asyncio_|'asyncio' not found in `markers`",
    "pytest-benchmark": r"fixture 'benchmark' not found|unrecognized arguments:.* --benchmark",
    "pytest-cov": r"unrecognized arguments:.* --(no-)?cov\b",
    "pytest-django": r"fixture '(db|admin_client|rf)' not found|unrecognized arguments:.* --(ds|reuse-db)\b",
    "pytest-env": r"Unknown config option: env\b",
    "pytest-httpbin": r"fixture 'httpbin' not found",
    "pytest-httpserver": r"fixture 'httpserver' not found",
    "pytest-httpx": r"fixture 'httpx_mock' not found",
    "pytest-mock": r"fixture 'mocker' not found",
    "pytest-rerunfailures": r"unrecognized arguments:.* --reruns\b",
    "pytest-socket": r"unrecognized arguments:.* --disable-socket\b",
    "pytest-subtests": r"fixture 'subtests' not found",
    "pytest-timeout": r"Unknown config option: timeout\b|unrecognized arguments:.* --timeout\b",
    "pytest-xdist": r"unrecognized arguments:.* (-n ?(auto|\d)?|--numprocesses|--dist)\b",
    "requests-mock": r"fixture 'requests_mock' not found",
}
"""pytest prints these lines when it lacks one of its well-known plugins."""


def missing_modules(log: str) -> list[str]:
    """Returns the modules that the log says are missing, apart from those of the standard library."""
    modules = dict.fromkeys(_NO_MODULE.findall(log))
    return [name for name in modules if name in _UNLISTED_BY_MODULE or not _is_standard(name)]


def missing_plugins(log: str) -> list[str]:
    return [plugin for plugin, signs in _SIGNS_BY_PLUGIN.items() if re.search(signs, log)]


def requirement_for(module: str, listed: ListedPackages) -> str | None:
    """Returns the requirement that provides a module, if the project lists one.

    A module's name alone is never installed, since anyone may have published a package of that name.
    """
    top_level = module.partition(".")[0]
    if top_level in _UNLISTED_BY_MODULE and top_level not in listed.own_modules:
        return _UNLISTED_BY_MODULE[top_level]
    package = listed_package_of(module, listed)
    return listed.anywhere[package] if package else None


def listed_package_of(module: str, listed: ListedPackages) -> str | None:
    """Returns the name of a module's package. No release may stand in for one of the project's own modules."""
    top_level = module.partition(".")[0]
    if top_level in listed.own_modules:
        return None
    names: list[str] = []
    for name in (module, top_level):
        names += _PACKAGES_BY_MODULE.get(name, ())
        names += [canonicalize_name(pattern.format(name.lstrip("_"))) for pattern in _USUAL_NAMES]
    return next((name for name in names if name in listed.anywhere), None)


def _is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names
