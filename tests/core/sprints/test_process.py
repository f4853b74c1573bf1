import io
import subprocess
import sys
import zipfile

import pytest

from core import InputError
from core.agents import actions as shared
from core.agents.rules import read_rules
from core.examples import example_project
from core.repo.paths import is_test
from core.runs.conflicts import Conflict
from core.sprints import actions, develop_unattended, records
from core.sprints.agendas import TEAM
from core.sprints.phases import phases_of
from tests.support.agents import calling, in_turn, results, writing
from tests.support.endpoint import completion
from tests.support.repos import CALC, commit, fingerprint, git, write_files
from tests.support.sprints import (
    BACKLOG,
    DELIVERY,
    REVIEWS,
    YES,
    checking,
    coding,
    develop,
    function,
    go,
    meetings,
    planning,
    review,
    sprint,
    statuses,
)


@pytest.mark.slow
def test_the_example_catches_three_faults_and_its_program_runs(home, tmp_path):
    project = develop_unattended(home, *example_project(home))
    assert (project.standing, statuses(project)) == ("stop", ["done"] * 4)
    found = {(phase.group, phase.title): phase.findings for phase in reversed(phases_of(project))}
    assert found["Sprint 1", "Code review: basic faults"] == "1 static fault"
    assert found["Sprint 1", "Code review: criteria and bugs"] == "1 objection"
    assert found["Sprint 2", "Running the tests"] == "8 passed, 2 failed"
    assert "flashcards/__main__.py" not in meetings(project, "fixing")[0].files

    actions.apply(project, str(folder := tmp_path / "new"), "")
    assert [line[:8] for line in git(folder, "log", "--format=%s").splitlines()] == ["Sprint 2", "Sprint 1"]
    assert git(folder, "status", "--short") == ""
    assert zipfile.ZipFile(io.BytesIO(project.as_zip())).read("README.md") == (folder / "README.md").read_bytes()
    for words, typed in ((["add", "dog", "Hund"], ""), (["drill"], "hund\n")):
        ran = subprocess.run(
            [sys.executable, "-m", "flashcards", *words], cwd=folder, input=typed, text=True, capture_output=True
        )
    assert ran.stdout.startswith("dog? Right.")
    with pytest.raises(InputError, match="not an empty folder"):
        actions.apply(project, str(folder), "")


def test_a_task_whose_test_fails_is_failed_whatever_the_agents_say(home):
    cheating = [writing("tests/test_double.py", "def test_it(): pass"), *coding()]
    project = develop(home, *BACKLOG, *sprint(1, "double", "n", 4, *cheating), *DELIVERY, max_sprints=1)
    assert (project.standing, statuses(project)) == ("max_steps", ["failed", "open"])
    assert "The rules do not let you write tests/test_double.py." in [
        each.output for each in results(project.conversation)
    ]


@pytest.mark.slow
def test_fixes_are_bounded_and_the_next_plan_sees_the_failure(home):
    fixes = [answer for wrong in ("1", "2", "3") for answer in coding(function("double", wrong))]
    project = develop(home, *BACKLOG, *sprint(1, "double", "n", 4, *fixes))
    assert len(meetings(project, "fixing")) == 3
    assert "Status: failed. 1 of 1 test failed" in meetings(project, "planning")[1].briefing


def test_a_done_task_fails_again_when_a_later_sprint_breaks_it(home):
    second = [*planning(2), *coding(function("triple", "3 * n"), function("double", "0")), *REVIEWS]
    answers = [*sprint(1, "double", "2 * n", 4), *second, *checking(2, "triple", 6), *coding(), *review("deliver")]
    project = develop(home, *BACKLOG, *answers, *DELIVERY)
    assert (project.standing, statuses(project)) == ("stop", ["failed", "done"])


@pytest.mark.parametrize(
    ("test", "status"),
    [
        ("import pytest\n@pytest.mark.skip\ndef test_it(): pass", "open"),
        ("import os\ndef test_it(): os._exit(0)", "failed"),
        ("import nothing", "failed"),
    ],
)
def test_a_test_that_is_skipped_or_never_ends_proves_nothing(home, test, status):
    tested = f"{writing('tests/test_it.py', test)}\n/talk\nTask 1: tests/test_it.py\nStart: python double.py"
    project = develop(home, *BACKLOG, *planning(1), *coding(function("double", "2 * n")), *REVIEWS, tested, YES)
    assert statuses(project) == [status, "open"]


def test_a_program_that_does_not_start_is_not_done_until_the_command_is_right(home):
    work = [
        *planning(1),
        *coding(function("double", "2 * n")),
        *REVIEWS,
        *checking(1, "double", 4, "python -m doubles.double"),
    ]
    project = develop(home, *BACKLOG, *work, "/talk The command is wrong.", "/stop Start: python -m double")
    first, second = project.pool.all(records.TestReport)
    assert (first.marks[0].reason, second.marks[0].status) == ("1 test passed, but the program does not start.", "done")


@pytest.mark.slow
def test_a_feature_leaves_the_repository_alone_and_tests_only_what_it_affects(home, tmp_path):
    others = {"other.py": "X = 1\n", "tests/test_other.py": "import other\n\ndef test_x():\n    pass\n"}
    users = {
        "calc/user.py": "from calc.ops import add\n",
        "tests/test_old.py": "import calc.user\n\ndef test_old():\n    assert 0\n",
    }
    commit(folder := tmp_path / "calc", CALC | others | users)
    before = fingerprint(folder)
    ops = CALC["calc/ops.py"] + '\n\ndef double(n):\n    """Twice."""\n    return 2 * n'
    test = writing("tests/test_double.py", "from calc.ops import double\n\ndef test_it():\n    assert double(2) == 4")
    named = "/talk\nTask 1: test_double.py::test_it\nStart: python -m calc.ops"
    stray = f"{test}\n{writing('tests/test_more.py', 'import other')}\n{named}"
    answers = [*planning(1), *coding(writing("calc/ops.py", ops.replace("a + b", "a - b"))), *REVIEWS]
    answers += [stray, f"/delete tests/test_more.py\n{named}", YES, *coding(writing("calc/ops.py", ops))]
    project = develop(home, *BACKLOG, *answers, *review(), *DELIVERY, folder=folder, max_sprints=1)

    assert "imports\n\ncalc/ops.py\ncalc/user.py\n\n" in meetings(project, "testing")[0].briefing
    assert any("tests only other.py" in each.output for each in results(project.conversation))
    assert meetings(project, "fixing")[0].files == ("calc/ops.py",)
    broken, mended = project.pool.all(records.TestReport)
    assert broken.marks[0].reason == "1 test passed, but tests/test_ops.py::test_add fails."
    assert [file.path for file in mended.files] == ["tests/test_double.py", "tests/test_ops.py", "tests/test_old.py"]
    assert (mended.failed_before, statuses(project)) == (("tests/test_old.py::test_old",), ["done", "open"])
    assert fingerprint(folder) == before
    actions.apply(project, str(folder), "feature")
    assert git(folder, "diff", "--name-only", "main", "feature").split() == ["calc/ops.py", "tests/test_double.py"]


def test_without_the_graph_a_prompt_holds_all_the_code(home, tmp_path):
    commit(folder := tmp_path / "calc", CALC)
    project = develop(home, *BACKLOG, *sprint(1, "double", "n", 4), folder=folder, graph=False)
    assert {"calc/ops.py", "double.py"} < set(meetings(project, "fixing")[0].files)
    assert [file.path for file in project.pool.latest(records.TestReport).files] == [
        "tests/test_double.py",
        "tests/test_ops.py",
    ]


def test_answers_that_cannot_be_read_are_asked_for_again_and_then_stop_the_run(home):
    project = develop(home, "Soon.", "1. A task", "/talk 1. Just a title", *BACKLOG, attended=True)
    assert project.standing == "error"
    assert "Task 1 has no acceptance criterion" in project.summary()["message"]
    assert go(shared.go_on(project.conversation)).standing == "decision"


def test_plain_words_count_and_without_agreement_the_last_version_stands(home):
    versions = [answer for name in "ABC" for answer in (f"1. {name}\n - It works", "That is vague.")]
    project = develop(home, *versions[:-1], "Tasks: 1", "Agreed.")
    assert ([task.title for task in project.pool.planned], [phase.agreed for phase in phases_of(project)[:2]]) == (
        ["C"],
        [False, True],
    )


def test_tool_calls_work_and_the_budget_ends_the_run(home, endpoint):
    endpoint.respond = in_turn(
        calling(("talk", {"message": "1. A\n- b"})), calling(("stop", {})), *[completion("?")] * 3
    )
    project = develop(home, model=endpoint.settings(max_tokens=7000))
    assert (project.standing, len(project.pool.tasks)) == ("budget", 1)
    offered = [[tool["function"]["name"] for tool in request["tools"]] for request in endpoint.requests[:2]]
    assert offered == [["grep", "cat", "talk", "ask"], ["grep", "cat", "talk", "stop"]]


@pytest.mark.slow
def test_the_owner_edits_sends_back_overrules_rewinds_and_ticks(home):
    rework = [*coding(function("double", "n + n")), *REVIEWS, *checking(1, "double", 4), *review()]
    answers = [*BACKLOG, *planning(2), *sprint("2, 1", "double", "2 * n", 4)[:-4], *checking(1, "double", 4), *review()]
    project = develop(home, *answers, *rework, *DELIVERY, attended=True)
    stale = project.conversation
    edited = actions.edit_backlog(stale, "1. Double\n- Also of zero\n2. Triple\n- triple(2) is 6")
    with pytest.raises(Conflict):
        actions.approve(stale)
    project = go(actions.send_back(go(actions.approve(edited)).conversation, "Start with the first"))
    assert "Start with the first" in meetings(project, "planning")[1].briefing
    project = go(actions.approve(actions.toggle_task(project.conversation, 2)))
    assert "Also of zero" in (told := meetings(project, "development")[0].briefing)
    assert "2. Triple" not in told
    project = go(actions.overrule(go(actions.send_back(project.conversation, "Add it up")).conversation))
    assert (project.standing, len(project.changes), project.executability) == ("stop", 1, None)
    assert b"n + n" in project.changes[0].patch
    assert go(actions.tick(project.conversation, [0])).executability == 0.5

    back = shared.rewind(project.conversation, phases_of(project)[3].entry)
    assert (back.patch, statuses(go(back))) == (None, ["open", "open"])
    assert statuses(go(shared.go_on(back))) == ["done", "open"]


def test_in_a_large_project_the_developer_gets_the_file_that_only_the_failing_test_runs(home, tmp_path):
    rules = {f"rule{n}.py": f"# {'x' * 7000}\ndef apply(n):\n    return {n} * n\n" for n in range(5)}
    table = "".join(f"import {name[:-3]}\n" for name in rules)
    table += "def times(k, n):\n    return globals()[f'rule{k}'].apply(n)\n"
    commit(folder := tmp_path / "rules", rules | {"table.py": table})
    code = writing("double.py", 'from table import times\n\ndef double(n):\n    """Twice."""\n    return times(3, n)')
    project = develop(home, *BACKLOG, *planning(1), *coding(code), *REVIEWS, *checking(1, "double", 4), folder=folder)
    assert sorted(meetings(project, "fixing")[0].files) == ["double.py", "rule3.py", "table.py"]


def test_a_task_that_was_never_planned_is_not_marked_and_can_be_dropped(home):
    tested, agreed = checking(1, "double", 4)
    tested = tested.replace("Start", "2. tests/test_double.py\nStart")
    work = [*coding(function("double", "2 * n")), *REVIEWS, tested, agreed]
    project = develop(home, *BACKLOG, *planning(1), *work, *review(), *planning(2), *DELIVERY, attended=True)
    for _ in range(3):
        project = go(actions.approve(project.conversation))
    assert statuses(project) == ["done", "open"]
    assert (
        go(actions.approve(actions.edit_backlog(project.conversation, str(project.pool.tasks[0])))).standing == "stop"
    )


def test_only_the_tester_writes_what_counts_as_a_test():
    team = read_rules(TEAM)
    tests = "app/tests.py", "a_tests.py", "src/ATest.java", "src/tests.rs", "a_test.go", "a.spec.ts", "b/tests/c.json"
    for path in (*tests, "app/views.py", "src/Test.java", "latest/a.py"):
        rights = [team.may_write(team.agent(role), path) for role in ("Tester", "Developer")]
        assert rights == [is_test(path), not is_test(path)], path


def test_an_objection_after_kind_words_is_an_objection(home):
    project = develop(home, BACKLOG[0], "Looks good.\nBut halving is missing.", attended=True)
    assert (
        project.pool.pending is None
        and "halving is missing" in results(project.conversation)[-1].call.arguments["message"]
    )


def test_a_task_is_judged_by_its_own_test_and_a_start_in_a_clean_folder(home, tmp_path):
    folder = write_files(tmp_path / "given", {".gitignore": "*.db", ".gitattributes": "/tests export-ignore"})
    tests = writing("tests/test_double.py", "import double\n\ndef test_double(): pass\n\ndef test_other(): pass")
    named = f"{tests}\n/talk\nTask 1: tests/test_double.py::test_double\nStart: python double.py && test ! -e old.db"
    work = [*planning(1), *coding(function("double", "2 * n"), "/run touch old.db"), *REVIEWS, named, YES]
    project = develop(home, *BACKLOG, *work, folder=folder)
    assert project.pool.marks[0].reason == "1 test passed."
    assert "tests/test_double.py" in zipfile.ZipFile(io.BytesIO(project.as_zip())).namelist()
