"""Maven and Gradle build and test real projects. A server on loopback offers them Debian's libraries."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.environments.java.system_repository import SYSTEM_REPOSITORY, poms_for_repository
from core.environments.project_files import ProjectFiles
from core.validate.reports import DOES_NOT_COMPILE
from core.validate.runner import RunnerRequest
from tests.support.compiled import built_project, patched, require_programs
from tests.support.components import require
from tests.support.repos import write_files

pytestmark = pytest.mark.slow
CALC = "lib/src/main/java/calc/Calc.java"
CALC_TEST = "lib/src/test/java/calc/CalcTest.java"
APP_TEST = "app/src/test/java/calc/AppTest.java"


def calc(body):
    return f"package calc;\npublic class Calc {{ public static double half(int n) {{ {body} }} }}\n"


def class_with(name, **assertions):
    methods = "".join(
        f"  @org.junit.Test public void {method}() {{ org.junit.Assert.assertTrue({assertion}); }}\n"
        for method, assertion in assertions.items()
    )
    return f"package calc;\npublic class {name} {{\n{methods}}}\n"


SOURCES = {
    CALC: calc("return n / 2;"),
    CALC_TEST: class_with("CalcTest", even="Calc.half(4) == 2", odd="Calc.half(3) == 1.5"),
    APP_TEST: class_with("AppTest", zero="Calc.half(0) == 0"),
}
OUTCOMES = {f"{CALC_TEST}::even": "passed", f"{CALC_TEST}::odd": "failed", f"{APP_TEST}::zero": "passed"}
EXITS_EARLY = {CALC: calc("if (n == 0) System.exit(0); return n / 2.0;")}
STALE_REPORT = '<testsuite><testcase classname="calc.CalcTest" name="stale"/></testsuite>'


def pom(name, content, parent=True):
    identity = "<groupId>calc</groupId><artifactId>{}</artifactId><version>1</version>"
    inherited = f"<parent>{identity.format('calc')}</parent>" if parent else ""
    return f"<project><modelVersion>4.0.0</modelVersion>{inherited}{identity.format(name)}{content}</project>"


def depends_on(group, name, version):
    identity = f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
    return f"<dependencies><dependency>{identity}</dependency></dependencies>"


def maven_project(junit):
    modules = "<packaging>pom</packaging><modules><module>lib</module><module>app</module></modules>"
    return SOURCES | {
        "pom.xml": pom("calc", modules + depends_on("junit", "junit", junit), parent=False),
        "lib/pom.xml": pom("lib", ""),
        "app/pom.xml": pom("app", depends_on("calc", "lib", "1")),
        "lib/target/surefire-reports/TEST-calc.OldTest.xml": STALE_REPORT,
    }


class Repository(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/down/"):
            self.send_error(502)
        else:
            super().do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Yields the server's address. Under `/down/` it fails, as a proxy does that reaches nothing."""
    require(None if (SYSTEM_REPOSITORY / "junit/junit/4.x").is_dir() else "Debian's junit4 is not installed")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Repository, directory=SYSTEM_REPOSITORY)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def use_mirror(tmp_path, url):
    mirror = f"<mirrors><mirror><id>m</id><url>{url}</url><mirrorOf>*</mirrorOf></mirror></mirrors>"
    server = "<servers><server><id>m</id><password>hunter2</password></server></servers>"
    write_files(tmp_path / "user", {".m2/settings.xml": f"<settings>{mirror}{server}</settings>"})


def test_maven_downloads_at_the_build_and_tests_offline(home, tmp_path, repository, snapshot_of):
    require_programs("mvn", "javac")
    use_mirror(tmp_path, repository)
    files = maven_project("4.x")
    files |= poms_for_repository(ProjectFiles(snapshot_of(files)), SYSTEM_REPOSITORY)  # The server has no others.
    with built_project(home, tmp_path / "calc", files) as (snapshot, command, runner):
        whole = runner.run(snapshot, RunnerRequest(command=command))
        crashed = runner.run(patched(snapshot, EXITS_EARLY), RunnerRequest(command=command))
        one_file = RunnerRequest(command=command, files=[CALC_TEST])
        not_compiling = runner.run(patched(snapshot, {CALC: calc("return missing;")}), one_file)
        secrets = runner.run(snapshot, RunnerRequest(command=f"grep -rl hunter2 {tmp_path} --include=settings.xml"))
    assert (whole.outcomes, whole.problem, runner.environment.mends) == (OUTCOMES, "", ())
    assert whole.raised == {f"{CALC_TEST}::odd": "AssertionError"}
    assert "crashed" in crashed.problem
    assert not_compiling.outcomes == {CALC_TEST: "error"}
    assert not_compiling.details[CALC_TEST].startswith(DOES_NOT_COMPILE)
    assert "settings.xml" not in secrets.output


def test_maven_falls_back_to_the_systems_libraries_and_selects_a_class(home, tmp_path, repository):
    require_programs("mvn", "javac")
    use_mirror(tmp_path, f"{repository}/down/")
    with built_project(home, tmp_path / "calc", maven_project("4.11")) as (snapshot, command, runner):
        report = runner.run(snapshot, RunnerRequest(command=command, files=[APP_TEST]))
    assert "could not be downloaded" in runner.environment.mends[0]
    assert (report.outcomes, report.problem) == ({f"{APP_TEST}::zero": "passed"}, "")
    assert "Running calc.CalcTest" not in report.output


def test_gradle_downloads_at_the_build_and_tests_offline(home, tmp_path, repository):
    require_programs("gradle", "javac")
    script = f"""subprojects {{
        apply plugin: 'java'
        repositories.maven {{
            url = '{repository}'
            if (it.hasProperty('allowInsecureProtocol')) allowInsecureProtocol = true
        }}
        dependencies {{ testImplementation 'junit:junit:4.x' }}
    }}
    project(':app').dependencies {{ implementation project(':lib') }}
    """
    files = SOURCES | {"build.gradle": script, "settings.gradle": "include 'lib', 'app'"}
    with built_project(home, tmp_path / "calc", files) as (snapshot, command, runner):
        whole = runner.run(snapshot, RunnerRequest(command=command))
        crashed = runner.run(patched(snapshot, EXITS_EARLY), RunnerRequest(command=command, files=[APP_TEST]))
    assert (whole.outcomes, whole.problem, runner.environment.mends) == (OUTCOMES, "", ())
    assert crashed.passed == []
    assert crashed.problem or crashed.outcomes == {f"{APP_TEST}::zero": "skipped"}  # Newer versions say the latter.
