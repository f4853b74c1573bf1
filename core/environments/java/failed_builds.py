"""This module reads the log of a failed build of Java, for a mend or for what the user must install."""

import re

from core.environments.ecosystems.base import Mend
from core.environments.java.build_tool import USE_SYSTEM_REPOSITORY, USE_WRAPPER
from core.environments.java.system_repository import SYSTEM_REPOSITORY
from core.environments.plan import Plan

_UNREACHABLE = re.compile(
    r"Unknown host|UnknownHostException|name resolution|Name or service not known|Network is unreachable"
    r"|Connection (refused|timed out)|Could not (GET|HEAD) '|Could not transfer artifact"
)
_NEEDS_NEWER_JAVA = re.compile(
    r"release version (\d+) not supported|invalid (?:target|source) release: (\d+)|requires JVM (\d+) or later"
    r"|languageVersion=(\d+)"
)
_NEEDS_OLDER_JAVA = re.compile(r"(?:Source|Target) option (?:1\.)?(\d) is no longer supported")
_GRADLE_IS_TOO_OLD = re.compile(r"Unsupported class file major version|Could not determine java version")
_NEWEST_JAVA_BY_SOURCE = {"5": "8", "6": "11", "7": "17"}
"""This is the last version with long-term support that compiles each old version of the language."""
_MISSING_LIBRARY = re.compile(
    r"(?:Could not find artifact|and the artifact|Could not find|Could not resolve) ([\w.-]+:[\w.-]+)"
    r"|package ([\w.]+) does not exist|(?:Plugin \[id:|version for plugin) '([\w.:-]+)'"
)


def mend_for(plan: Plan, log: str) -> Mend | None:
    last_step = plan.install[-1] if plan.install else ""
    wrapper_failed = USE_WRAPPER in plan.install and f"+ {last_step.partition(' ')[0]} " not in log
    if wrapper_failed:
        description = "The project's wrapper could not get its build tool, so the installed one is used."
        return Mend(plan.but(install=[line for line in plan.install if line != USE_WRAPPER]), description)
    can_use_system = SYSTEM_REPOSITORY.is_dir() and USE_SYSTEM_REPOSITORY not in plan.install
    if can_use_system and _UNREACHABLE.search(log) and "./mvnw" not in plan.command:
        steps = [line for line in plan.install if line != USE_WRAPPER]
        description = (
            f"The libraries could not be downloaded, so those in {SYSTEM_REPOSITORY} are used. "
            "Their versions may differ from the project's."
        )
        return Mend(plan.but(install=[USE_SYSTEM_REPOSITORY, *steps]), description)
    version = _java_named_in(log)
    if version and version != plan.toolchain:
        return Mend(plan.but(toolchain=version), f"The build needs Java {version}, which is used if it is installed.")
    return None


def _java_named_in(log: str) -> str | None:
    if newer := _NEEDS_NEWER_JAVA.search(log):
        version = next(filter(None, newer.groups()))
        return _NEWEST_JAVA_BY_SOURCE.get(version, version)
    if older := _NEEDS_OLDER_JAVA.search(log):
        return _NEWEST_JAVA_BY_SOURCE.get(older[1], "21")
    return "11" if _GRADLE_IS_TOO_OLD.search(log) else None


def name_what_is_missing(plan: Plan, log: str) -> str | None:
    if version := _java_named_in(log):
        return f"The project needs Java {version}. Install that JDK, and name it in JAVA_HOME."
    library = _MISSING_LIBRARY.search(log)
    name = next(filter(None, library.groups())) if library else "all that the build needs"
    if library is None and re.search(r"Compilation fail(ure|ed)", log):
        return "The project does not compile. It may need another version of Java, or of a library."
    if USE_SYSTEM_REPOSITORY in plan.install:
        return f"Nothing could be downloaded, and {SYSTEM_REPOSITORY} does not have {name}. Check the network."
    if _UNREACHABLE.search(log):
        return "The repository of libraries could not be reached. Check the network, and your proxy's variables."
    return f"The library {name} could not be found. Check that its repository needs no password." if library else None
