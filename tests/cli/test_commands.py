"""The installed `patchbay` program, run as a user would run it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.runs import Stage, open_run
from tests.support import sprints
from tests.support.agents import in_turn, writing
from tests.support.endpoint import completion, refusal
from tests.support.repos import CALC, CALC_ISSUE, RIGHT, WRONG, commit, edit, fingerprint, git, write_files

FIX = ("fix", "repo", "--issue", "issue.md")


@pytest.fixture
def patchbay(tmp_path):
    commit(tmp_path / "repo", CALC)
    # The folder's own `core` must not be taken for Patchbay's.
    write_files(tmp_path, {"issue.md": CALC_ISSUE, "core/__init__.py": "raise SystemExit('the wrong core')"})

    def run(*args, **env):
        program = Path(sys.executable).with_name("patchbay")
        return subprocess.run([program, *args], cwd=tmp_path, capture_output=True, env=os.environ | env)

    return run


def record(folder, *responses):
    rows = [{"stage": "repair", "sample_index": index, "response": text} for index, text in enumerate(responses)]
    (folder / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "--answers", "answers.jsonl"


def test_fix_reports_each_sample_and_then_each_candidate(patchbay, tmp_path):
    write_files(tmp_path / "repo", {"calc/ops.py": CALC["calc/ops.py"].replace("n // 2", "n * 0.5")})
    (tmp_path / "mine.diff").write_text(git(tmp_path / "repo", "diff"))
    git(tmp_path / "repo", "checkout", ".")
    before = fingerprint(tmp_path / "repo")
    answers = record(tmp_path, WRONG, "No idea.", WRONG, RIGHT)
    done = patchbay(*FIX, *answers, "--candidate", "mine.diff", "--sandbox", "local", "--output", "out.diff", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert [(each["status"], each["votes"]) for each in result["candidates"]] == [
        ("failed", 2),
        ("invalid", 0),
        ("failed", 2),
        ("passed", 1),
        ("passed", 1),
    ]
    assert result["patch"] == result["candidates"][3]["patch"] == (tmp_path / "out.diff").read_text()
    assert b"model-free choice" in done.stderr
    assert fingerprint(tmp_path / "repo") == before


def test_when_nothing_passes_the_best_is_offered_with_a_warning_and_status_1(patchbay, tmp_path):
    arguments = (*FIX, *record(tmp_path, WRONG), "--sandbox", "local")
    done = patchbay(*arguments)
    assert (done.returncode, b"No candidate passes" in done.stderr) == (1, True)
    assert done.stdout.startswith(b"diff --git")
    assert patchbay(*arguments, "--exclude-test", "tests/test_ops.py::test_half").returncode == 0


def test_without_a_valid_candidate_there_is_no_patch(patchbay, tmp_path):
    done = patchbay(*FIX, *record(tmp_path, "No idea."), "--no-tests", "--json")
    assert (done.returncode, json.loads(done.stdout)["patch"]) == (1, None)


def test_a_patch_that_is_not_utf8_comes_back_exactly(patchbay, tmp_path):
    commit(tmp_path / "repo", {"old.py": b"# coding: latin-1\n# caf\xe9\nx = 1\n"})
    done = patchbay(*FIX, *record(tmp_path, edit("old.py", "x = 1", "x = 2")), "--no-tests", "--json")
    git(tmp_path / "repo", "apply", stdin=json.loads(done.stdout)["patch"].encode("utf-8", "surrogateescape"))
    assert (tmp_path / "repo" / "old.py").read_bytes().endswith(b"caf\xe9\nx = 2\n")


def test_fix_asks_an_endpoint_for_the_total_of_samples(patchbay, endpoint):
    flags = ("--model", "my-local:7b", "--base-url", endpoint.url, "--samples", "3", "--no-tests", "--json")
    result = json.loads(patchbay(*FIX, *flags, OPENAI_API_KEY="sk-test").stdout)
    assert [each["status"] for each in result["candidates"]] == ["untested"] * 3
    assert result["usage"]["cost"] is None
    assert set(endpoint.authorizations) == {"Bearer sk-test"}


def test_stop_at_leaves_the_run_waiting(patchbay, home):
    done = patchbay(*FIX, "--stop-at", "skeletons", "--json")
    assert done.returncode == 0
    assert open_run(home, json.loads(done.stdout)["run"]).state(Stage.ELEMENTS) == "proposed"


def test_locate_lists_files_and_elements_best_first(patchbay):
    result = json.loads(patchbay("locate", "repo", "--issue", "issue.md", "--json").stdout)
    assert (result["files"][0]["path"], set(result["files"][0])) == ("calc/ops.py", {"path", "score", "why"})
    assert result["elements"][0].items() >= {"path": "calc/ops.py", "name": "half", "start": 5, "end": 6}.items()


def test_a_failing_test_leads_locate_to_code_that_the_issue_does_not_hint_at(patchbay, tmp_path):
    hidden = {
        "repo/calc/a.py": "def f(x):\n    return x\n",
        "repo/calc/b.py": "def f(x):\n    return x\n\n\ndef g(x):\n    return -x\n",
        "repro.py": "from calc import a, b\ndef test_it():\n    assert b.g(1) == 1\n",
        "issue.md": "Something is wrong",
    }
    write_files(tmp_path, hidden)
    locate = ("locate", "repo", "--issue", "issue.md", "--json")
    assert json.loads(patchbay(*locate).stdout)["files"][0]["path"] != "calc/b.py"
    result = json.loads(patchbay(*locate, "--repro", "repro.py", "--sandbox", "local").stdout)
    assert (result["files"][0]["path"], result["elements"][0]["name"]) == ("calc/b.py", "g")
    assert "failing test runs" in result["files"][0]["why"]


def test_graph_gives_the_edges_a_plan_and_what_a_patch_changes(patchbay, tmp_path):
    result = json.loads(patchbay("graph", "repo", "--changed", "repo/calc/ops.py", "--json").stdout)
    assert result == {
        "edges": [["tests/test_ops.py", "calc/ops.py"]],
        "test_plan": ["calc/ops.py", "tests/test_ops.py"],
    }
    write_files(tmp_path, {"new.diff": edit("calc/more.py", "", "from . import ops")})
    assert patchbay("graph", "repo", "--patch", "new.diff").stdout == b"+ calc/more.py -> calc/ops.py\ncalc/more.py\n"
    assert b"no file or folder calc/none.py" in patchbay("graph", "repo", "--changed", "calc/none.py").stderr


def test_inbox_lists_each_issue_with_its_likely_files(patchbay, tmp_path):
    write_files(tmp_path, {"issues.csv": "Number;Title\n4;half is wrong\n"})
    [issue] = json.loads(patchbay("inbox", "repo", "issues.csv", "--json").stdout)["issues"]
    assert (issue["number"], issue["files"][0], issue["duplicates"]) == ("4", "calc/ops.py", [])


def test_demo_needs_no_key_and_says_that_it_is_a_replay(patchbay):
    done = patchbay("demo")
    assert (done.returncode, b"by_remainder" in done.stdout, b"replayed" in done.stderr) == (0, True, True)


def test_doctor_finds_an_endpoint_that_refuses(patchbay, endpoint):
    assert patchbay("doctor", "--base-url", endpoint.url).returncode == 0
    endpoint.respond = lambda request: (401, {})
    done = patchbay("doctor", "--base-url", endpoint.url)
    assert (done.returncode, b"needs an API key" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fix", "nowhere", "--issue", "issue.md"), "no folder"),
        (("locate", "repo", "--issue", "missing.md"), "Cannot read"),
        (("locate", "repo"), "--issue"),
        (FIX, "no model"),
        ((*FIX, "--rev", "v9"), "no revision"),
        ((*FIX, "--stop-at", "lunch"), "no stage"),
        ((*FIX, "--sandbox", "jail"), "sandbox"),
        ((*FIX, "--timeout", "0"), "timeout"),
        ((*FIX, "--base-url", "localhost"), "http://"),
        ((*FIX, "--answers", "issue.md"), "Line 1"),
        ((*FIX, "--candidate", "issue.md", "--sandbox", "local", "--python", "issue.md"), "no Python"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(patchbay, arguments, cause):
    done = patchbay(*arguments)
    [line] = done.stderr.decode().splitlines()
    assert (done.returncode, cause in line) == (2, True)


def test_agent_prints_how_it_ended_and_its_diff(patchbay, tmp_path, endpoint):
    said = [writing("tests/a.txt", "a"), writing("calc/b.txt", "b"), "/stop"]
    endpoint.respond = in_turn(*map(completion, said + said[:1]), refusal(401, "No."))
    command = "agent", "repo", "--goal", "Write", "--base-url", endpoint.url, "--sandbox", "local", "--json"
    done = [patchbay(*command, *more) for more in (["--rules", "test-writer"], ["--max-steps", "1"], [])]
    results = [json.loads(each.stdout) for each in done]
    assert [(each.returncode, result["ended"]) for each, result in zip(done, results, strict=True)] == [
        (0, "stop"),
        (1, "max_steps"),
        (2, "error"),
    ]
    assert results[0]["patch"] == results[1]["patch"] and "+++ b/tests/a.txt" in results[0]["patch"]
    write_files(tmp_path, {"rules.yaml": "limits:\n  stepz: 1"})
    assert b"rules.yaml, line 2" in patchbay(*command, "--rules", "rules.yaml").stderr


def test_sprint_leaves_its_folder_empty_until_asked_to_apply(patchbay, tmp_path, endpoint):
    said = [*sprints.BACKLOG, *sprints.sprint(1, "double", "2 * n", 4), *sprints.DELIVERY]
    endpoint.respond = in_turn(*map(completion, said * 2))
    (tmp_path / "new").mkdir()
    command = "sprint", "new", "--requirements", "issue.md", "--base-url", endpoint.url, "--max-sprints", "1"
    result = json.loads((done := patchbay(*command, "--sandbox", "local", "--json")).stdout)
    assert (done.returncode, result["ended"], [*(tmp_path / "new").iterdir()]) == (1, "max_steps", [])
    assert "+++ b/double.py" in result["patch"]
    patchbay(*command, "--sandbox", "local", "--apply")
    assert git(tmp_path / "new", "ls-files").split() == ["README.md", "double.py", "tests/test_double.py"]
