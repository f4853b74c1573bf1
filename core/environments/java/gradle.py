"""This module sets Gradle up. Gradle writes in its home folder even offline, so each test run gets a copy of that."""

import re
from dataclasses import replace
from pathlib import Path

from core.environments.ecosystems.base import Build, BuildPreparation
from core.environments.environment import Environment
from core.environments.java.build_tool import (
    QUICK_START,
    USE_SYSTEM_REPOSITORY,
    USE_WRAPPER,
    BuildTool,
    own_programs,
    quoted,
    shell_function,
)
from core.environments.java.network import users_proxy

_SCRIPTS = Path(__file__).parent
_HOME_IN_CACHE = "gradle"
_DOWNLOAD_TASK = "downloadTestDependencies"
"""The script `download.gradle` defines this task."""


class Gradle(BuildTool):
    name = "Gradle"
    program = "gradle"
    project_files = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
    wrapper_properties = "gradle/wrapper/gradle-wrapper.properties"
    test_command = "gradle --offline test"

    def install_line(self, command: str) -> str:
        program = "./gradlew" if re.search(r"\./gradlew\b", command) else "gradle"
        return f"{program} {_DOWNLOAD_TASK}"

    def image(self, java: int) -> str:
        return f"gradle:jdk{java}"

    def prepare_build(self, build: Build) -> BuildPreparation:
        home = build.cache / _HOME_IN_CACHE
        (home / "init.d").mkdir(parents=True)
        (home / "init.d" / "download.gradle").write_bytes((_SCRIPTS / "download.gradle").read_bytes())
        (home / "gradle.properties").write_text(_properties(), encoding="utf-8")
        system_script = build.folder / "system_repository.gradle"
        system_script.write_bytes((_SCRIPTS / system_script.name).read_bytes())

        # The wrapper's Gradle is too large to be copied for each run, so it stays among the downloads.
        wrapper_home = quoted(build.downloads / "gradle-wrapper")
        use_wrapper = shell_function(
            USE_WRAPPER,
            f"mkdir -p {wrapper_home}",
            f"cp {quoted(home / 'gradle.properties')} {wrapper_home}",
            f"GRADLE_USER_HOME={wrapper_home} sh ./gradlew --version",
            f"""name=$(sed -n 's|^distributionUrl.*/\\(.*\\)\\.zip.*|\\1|p' {self.wrapper_properties})""",
            f'set -- {wrapper_home}/wrapper/dists/"$name"/*/*/bin/gradle',
            f'ln -s "$1" {quoted(own_programs(build) / "gradle")}',
        )
        use_system = shell_function(USE_SYSTEM_REPOSITORY, f"cp {quoted(system_script)} {quoted(home / 'init.d')}")
        return BuildPreparation(script=(use_wrapper, use_system, *_share_libraries(home, build.downloads)))

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        variables = {**environment.variables, "GRADLE_OPTS": QUICK_START}
        return replace(environment, variables=variables, cache_variables={"GRADLE_USER_HOME": _HOME_IN_CACHE})


def _properties() -> str:
    """A daemon would outlive a test run, and a cache of results could answer for a test that did not run."""
    properties = {
        "org.gradle.daemon": "false",
        "org.gradle.caching": "false",
        "org.gradle.configuration-cache": "false",
        "org.gradle.workers.max": "2",
        "kotlin.compiler.execution.strategy": "in-process",
    }
    if proxy := users_proxy():
        for scheme in ("http", "https"):
            properties[f"systemProp.{scheme}.proxyHost"] = proxy.host
            properties[f"systemProp.{scheme}.proxyPort"] = str(proxy.port)
        properties["systemProp.http.nonProxyHosts"] = proxy.exempt_hosts
    return "".join(f"{name}={value}\n" for name, value in properties.items())


def _share_libraries(home: Path, downloads: Path) -> list[str]:
    """Returns the lines that start the build with what earlier ones downloaded, and that keep what it adds."""
    own = quoted(home / "caches" / "modules-2")
    shared = quoted(downloads / "gradle-modules")
    return [
        f"mkdir -p {own} {shared}",
        f"cp -R {shared}/. {own}",
        f"keep_libraries() {{ rm -f {own}/*.lock; cp -R {own}/. {shared}; }}",
        "trap keep_libraries EXIT",
    ]
