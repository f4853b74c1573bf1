"""This is the ecosystem of JavaScript and TypeScript. Its parts are in `core/environments/javascript`."""

import re
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.environment import Environment
from core.environments.javascript.built_output import SOURCE_SUFFIXES
from core.environments.javascript.command import propose_command
from core.environments.javascript.front_ends import is_front_end
from core.environments.javascript.installers import Installer, choose_installer, install_lines
from core.environments.javascript.mends import advise, mend_install
from core.environments.javascript.node import node_toolchain, supported_range, wanted_node
from core.environments.javascript.project import Project
from core.environments.javascript.variables import install_variables, lasting_variables, tools_folder
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain

_PACKAGING = r"""
    (^|/)
    ( package(-lock)?\.json | npm-shrinkwrap\.json | yarn\.lock | pnpm-(lock|workspace)\.yaml | \.pnpmfile\.[cm]js
    | \.npmrc | \.yarnrc(\.yml)? | \.yarn/(releases|plugins)/.+ | patches/[^/]+\.patch | binding\.gyp
    )$
"""
_KEPT_FOLDERS = frozenset(("node_modules", ".yarn", ".nuxt", ".svelte-kit"))
"""Beside the libraries, these hold Yarn's state, and the `tsconfig.json` that a framework generates."""


class JavaScript(Ecosystem):
    language = "JavaScript"
    source_suffixes = SOURCE_SUFFIXES
    test_programs = re.compile(r"(?<![\w.-])(node|npm|npx|pnpm|yarn|jest|vitest|mocha|ava|tape|uvu|jasmine)(?![\w./-])")
    build_inputs = re.compile(rf"{_PACKAGING} | \.prisma$", re.VERBOSE)
    packaging_files = re.compile(_PACKAGING, re.VERBOSE)
    manifest = "package.json"
    library_folders = ("node_modules",)
    scratch_folders = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")

    def recognises(self, files: ProjectFiles) -> bool:
        return "package.json" in files.paths

    def is_secondary(self, files: ProjectFiles) -> bool:
        return is_front_end(files)

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        project = Project(files.snapshot)
        installer = choose_installer(project.root)
        why = [_explain_install(project, installer)]
        version, stated_in = wanted_node(project)
        if version:
            why.append(f"{stated_in} asks for Node.js {version}. If that is not installed, another version is used.")
        if not command:
            command, why_this_command = propose_command(project, installer.name)
            why += why_this_command
        return Plan(
            kind="build",
            language=self.language,
            toolchain=version,
            install=install_lines(project, installer, as_of),
            command=command,
            why=why,
            may_mend=True,
        )

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        return node_toolchain(plan.toolchain, supported_range(Project(self.own_files(files).snapshot)))

    def image(self, plan: Plan) -> str:
        return f"node:{plan.toolchain or 'lts'}"

    def prepare_build(self, build: Build) -> BuildPreparation:
        own_build = replace(build, files=self.own_files(build.files))
        return BuildPreparation(variables=install_variables(own_build, self._installer_of(build)))

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        return replace(
            environment,
            program_folders=(tools_folder(build) / "bin", *environment.program_folders),
            variables={**environment.variables, **lasting_variables(build, self._installer_of(build))},
            runs_where_built=True,
        )

    def is_product(self, path: str) -> bool:
        """What an install script has built, such as `dist`, comes from the unpatched code. No test may load it."""
        return not _KEPT_FOLDERS.isdisjoint(PurePosixPath(path).parts)

    def start_check(self, plan: Plan) -> str:
        """Vitest needs compiled packages, which a lock file from another platform may lack."""
        if "vitest" not in plan.command:
            return ""
        return "[ ! -d node_modules/vitest ] || node --input-type=module --eval \"import 'vitest/node'\""

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        return mend_install(plan, log)

    def advice(self, plan: Plan, log: str) -> str | None:
        return advise(log)

    def _installer_of(self, build: Build) -> Installer:
        return choose_installer(Project(self.own_files(build.files).snapshot).root)


def _explain_install(project: Project, installer: Installer) -> str:
    if not project.needs_installing():
        return "package.json declares nothing to install."
    tool = f"{installer.name} {installer.version}".strip()
    if installer.lock_file:
        return f"{tool} installs the versions in {installer.lock_file}."
    return f"{tool} installs the dependencies in package.json. The project has no lock file."
