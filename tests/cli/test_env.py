"""`patchbay env` builds a project's environment, and runs its suite once."""

import json

import pytest

from tests.promises.in_process import patchbay
from tests.support.components import working_sandbox
from tests.support.repos import CALC, commit, write_files

FAILING = {"tests/test_more.py": "def test_wrong():\n    assert 1 == 2\n"}


def env_json(folder, *flags):
    done = patchbay("env", str(folder), "--sandbox", "local", "--json", *flags)
    return done.status, json.loads(done.stdout)


@pytest.mark.slow
def test_a_suite_with_a_failing_test_has_run_and_rev_chooses_the_code(tmp_path):
    commit(tmp_path / "repo", CALC)
    write_files(tmp_path / "repo", FAILING)
    status, result = env_json(tmp_path / "repo")
    assert (status, result["passed"], result["problem"], result["test_by_test"]) == (0, 2, None, True)
    assert result["failing"] == ["tests/test_more.py::test_wrong"]
    assert env_json(tmp_path / "repo", "--rev", "HEAD")[1]["failing"] == []
    assert env_json(tmp_path / "repo", "--exclude-test", "tests/test_more.py")[1]["failing"] == []


@pytest.mark.parametrize(
    ("command", "status", "problem"),
    [("true", 0, ""), ("false", 1, "reports no single tests"), ("no-such-program", 1, "did not start")],
)
def test_a_command_that_reports_no_tests_has_run_only_if_it_passes(tmp_path, command, status, problem):
    ended, result = env_json(write_files(tmp_path / "repo", CALC), "--test-cmd", command)
    assert (ended, result["test_by_test"], result["plan"]["command"]) == (status, False, command)
    assert problem in (result["problem"] or "")


@pytest.mark.slow
def test_a_suite_that_cannot_be_loaded_has_not_run_and_the_module_is_named(tmp_path):
    status, result = env_json(write_files(tmp_path / "repo", {"test_a.py": "import not_installed_here\n"}))
    assert (status, result["passed"], result["toml"]) == (1, 0, None)
    assert "not_installed_here" in result["problem"]


@pytest.mark.slow
def test_a_failed_build_gives_its_log_and_status_1(tmp_path):
    working_sandbox("bubblewrap")
    folder = write_files(tmp_path / "repo", CALC | {"patchbay.toml": 'install = "echo no libfoo here; false"'})
    status, result = env_json(folder, "--sandbox", "bubblewrap")
    assert (status, result["built"]) == (1, False)
    assert "could not be set up" in result["problem"]
    assert "no libfoo here" in result["log"]


def test_toml_prints_only_the_working_plan(tmp_path):
    flags = ["env", str(write_files(tmp_path / "repo", CALC)), "--sandbox", "local", "--toml", "--test-cmd"]
    assert patchbay(*flags, 'test -f "calc/ops.py"').stdout == "test = 'test -f \"calc/ops.py\"'\n"
    failed = patchbay(*flags, "false")
    assert (failed.status, failed.stdout) == (1, "")


def test_the_service_that_the_tests_cannot_reach_is_named(tmp_path):
    command = "echo 'Error 111 connecting to localhost:6379. Connection refused.'; false"
    _, result = env_json(write_files(tmp_path / "repo", CALC), "--test-cmd", command)
    assert result["advice"].startswith("The tests need Redis")
    assert result["problem"].endswith(result["advice"])
