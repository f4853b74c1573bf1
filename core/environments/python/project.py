"""This module finds what a project's own files say about installing and testing it. They are read, and never run."""

import posixpath
import shlex
import sys
from datetime import date
from functools import cached_property

from core.environments.project_files import ProjectFiles
from core.environments.python.django import DjangoCommand, collect_static_command, django_command
from core.environments.python.layout import own_python_files, python_subprojects
from core.environments.python.lock_files import LockFile, read_lock_file
from core.environments.python.pip_arguments import pip_arguments
from core.environments.python.pytest_options import pytest_arguments, pytest_configuration, pytest_plugins
from core.environments.python.recipes import Recipe, is_literal, option_values
from core.environments.python.requirements import Declarations, find_needs
from core.environments.python.stated_installs import Needs
from core.environments.python.stated_recipes import jobs_for_tests, tool_recipes, workflow_recipes
from core.environments.python.stated_runs import StatedRun, stated_runs
from core.environments.python.variables import import_folders, variables_for_tests
from core.environments.python.versions import VersionChoice, allowed_minors, choose_version
from core.environments.workflows import WorkflowJob
from core.repo.paths import is_test


class Project:
    """A Project answers the questions from which a plan is made. With `as_of`, its Python is one of that day."""

    def __init__(self, files: ProjectFiles, as_of: date | None = None) -> None:
        self.subprojects = python_subprojects(files)
        self.folder = self.subprojects.chosen
        """The project lies in this subfolder, such as `backend`. It is empty for most."""
        self.files = files.within(self.folder)
        self.declared = Declarations(self.files)
        self._as_of = as_of

    @cached_property
    def python(self) -> VersionChoice:
        return choose_version(self.files, self._jobs, self._as_of)

    def lock_file(self) -> LockFile:
        return read_lock_file(self.files)

    @cached_property
    def needs(self) -> Needs:
        """Returns what the tests need beside the project."""
        main_job = self._workflows[0] if self._workflows else None
        if main_job and stated_runs(main_job) and self.declared.stated_in(main_job):
            return find_needs(self.declared, main_job, None)  # CI does without tox, so that may be out of use.
        tool = next((recipe for recipe in self._tools if self.declared.stated_in(recipe)), None)
        return find_needs(self.declared, main_job, tool)

    def needs_installing(self) -> bool:
        """Returns False if Patchbay's own Python can run the tests: they need no package but pytest."""
        metadata = self.files.pyproject_table("project")
        if any(metadata.get(key) for key in ("dependencies", "dynamic", "scripts", "entry-points")):
            return True
        if self.files.pyproject_table("tool", "poetry") or "setup.py" in self.files.paths:
            return True
        if sys.version_info.minor not in allowed_minors(self.files) or pytest_plugins(self.files, ""):
            return True
        if self.files.ini_section("setup.cfg", "options").get("install_requires"):
            return True
        return not {"-e", ".", "pytest"}.issuperset(pip_arguments(self.files, self.needs).arguments)

    def test_command(self) -> str:
        """Returns one command of pytest, unittest or Django, after the folder and the variables that it needs."""
        if self._django:
            folder = posixpath.join(self.folder, self._django.folder).rstrip("/")
            return self._shell_line(folder, self._django.words)
        words = self._unittest_command() or ["python", "-m", "pytest", *pytest_arguments(self.files, self._runs)]
        return self._shell_line(self.folder, words)

    def preparations(self) -> list[str]:
        """Returns the lines that make files for the tests. They run in the project's folder, after the installation."""
        lines = self._files_made_by_ci()
        if collect := collect_static_command(self.files, self._django):
            lines.append(f"({self._shell_line(collect.folder, collect.words)}) || true")
        return lines

    def _shell_line(self, folder: str, words: list[str]) -> str:
        assignments = [f"{name}={shlex.quote(value)}" for name, value in self._variables.items()]
        if folder == self.folder and (folders := import_folders(self.files, self._recipes_for_running)):
            added = "".join(f":$PWD/{path}" for path in folders)
            assignments.append(f'PYTHONPATH="$PYTHONPATH{added}"')
        command = " ".join([*assignments, shlex.join(words)])
        return f"cd {shlex.quote(folder)} && {command}" if folder else command

    def _files_made_by_ci(self) -> list[str]:
        """Returns the lines with which CI makes a folder, or copies a file such as `.env.example`."""
        lines = []
        for program, *arguments in self._workflows[0].commands if self._workflows else ():
            if program == "cd":
                break
            paths = [posixpath.normpath(word) for word in arguments if not word.startswith("-")]
            if program not in ("mkdir", "cp") or not paths or not all(map(self._is_place_in_project, paths)):
                continue
            if program == "mkdir" and self.files.paths.isdisjoint(paths):
                lines.append(shlex.join(["mkdir", "-p", *paths]))
            elif program == "cp" and len(paths) == 2 and paths[0] in self.files.paths:
                lines.append(shlex.join(["cp", *paths]))
        return lines

    def _is_place_in_project(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        return is_literal(path) and not path.startswith(("~", "..")) and (not folder or self.files.has_folder(folder))

    def _uses_pytest(self) -> bool:
        if self._runs:
            return self._runs[0].runner == "pytest"
        if self.declared.mentions(self.needs, "pytest-django"):
            return True
        return bool(pytest_configuration(self.files)) or "pytest.ini" in self.files.paths

    def _unittest_command(self) -> list[str]:
        """pytest runs unittest's tests too, apart from those that only a stated pattern or `load_tests` finds."""
        run = self._runs[0] if self._runs else None
        if run is None or run.runner != "unittest" or run.folder:
            return []
        tests = [path for path in own_python_files(self.files) if is_test(path)]
        patterns = option_values(run.arguments, "-p", "--pattern")
        has_own_pattern = any(not pattern.startswith("test_") for pattern in patterns)
        if not has_own_pattern and not any(b"def load_tests(" in data for _, data in self.files.contents(tests)):
            return []
        return ["python", "-m", "unittest", *filter(is_literal, run.arguments)]

    @cached_property
    def _variables(self) -> dict[str, str]:
        return variables_for_tests(self.files, self._recipes_for_running)

    @cached_property
    def _django(self) -> DjangoCommand | None:
        return None if self._uses_pytest() else django_command(self.files, self._runs, self._variables)

    @cached_property
    def _jobs(self) -> list[WorkflowJob]:
        return jobs_for_tests(self.files)

    @cached_property
    def _workflows(self) -> list[Recipe]:
        return workflow_recipes(self._jobs)

    @cached_property
    def _tools(self) -> list[Recipe]:
        return tool_recipes(self.files, self.python.version)

    @cached_property
    def _recipes_for_running(self) -> list[Recipe]:
        """These are CI's main job, and the recipe that starts the test runner if that job leaves it to a tool."""
        main_job = self._workflows[:1]
        if any(stated_runs(recipe) for recipe in main_job):
            return main_job
        return main_job + [recipe for recipe in self._tools if stated_runs(recipe)][:1]

    @cached_property
    def _runs(self) -> list[StatedRun]:
        """If CI starts the runner itself, the runs of all its jobs count, since each may have a part of the suite."""
        runs = [run for recipe in self._recipes_for_running for run in stated_runs(recipe)]
        if runs and self._recipes_for_running == self._workflows[:1]:
            runs = [run for recipe in self._workflows for run in stated_runs(recipe)]
        return [run._replace(folder="") if run.folder == self.folder else run for run in runs]
