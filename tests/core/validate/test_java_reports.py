"""The reports of Surefire and Gradle become tests with the ids of their source files."""

import pytest

from core.validate.frameworks import framework_for
from core.validate.frameworks.base import Invocation
from sandbox import Result
from tests.support.repos import write_files

MAVEN = framework_for("mvn test")
TEST = "app/src/test/java/calc/CalcTest.java"
BASE = "app/src/test/java/calc/Cases.java"
FILES = {
    TEST: "package calc;\nclass CalcTest extends Cases {\n  @Test\n  void half() {}\n  class In { void deep() {} }\n}",
    BASE: "package calc;\nabstract class Cases {}",
    "lib/src/test/java/calc/CalcTest.java": "package calc;\nclass CalcTest {}",
}


@pytest.fixture
def events_of(snapshot_of, tmp_path):
    def events_of(command, reports, exit_code=0, output=b"BUILD SUCCESS", files=FILES):
        work = write_files(tmp_path / "work", reports)
        invocation = Invocation(snapshot_of(files), command, work, work / "repository", work)
        return framework_for(command).events(invocation, Result("exit", exit_code, output, 1))

    return events_of


def test_each_way_to_name_a_case_gives_the_id_of_its_method(events_of):
    names = ["half", "half()", "third(int)[1]", "third{int}[2]", "is a sentence", "initializationError"]
    cases = "".join(f'<testcase classname="calc.CalcTest" name="{name}"/>' for name in names)
    cases += '<testcase classname="calc.CalcTest$In" name="deep"/><testcase classname="A display name" name="shown"/>'
    report = {"java-reports/app/target/surefire-reports/TEST-calc.CalcTest.xml": f"<testsuite>{cases}</testsuite>"}
    ids = [event.id.removeprefix(TEST) for event in events_of("mvn test", report) if event.id]
    assert ids == ["::half", "::half[#2]", "::third[1]", "::third[2]", "::is a sentence", "", "::In.deep", "::shown"]


@pytest.mark.parametrize(("command", "folder"), [("mvn test", "java-reports"), ("./run {junit}", "junit.xml")])
def test_a_folder_with_a_report_that_is_cut_off_is_an_unfinished_run(events_of, command, folder):
    reports = {f"{folder}/TEST-{name}.xml": f'<testsuite><testcase name="{name}"/></testsuite>' for name in "ab"}
    assert [event.event for event in events_of(command, reports)] == ["start", "test", "test", "finish"]
    cut_off = events_of(command, {f"{folder}/TEST-c.xml": "<testsuite><testc"})
    assert [event.event for event in cut_off] == ["start", "test", "test"]


def test_a_module_without_tests_that_does_not_compile_is_an_error(events_of):
    report = {"java-reports/app/TEST-calc.CalcTest.xml": '<testsuite><testcase name="half"/></testsuite>'}
    output = b"[ERROR] COMPILATION ERROR :\n[ERROR] tool/src/main/java/Tool.java:[1,9] cannot find symbol"
    events = events_of("mvn test", report, 1, output, {TEST: FILES[TEST]})
    assert {event.id: event.outcome for event in events if event.id} == {
        f"{TEST}::half": "passed",
        "(the build)": "error",
    }


def test_a_patchs_tests_are_found_by_method_and_through_their_base_class(snapshot_of):
    snapshot = snapshot_of(FILES)
    definitions = MAVEN.test_definitions(snapshot.source(TEST))
    assert list(definitions) == ["half", "In.deep"]
    assert "@Test" in definitions["half"]
    assert [bool(MAVEN.id_pattern(TEST, "half").search(f"{TEST}::{n}")) for n in ("half[1]", "half2")] == [True, False]
    assert TEST in MAVEN.test_modules_using(snapshot, BASE)
    assert MAVEN.changes_setup("src/main/java/org/junit/Assert.java", None, b"")


def test_a_new_test_goes_to_its_package_in_the_module_of_the_bug(snapshot_of):
    content = b"package calc.more;\nclass Helper {}\npublic class OddTest {}"
    path = MAVEN.path_for_new_test(snapshot_of(FILES), content, ["lib/src/main/java/calc/Calc.java"])
    assert path == "lib/src/test/java/calc/more/OddTest.java"
