"""This module sets Maven up, so that the build downloads into a shared repository and the tests run offline."""

import re
from dataclasses import replace
from pathlib import Path
from xml.sax.saxutils import escape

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
from core.environments.java.network import maven_mirrors, users_proxy
from core.environments.java.system_repository import SYSTEM_REPOSITORY, poms_for_repository

_RUN_NO_TEST = (
    "'-Dtest=*#patchbayRunsNoTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
    " -Dmaven.test.failure.ignore=true"
)
"""Surefire downloads its part for JUnit or TestNG only once it has found a class, so `-DskipTests` would not do."""
_CHECKS_OF_STYLE = ("rat", "license", "checkstyle", "spotless.check", "spotless.apply", "formatter", "fmt")
"""These plugins are skipped. They would fail a correct patch, or a reproduction test, for its layout or its header."""
_OFFLINE = re.compile(r" (-o|--offline)(?!\S)")
_PLAIN_COMMAND = re.compile(r"(\./mvnw|mvn) [^;&|<>\n]*")


class Maven(BuildTool):
    name = "Maven"
    program = "mvn"
    project_files = ("pom.xml",)
    wrapper_properties = ".mvn/wrapper/maven-wrapper.properties"
    test_command = "mvn --batch-mode --offline test"

    def install_line(self, command: str) -> str:
        """A stated command keeps its profiles and modules. `install` would leave the unpatched code in the cache."""
        is_usable = _PLAIN_COMMAND.fullmatch(command) and not re.search(r"-Dtest=| (install|deploy)\b", command)
        return f"{_OFFLINE.sub('', command if is_usable else self.test_command)} {_RUN_NO_TEST}"

    def image(self, java: int) -> str:
        return f"maven:3.9-eclipse-temurin-{java}"

    def prepare_build(self, build: Build) -> BuildPreparation:
        settings = _user_home(build) / ".m2" / "settings.xml"
        settings.parent.mkdir(parents=True)
        settings.write_text(_settings(build), encoding="utf-8")
        program = quoted(own_programs(build) / "mvn")
        use_wrapper = shell_function(
            USE_WRAPPER,
            "sh ./mvnw --batch-mode --version",
            f"""ln -s "$(sh ./mvnw --batch-mode --version | sed -n 's/^Maven home: //p')/bin/mvn" {program}""",
        )
        return BuildPreparation(script=(use_wrapper, _use_system_repository(build)))

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        options = [
            QUICK_START,
            f"-Duser.home={_user_home(build)}",
            "-Daether.syncContext.named.factory=rwlock-local",  # The tests cannot write a lock file in the repository.
            *(f"-D{plugin}.skip=true" for plugin in _CHECKS_OF_STYLE),
        ]
        variables = {
            "MAVEN_OPTS": " ".join(options),
            "MAVEN_USER_HOME": str(build.downloads / "maven-wrapper"),
            "MAVEN_CONFIG": "",  # Docker's image sets this to a folder, which the wrapper takes for an argument.
        }
        return replace(environment, variables={**environment.variables, **variables})


def _user_home(build: Build) -> Path:
    return build.folder / "maven-home"


def _settings(build: Build) -> str:
    mirrors = [
        _element("mirror", id=f"mirror-{number}", url=mirror.url, mirrorOf=mirror.mirror_of)
        for number, mirror in enumerate(maven_mirrors())
    ]
    proxies = []
    if proxy := users_proxy():
        proxies.append(_element("proxy", host=proxy.host, port=str(proxy.port), nonProxyHosts=proxy.exempt_hosts))
    return (
        f"<settings><localRepository>{escape(str(build.downloads / 'maven'))}</localRepository>"
        f"<mirrors>{''.join(mirrors)}</mirrors><proxies>{''.join(proxies)}</proxies></settings>"
    )


def _element(tag: str, **children: str) -> str:
    content = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in children.items())
    return f"<{tag}>{content}</{tag}>"


def _use_system_repository(build: Build) -> str:
    """Returns a function after which `mvn` first puts the rewritten poms in the place of the project's own."""
    if USE_SYSTEM_REPOSITORY not in build.plan.install:
        return ""
    poms = build.folder / "poms"
    for path, content in poms_for_repository(build.files, SYSTEM_REPOSITORY).items():
        (poms / path).parent.mkdir(parents=True, exist_ok=True)
        (poms / path).write_bytes(content)
    installed = build.folder / "installed-mvn"
    script = build.folder / "mvn-with-system-repository"
    lines = [
        "#!/bin/sh -e",
        f"cp -R {quoted(poms)}/. .",
        f'exec {quoted(installed)} --offline -Dmaven.repo.local={quoted(SYSTEM_REPOSITORY)} "$@"',
    ]
    script.write_text("\n".join(lines), encoding="utf-8")
    script.chmod(0o755)
    return shell_function(
        USE_SYSTEM_REPOSITORY,
        f'ln -s "$(command -v mvn)" {quoted(installed)}',
        f"ln -s {quoted(script)} {quoted(own_programs(build) / 'mvn')}",
    )
