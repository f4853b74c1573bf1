"""This is the ecosystem of Java, with Maven or Gradle. Its parts are in `core/environments/java`."""

import re
from dataclasses import replace
from datetime import date

from core.environments.ecosystems.base import Build, BuildPreparation, Ecosystem, Mend
from core.environments.environment import Environment
from core.environments.java.build_tool import USE_SYSTEM_REPOSITORY, USE_WRAPPER, BuildTool, own_programs
from core.environments.java.failed_builds import mend_for, name_what_is_missing
from core.environments.java.gradle import Gradle
from core.environments.java.maven import Maven
from core.environments.java.tools import build_tool_toolchain, jdk_toolchain, missing_tool
from core.environments.java.versions import LONG_TERM_VERSIONS, major_version, stated_version
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.toolchains import Toolchain

_TOOLS: tuple[BuildTool, ...] = (Maven(), Gradle())
_JAVA_OF_IMAGE = 17
_BUILD_FILES = re.compile(
    r"""(^|/)
    ( pom\.xml | mvnw | \.mvn/.+
    | [^/]+\.gradle(\.kts)? | gradlew | gradle\.properties | gradle/wrapper/.+ | [^/]+\.versions\.toml
    )$""",
    re.VERBOSE,
)


class Java(Ecosystem):
    language = "Java"
    source_suffixes = (".java", ".kt", ".groovy")
    test_programs = re.compile(r"\b(mvnw?|gradlew?)\b")
    build_inputs = _BUILD_FILES
    packaging_files = _BUILD_FILES

    def recognises(self, files: ProjectFiles) -> bool:
        return any(not files.paths.isdisjoint(tool.project_files) for tool in _TOOLS)

    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        tool = _tool_for(command, files)
        command = command or tool.test_command
        install = [tool.install_line(command)]
        why = [f"{tool.name} builds the project. The build downloads what the tests need, and they run offline."]
        has_wrapper = {tool.wrapper, tool.wrapper_properties} <= files.paths
        if has_wrapper and tool.wrapper not in command:
            install.insert(0, USE_WRAPPER)
            why.append(f"{tool.wrapper} downloads the version of {tool.name} that the project asks for.")
        version = ""
        if stated := stated_version(files):
            version, reason = stated
            why.append(reason)
        return Plan(
            kind="build",
            language=self.language,
            toolchain=version,
            install=tuple(install),
            command=command,
            why=tuple(why),
            may_mend=True,
        )

    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        jdk = jdk_toolchain(plan.toolchain)
        tool = _tool_of(plan)
        installed = build_tool_toolchain(tool.program)
        commands = "\n".join([*plan.install, plan.command])
        if installed is None and USE_WRAPPER not in plan.install and re.search(rf"\b{tool.program}\b", commands):
            raise missing_tool(tool.program)
        return jdk.joined_with(installed) if installed else jdk

    def image(self, plan: Plan) -> str | None:
        wanted = major_version(plan.toolchain) or _JAVA_OF_IMAGE
        return _tool_of(plan).image(next((version for version in LONG_TERM_VERSIONS if version >= wanted), wanted))

    def prepare_build(self, build: Build) -> BuildPreparation:
        own_programs(build).mkdir()
        return _tool_of(build.plan).prepare_build(build)

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        environment = replace(environment, program_folders=(own_programs(build), *environment.program_folders))
        return _tool_of(build.plan).complete_environment(environment, build)

    def is_product(self, path: str) -> bool:
        """Each run compiles from nothing, since Maven would keep the class of a deleted source, and old reports."""
        return path.endswith("-wrapper.jar")

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        return mend_for(plan, log)

    def is_stopgap(self, mended: Plan) -> bool:
        return USE_SYSTEM_REPOSITORY in mended.install

    def advice(self, plan: Plan, log: str) -> str | None:
        return name_what_is_missing(plan, log)


def _tool_for(command: str, files: ProjectFiles) -> BuildTool:
    named = [tool for tool in _TOOLS if tool.program in command]
    described = [tool for tool in _TOOLS if not files.paths.isdisjoint(tool.project_files)]
    return (named or described or _TOOLS)[0]


def _tool_of(plan: Plan) -> BuildTool:
    commands = "\n".join([*plan.install, plan.command])
    return next((tool for tool in _TOOLS if tool.program in commands), _TOOLS[0])
