"""This is the ecosystem of Python. Its parts are in `core/environments/python`."""

import re
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.environment import Environment
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.python.advice import advice_on_build, advice_on_tests
from core.environments.python.extensions import COMPILED_SOURCE
from core.environments.python.layout import SAMPLE_FOLDER
from core.environments.python.mends import mend_python_plan
from core.environments.python.planning import plan_install
from core.environments.python.project import Project
from core.environments.python.start_check import start_check_of
from core.environments.python.venvs import BUILD_TOOLS, prepare_venv, python_toolchain
from core.environments.toolchains import Toolchain

_PROJECT_FILES = ("pyproject.toml", "setup.py", "pytest.ini", "tox.ini", "requirements.txt", "Pipfile", "manage.py")
_LEFTOVERS_OF_A_BUILD = ("__pycache__", ".eggs", "build")


class Python(Ecosystem):
    language = "Python"
    source_suffixes = (".py",)
    test_programs = re.compile(r"\b(python[\d.]*|pytest|tox|nox)\b")
    build_inputs = re.compile(
        r"""(
            pyproject\.toml | setup\.(py|cfg) | meson\.build | package(-lock)?\.json  # packaging files
            | (hatch|pdm)_build\.py | uv\.toml                                        # their hooks and settings
            | \.lock | Pipfile | (requirements|constraints).*\.(txt|in)               # lists of dependencies
        )$""",
        re.VERBOSE,
    )
    packaging_files = re.compile(
        r"""
        (^|/)
        ( pyproject\.toml | setup\.(py|cfg) | MANIFEST\.in | (hatch|pdm)_build\.py | meson\.build
        | (uv|poetry|pdm)\.toml | Pipfile | \.python-version | package(-lock)?\.json | [^/]+\.lock
        | [^/]*(requirements|constraints)[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in)
        )$
        """,
        re.VERBOSE,
    )

    def recognises(self, files: ProjectFiles) -> bool:
        return not files.paths.isdisjoint(_PROJECT_FILES)

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        project = Project(files, as_of)
        if project.needs_installing():
            return plan_install(project, command or project.test_command(), as_of)
        why = (*project.subprojects.reasons(), "The project declares nothing to install.")
        return Plan(kind="python", command=command or project.test_command(), why=why)

    def propose_build(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        project = Project(files, as_of)
        return plan_install(project, command or project.test_command(), as_of)

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        return python_toolchain(plan.python)

    def is_build_input(self, path: str, plan: Plan) -> bool:
        """An example's files count only if the install commands name their folder. Any file that they name counts."""
        commands = " ".join(plan.install)
        is_input = super().is_build_input(path, plan) or COMPILED_SOURCE.search(path) is not None
        if sample := SAMPLE_FOLDER.search(path):
            return sample[0].strip("/") in commands and is_input
        return is_input or f" {path} " in f"{commands} "

    def prepare_build(self, build: Build) -> BuildPreparation:
        return prepare_venv(build)

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        venv = build.folder / "venv"
        variables = {**environment.variables, "VIRTUAL_ENV": str(venv)}
        return replace(
            environment, python=venv / "bin" / "python", variables=variables, build_tools=build.folder / BUILD_TOOLS
        )

    def is_product(self, path: str) -> bool:
        return PurePosixPath(path).name not in _LEFTOVERS_OF_A_BUILD

    def start_check(self, plan: Plan) -> str:
        return start_check_of(plan.command)

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        return mend_python_plan(plan, log, files)

    def advice(self, plan: Plan, log: str) -> str | None:
        return advice_on_build(plan, log)

    def advice_on_tests(self, log: str) -> str | None:
        return super().advice_on_tests(log) or advice_on_tests(log)
