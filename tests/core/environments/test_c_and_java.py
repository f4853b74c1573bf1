"""The plans for C, C++ and Java, the tools that they show a sandbox, and what they make of a failed build."""

import pytest

from core.environments.ecosystems import ecosystem_named
from core.environments.failures import ToolMissing
from core.environments.java.network import Mirror, maven_mirrors, users_proxy
from core.environments.java.system_repository import poms_for_repository
from core.environments.java.tools import build_tool_toolchain, jdk_toolchain
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.environments.project_files import ProjectFiles
from tests.support.repos import write_files

CMAKE = """project(calc)
option(${PROJECT_NAME}_TESTS "" OFF)
option(CALC_BUILD_FUZZ_TESTS "" OFF)
option(CALC_DISABLE_TESTS "" OFF)
option(USE_LATEST "" OFF)
option(USE_SYSTEM_GTEST "" OFF)
enable_testing()
"""
MAKEFILE = {"Makefile": "all check: calc\n\t./calc\n"}
WORKFLOW = """jobs:
  test:
    strategy: {matrix: {java: [8, 21, 26-ea]}}
    steps:
      - with: {java-version: "${{ matrix.java }}"}
      - run: cmake -B out -DWITH_UNIT_TESTS=1 -DWERROR=ON && mvn verify
"""


def test_cmake_gets_the_options_that_turn_the_ordinary_tests_on(snapshot_of):
    plan = propose_plan(snapshot_of({"CMakeLists.txt": CMAKE, "BUILD": "", ".github/workflows/ci.yml": WORKFLOW}))
    assert plan.install[0] == (
        "cmake -S . -B build-patchbay -DCMAKE_BUILD_TYPE=Debug -DBUILD_TESTING=ON -Dcalc_TESTS=ON -DWITH_UNIT_TESTS=ON"
    )
    assert plan.command == " && ".join([*plan.install, "ctest --test-dir build-patchbay"])


def test_a_makefile_describes_a_project_only_if_nothing_better_does(snapshot_of):
    without_tests = propose_plan(snapshot_of(MAKEFILE | {"CMakeLists.txt": "project(calc)", "calc.c": ""}))
    assert (without_tests.language, without_tests.install, without_tests.command) == ("C", (), "make check")
    assert propose_plan(snapshot_of(MAKEFILE | {"setup.py": ""}), command="make check").language == "Python"


def test_nothing_is_compiled_ahead_for_a_command_that_may_not_compile_again(snapshot_of):
    snapshot = snapshot_of({"CMakeLists.txt": CMAKE, "calc.c": ""})
    assert propose_plan(snapshot, command="./build/tests").install == ()
    assert "cmake --build out" in propose_plan(snapshot, command="ctest --test-dir out -R half").command


@pytest.mark.parametrize(
    ("files", "version", "first_step"),
    [
        ({"pom.xml": "<maven.compiler.source>1.6</maven.compiler.source>"}, "8", "mvn --batch-mode test"),
        ({"pom.xml": "<release>11</release>", ".github/workflows/ci.yml": WORKFLOW}, "21", "mvn"),
        ({"pom.xml": "", ".tool-versions": "java temurin-17.0.9+9"}, "17", "mvn"),
        ({"build.gradle": "sourceCompatibility = JavaVersion.VERSION_1_8"}, "", "gradle"),
        ({"build.gradle.kts": "", "gradlew": "", "gradle/wrapper/gradle-wrapper.properties": ""}, "", "use_wrapper"),
    ],
)
def test_java_gets_the_version_and_the_wrapper_that_the_project_states(snapshot_of, files, version, first_step):
    plan = propose_plan(snapshot_of(files))
    assert (plan.language, plan.toolchain) == ("Java", version)
    assert plan.install[0].startswith(first_step)


def test_a_jdk_and_maven_are_found_in_a_home_folder_without_their_settings(tmp_path, monkeypatch):
    files = {"maven/bin/mvn": "", "maven/lib/maven-core-3.9.1.jar": "", "maven/conf/settings.xml": "secret"}
    for version in ("61.0.1", "63.0.2"):
        files |= {f"java/{version}/bin/javac": "", f"java/{version}/release": f'JAVA_VERSION="{version}"'}
    installed = write_files(tmp_path / "user/.sdkman/candidates", files)
    (installed / "maven/bin/mvn").chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", str(installed / "maven/bin"))
    monkeypatch.setenv("JAVA_HOME", str(installed / "java/63.0.2"))
    assert [jdk_toolchain(stated).versions[0] for stated in ("61", "60", "")] == [
        "Java 61.0.1",
        "Java 63.0.2",
        "Java 63.0.2",
    ]
    maven = build_tool_toolchain("mvn")
    assert maven.versions == ("Maven 3.9.1",)
    assert not any((installed / "maven/conf/settings.xml").is_relative_to(path) for path in maven.readable)
    with pytest.raises(ToolMissing, match="`gradle` is not on your PATH"):
        ecosystem_named("Java").find_toolchain(Plan(kind="build", command="gradle test"), None)


def test_an_address_with_a_password_is_not_passed_on(tmp_path, monkeypatch):
    urls = ["https://mirror.invalid", "https://me:secret@mirror.invalid"]
    mirrors = "".join(f"<mirror><url>{url}</url><mirrorOf>*</mirrorOf></mirror>" for url in urls)
    write_files(tmp_path / "user", {".m2/settings.xml": f"<settings xmlns='x'><mirrors>{mirrors}</mirrors></settings>"})
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("HTTPS_PROXY", urls[1])
    assert (maven_mirrors(), users_proxy()) == ([Mirror(urls[0], "*")], None)


def test_a_pom_asks_only_for_what_the_systems_repository_has(snapshot_of, tmp_path):
    repository = write_files(tmp_path / "repository", {"junit/junit/4.13/junit.jar": "", "junit/junit/4.x/j.jar": ""})
    pom = """<project xmlns="http://maven.apache.org/POM/4.0.0">
    <parent><groupId>org.example</groupId><artifactId>outside</artifactId><version>7</version></parent>
    <artifactId>calc</artifactId><dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.8</version></dependency>
    <dependency><groupId>org.example</groupId><artifactId>absent</artifactId></dependency></dependencies>
    <build><plugins><plugin><artifactId>maven-gpg-plugin</artifactId></plugin></plugins></build></project>"""
    rewritten = poms_for_repository(ProjectFiles(snapshot_of({"pom.xml": pom})), repository)["pom.xml"].decode()
    assert "<version>4.13</version>" in rewritten
    assert "<groupId>org.example</groupId><version>7</version>" in rewritten
    assert not any(word in rewritten for word in ("outside", "absent", "gpg"))


@pytest.mark.parametrize(
    ("language", "log", "named"),
    [
        ("C", "a.c:1:10: fatal error: zlib.h: No such file or directory", "The header zlib.h"),
        ("C", "-- Could NOT find Doxygen\nCMake Error at x:\n  Could NOT find ZLIB (missing", "The library ZLIB"),
        ("C", 'meson.build:3:0: ERROR: Dependency "glib-2.0" not found, tried pkgconfig', "The library glib-2.0"),
        ("C", "/usr/bin/ld: cannot find -lpcre2-8: No such file", "The library pcre2-8"),
        ("Java", "error: release version 21 not supported", "needs Java 21"),
        ("Java", "Source option 6 is no longer supported. Use 7 or later.", "needs Java 11"),
        ("Java", "Could not find artifact org.example:abacus:jar:1 in central", "org.example:abacus"),
    ],
)
def test_the_advice_names_what_is_missing(language, log, named):
    assert named in ecosystem_named(language).advice(Plan(kind="build"), log)
