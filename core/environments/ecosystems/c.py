"""This is the ecosystem of C and C++, and of any project with only a Makefile. Its parts are in `environments/c`."""

import re
import shlex
from dataclasses import replace
from datetime import date

from core.environments.c.failed_builds import compiler_flags, mend_with_flag, name_what_is_missing
from core.environments.c.planning import recipe_for, recipe_for_command
from core.environments.c.tools import c_toolchain
from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.environment import Environment
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain

_IMAGE = "python:3.12-bookworm"
"""This has gcc, g++, make, autotools and the common libraries' headers. Its pip supplies the rest."""
_PACKAGES_BY_PROGRAM = {"cmake": "cmake", "meson": "meson ninja"}
_FOLDER_OF_TOOLS = "tools"


class C(Ecosystem):
    language = "C"
    source_suffixes = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx")
    test_programs = re.compile(r"\b(cmake|ctest|meson|ninja)\b")  # Projects in every language call make.
    build_inputs = re.compile(
        r"""(^|/)
        ( CMakeLists\.txt | [^/]+\.cmake
        | meson\.(build|options) | meson_options\.txt | [^/]+\.wrap
        | configure(\.ac)? | Makefile\.am
        )$
        """,
        re.VERBOSE,
    )
    packaging_files = re.compile(r"(^|/)subprojects/[^/]+\.wrap$")
    products_can_move = False

    def recognises(self, files: ProjectFiles) -> bool:
        return recipe_for(files) is not None

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        suggested = None if command else recipe_for(files)
        recipe = suggested or recipe_for_command(files, command or "make test")
        return Plan(
            kind="build",
            language=self.language,
            install=recipe.install,
            command=recipe.command,
            why=(recipe.why,),
            may_mend=True,
        )

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        return c_toolchain(_all_commands(plan))

    def image(self, plan: Plan) -> str | None:
        return _IMAGE

    def prepare_build(self, build: Build) -> BuildPreparation:
        if not build.sandbox.image:
            return BuildPreparation()
        tools = shlex.quote(str(build.folder / _FOLDER_OF_TOOLS))
        script = [
            f"command -v {program} || {{ python3 -m venv {tools} && {tools}/bin/pip install --quiet {packages}; }}"
            for program, packages in _PACKAGES_BY_PROGRAM.items()
            if program in _all_commands(build.plan)
        ]
        return BuildPreparation(script=tuple(script))

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        # Without this variable, CMake 4 refuses a project that asks for a version before 3.5.
        variables = {**environment.variables, "CMAKE_POLICY_VERSION_MINIMUM": "3.5"}
        if flags := compiler_flags(build.plan):
            variables |= {"CFLAGS": flags, "CXXFLAGS": flags}
        folders = environment.program_folders
        if build.sandbox.image:
            folders = (*folders, build.folder / _FOLDER_OF_TOOLS / "bin")
        return replace(environment, variables=variables, program_folders=folders, runs_where_built=True)

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        return mend_with_flag(plan, log)

    def advice(self, plan: Plan, log: str) -> str | None:
        return name_what_is_missing(log)


def _all_commands(plan: Plan) -> str:
    return "\n".join([*plan.install, plan.command])
