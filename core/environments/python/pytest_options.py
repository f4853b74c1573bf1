"""This module chooses the arguments with which pytest finds the tests, and the plugins that its options need."""

import posixpath
import re
from collections import Counter
from typing import Any

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import own_python_files, workspace_members
from core.environments.python.recipes import Words, is_literal, option_values, strings_in
from core.environments.python.stated_installs import package_name
from core.environments.python.stated_runs import StatedRun
from core.environments.python.unusual_test_files import USUAL_NAMES, unusual_test_patterns
from core.repo.paths import is_test

_OPTION_PATTERN_BY_PLUGIN = {
    "pytest-asyncio": r"asyncio[-_](mode|default)",
    "pytest-benchmark": r"--benchmark-",
    "pytest-cov": r"--(no-)?cov\b",
    "pytest-django": r"(?i)django_settings_module|django_find_project|--ds\b|--(reuse|create)-db|--no-?migrations",
    "pytest-doctestplus": r"doctest[-_]plus|--doctest-rst",
    "pytest-env": r"'env':",
    "pytest-html": r"--html\b",
    "pytest-instafail": r"--instafail",
    "pytest-mock": r"mock_use_standalone_module",
    "pytest-randomly": r"--randomly-",
    "pytest-rerunfailures": r"--reruns",
    "pytest-socket": r"--(disable|allow-unix)-socket|--allow-hosts",
    "pytest-timeout": r"--timeout|'timeout'",
    "pytest-xdist": r"(?<![\w-])-n(', '| |=)?(auto|logical|\d)|--numprocesses|--dist\b",
}
_KEPT_OPTIONS = ("--doctest-glob", "--ds", "--dc", "--import-mode", "--asyncio-mode")
_OPTION_WITH_VALUE = re.compile(r"-[cmkpoWn]|--(cov.*|ignore.*|deselect|rootdir|junit-?xml|source|basetemp|ds|dc)")


def pytest_configuration(files: ProjectFiles) -> dict[str, Any]:
    """Returns pytest's settings, from the first file that has any."""
    return (
        files.toml_table("pytest.toml", "pytest")
        or files.ini_section("pytest.ini", "pytest")
        or files.ini_section(".pytest.ini", "pytest")
        or files.pyproject_table("tool", "pytest", "ini_options")
        or files.pyproject_table("tool", "pytest")
        or files.ini_section("tox.ini", "pytest")
        or files.ini_section("setup.cfg", "tool:pytest")
    )


def pytest_plugins(files: ProjectFiles, command: str) -> list[str]:
    """Returns the plugins without which pytest would refuse the project's own options, or those of the command."""
    configuration = pytest_configuration(files)
    options = f"{configuration} {command}"
    plugins = [plugin for plugin, pattern in _OPTION_PATTERN_BY_PLUGIN.items() if re.search(pattern, options)]
    required = " ".join(strings_in(configuration.get("required_plugins"))).split()
    return list(dict.fromkeys([*plugins, *filter(package_name, required)]))


def pytest_arguments(files: ProjectFiles, runs: list[StatedRun]) -> list[str]:
    """Returns the arguments that pytest needs beside the project's configuration.

    Folders are given as the setting `testpaths`, so that a path which is added to the command narrows it.
    """
    configuration = pytest_configuration(files)
    stated = [run.arguments for run in runs if run.runner == "pytest" and not run.folder]
    arguments = _stated_options(stated)
    paths = _stated_paths(files, stated)
    if "python_files" not in configuration and (names := unusual_test_patterns(files)):
        arguments += ["-o", "python_files=" + " ".join([*USUAL_NAMES, *names])]
    elif not configuration and not stated and (paths := _folders_with_only_doctests(files)):
        arguments.append("--doctest-modules")
    # Doctests are often in other folders than `testpaths` names.
    if paths and ("testpaths" not in configuration or "--doctest-modules" in arguments):
        all_paths = [*" ".join(strings_in(configuration.get("testpaths"))).split(), *paths]
        arguments += ["-o", "testpaths=" + " ".join(dict.fromkeys(all_paths))]
    if "import-mode" not in f"{configuration} {arguments}" and _members_share_a_module_name(files):
        arguments.append("--import-mode=importlib")
    return arguments


def _stated_options(stated: list[Words]) -> list[str]:
    """Returns the options that decide what is collected. One that leaves tests out counts only if every run has it."""
    if not stated:
        return []
    first = stated[0]
    options = ["--doctest-modules"] if any("--doctest-modules" in words for words in stated) else []
    options += [f"{name}={value}" for name in _KEPT_OPTIONS for value in option_values(first, name)]
    options += [f"-p{plugin}" for plugin in option_values(first, "-p") if plugin.startswith("no:")]
    for path in option_values(first, "--ignore"):
        if all(path in option_values(words, "--ignore") for words in stated):
            options.append(f"--ignore={path}")
    for markers in option_values(first, "-m"):
        if markers.startswith("not ") and all(markers in option_values(words, "-m") for words in stated):
            options += ["-m", markers]
    return options


def _stated_paths(files: ProjectFiles, stated: list[Words]) -> list[str]:
    """Returns the paths that the runs name together. Returns none if any run takes all tests, or may do so."""
    paths = []
    for words in stated:
        named = [
            posixpath.normpath(word.partition("::")[0])
            for previous, word in zip(("", *words), words, strict=False)
            if is_literal(word) and not _OPTION_WITH_VALUE.fullmatch(previous)
        ]
        existing = [path for path in named if " " not in path and (path in files.paths or files.has_folder(path))]
        if not existing:
            return []
        paths += existing
    return list(dict.fromkeys(paths))


def _folders_with_only_doctests(files: ProjectFiles) -> list[str]:
    """Returns the top folders and modules that have doctests, if the project has no other tests."""
    sources = own_python_files(files)
    if any(is_test(path) for path in sources):
        return []
    with_doctests = [path for path, data in files.contents(sources) if re.search(rb"^\s*>>> ", data, re.M)]
    return sorted({path.partition("/")[0] for path in with_doctests if " " not in path})


def _members_share_a_module_name(files: ProjectFiles) -> bool:
    """By default, pytest cannot import two modules of one name, such as each member's `tests/test_api.py`."""
    names: Counter[str] = Counter()
    for member in workspace_members(files):
        tests = [
            path for path in files.paths if path.startswith(f"{member}/") and path.endswith(".py") and is_test(path)
        ]
        names.update({posixpath.basename(path) for path in tests} - {"conftest.py"})
    return any(count > 1 for count in names.values())
