"""`patchbay reproduce` says whether an issue's bug shows at one revision."""

import json

import pytest

from tests.promises.in_process import patchbay
from tests.support.components import working_sandbox
from tests.support.repos import CALC, commit, write_files

SESSION = "half() rounds down\n\n```\n>>> from calc.ops import half\n>>> half(3)\n1\n```\n"
NO_RESULT = "half() rounds down\n\n```python\nfrom calc.ops import half\nhalf(3)\n```\n"
FIXED = {"calc/ops.py": CALC["calc/ops.py"].replace("//", "/")}


def reproduce(folder, issue, *flags):
    file = folder.parent / "issue.md"
    file.write_text(issue)
    return patchbay("reproduce", str(folder), "--issue", str(file), "--sandbox", "local", *flags)


def test_the_bug_reproduces_at_the_commit_and_not_in_the_mended_folder(tmp_path):
    commit(tmp_path / "repo", CALC)
    folder = write_files(tmp_path / "repo", FIXED)
    at_commit = reproduce(folder, SESSION, "--rev", "HEAD", "--json")
    result = json.loads(at_commit.stdout)
    assert (at_commit.status, result["result"]) == (0, "reproduces")
    assert "half(3)" in result["script"] and "half(3)" in result["reason"] and result["output"].endswith("\n1")
    mended = reproduce(folder, SESSION)
    assert mended.status == 0 and "1.5" in mended.stdout and "Not reproduced: " in mended.stdout


def test_an_example_without_a_stated_result_is_unclear(tmp_path):
    done = reproduce(write_files(tmp_path / "repo", CALC), NO_RESULT, "--json")
    assert (done.status, json.loads(done.stdout)["result"]) == (1, "unclear")


def test_nothing_is_built_for_an_issue_without_an_example(tmp_path):
    folder = write_files(tmp_path / "repo", CALC | {"patchbay.toml": 'install = "false"'})
    done = reproduce(folder, "It is slow.", "--json")
    result = json.loads(done.stdout)
    assert (done.status, result["result"], result["script"], result["output"]) == (1, "no_example", "", "")


def test_an_issues_shell_commands_do_not_run_without_isolation(tmp_path):
    folder = write_files(tmp_path / "repo", CALC | {"calc/__main__.py": "print(1)"})
    issue = f"Wrong\n\n```console\n$ python -m calc > {tmp_path}/written\n$ python -m calc\n1\n```\n"
    result = json.loads(reproduce(folder, issue, "--json").stdout)
    assert result["result"] == "unclear" and "Without a sandbox" in result["reason"]
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(("issue", "flags"), [("", ()), (SESSION, ("--rev", "v9")), (SESSION, ("--timeout", "0"))])
def test_bad_input_ends_with_status_2(tmp_path, issue, flags):
    done = reproduce(write_files(tmp_path / "repo", CALC), issue, "--json", *flags)
    assert done.status == 2 and json.loads(done.stdout)["error"]


@pytest.mark.slow
def test_a_failed_build_gives_its_log_and_status_2(tmp_path):
    working_sandbox("bubblewrap")
    folder = write_files(tmp_path / "repo", CALC | {"patchbay.toml": 'install = "echo no libfoo here; false"'})
    done = reproduce(folder, SESSION, "--sandbox", "bubblewrap")
    assert done.status == 2 and "no libfoo here" in done.stderr and "could not be set up" in done.stderr
