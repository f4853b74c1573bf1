"""This module works out how Django's own test runner is started in a project."""

import posixpath
import re
from typing import NamedTuple

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import own_python_files
from core.environments.python.recipes import option_values
from core.environments.python.stated_runs import StatedRun
from core.repo.paths import is_test

_SETTINGS_FOR_TESTS = re.compile(r"(^|/)(settings[/_]test(s|ing)?|test_settings|tests?/settings)\.py$")
_STARTS_DJANGOS_RUNNER = re.compile(r"get_runner|DiscoverRunner|execute_from_command_line|call_command")
_LABEL = re.compile(r"[A-Za-z_][\w./]*")
_OPTION_WITH_VALUE = re.compile(
    r"-[vpkt]|--(settings|configuration|pythonpath|pattern|(exclude-)?tag|parallel|testrunner)"
)


class DjangoCommand(NamedTuple):
    words: list[str]
    folder: str = ""
    """The command runs in this folder, since Django looks for tests below the working one."""


def django_command(files: ProjectFiles, runs: list[StatedRun], variables: dict[str, str]) -> DjangoCommand | None:
    """Returns the command that starts Django's runner, or None if the project has no way to do so."""
    stated = [run for run in runs if run.runner == "django"]
    options = _stated_arguments(stated)
    names_settings = "DJANGO_SETTINGS_MODULE" in variables or any(word.startswith("--settings") for word in options)
    if stated and stated[0].script in files.paths and not stated[0].folder:
        return DjangoCommand(["python", stated[0].script, "test", *options])
    if stated and not stated[0].script and names_settings:
        return DjangoCommand(["python", "-m", "django", "test", *options])

    script = _manage_script(files)
    if not stated and (runtests := _runtests_command(files)):
        return runtests
    folder = posixpath.dirname(script)
    settings = "" if names_settings else _settings_for_tests(files.within(folder))
    if settings and not stated:
        options.append(f"--settings={settings}")
    if script:
        return DjangoCommand(["python", "manage.py", "test", *options], folder)
    if settings:
        return DjangoCommand(["python", "-m", "django", "test", f"--settings={settings}"])
    return None


def collect_static_command(files: ProjectFiles, tests: DjangoCommand | None) -> DjangoCommand | None:
    """Returns the command that writes the manifest of static files, if no page can be rendered without that."""
    script = _manage_script(files)
    if not script:
        return None
    settings_files = [path for path in own_python_files(files) if "settings" in path and "prod" not in path]
    if not any(b"ManifestStaticFilesStorage" in data for _, data in files.contents(settings_files)):
        return None
    options = [word for word in tests.words if word.startswith("--settings=")] if tests else []
    return DjangoCommand(["python", "manage.py", "collectstatic", "--noinput", *options], posixpath.dirname(script))


def _manage_script(files: ProjectFiles) -> str:
    """Returns the highest `manage.py` that has most of the tests below it. Flask projects use that name too."""
    sources = own_python_files(files)
    tests = [path for path in sources if is_test(path)]
    for path in sorted((path for path in sources if posixpath.basename(path) == "manage.py"), key=len):
        below = [test for test in tests if test.startswith(path.removesuffix("manage.py"))]
        if 2 * len(below) >= len(tests) and "flask" not in files.text(path).lower():
            return path
    return ""


def _runtests_command(files: ProjectFiles) -> DjangoCommand | None:
    """A project with such a script has it for the settings that its tests need, so it comes before `manage.py`."""
    for script in ("runtests.py", "tests/runtests.py", "run_tests.py", "quicktest.py"):
        text = files.text(script)
        if _STARTS_DJANGOS_RUNNER.search(text):
            # That runner is kept to one process, since Patchbay runs several patches at once.
            has_parallel_option = '"--parallel"' in text.replace("'", '"')
            return DjangoCommand(["python", script, "--parallel", "1"] if has_parallel_option else ["python", script])
    return None


def _settings_for_tests(files: ProjectFiles) -> str:
    """Returns the name of a module of Django's settings that is meant for tests, if there is one."""
    for path in sorted(filter(_SETTINGS_FOR_TESTS.search, own_python_files(files)), key=len):
        text = files.text(path)
        holds_settings = re.search(r"^(INSTALLED_APPS|DATABASES)\b|^from \S+ import \*", text, re.M)
        if holds_settings and "def test" not in text:
            return path.removeprefix("src/").removesuffix(".py").replace("/", ".")
    return ""


def _stated_arguments(runs: list[StatedRun]) -> list[str]:
    """Returns the first run's options for settings and discovery, and all runs' labels, unless one has none."""
    if not runs:
        return []
    names = ("--settings", "--configuration", "--pythonpath", "--pattern")
    options = [f"{name}={value}" for name in names for value in option_values(runs[0].arguments, name)]
    for tag in option_values(runs[0].arguments, "--exclude-tag"):
        if all(tag in option_values(run.arguments, "--exclude-tag") for run in runs):
            options.append(f"--exclude-tag={tag}")
    labels_of_runs = [_labels(run) for run in runs]
    if all(labels_of_runs):
        options += dict.fromkeys(label for labels in labels_of_runs for label in labels)
    return options


def _labels(run: StatedRun) -> list[str]:
    pairs = zip(("", *run.arguments), run.arguments, strict=False)
    return [word for previous, word in pairs if _LABEL.fullmatch(word) and not _OPTION_WITH_VALUE.fullmatch(previous)]
