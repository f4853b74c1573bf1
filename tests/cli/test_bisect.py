"""`patchbay bisect` runs the example or the test at each commit."""

import pytest

from tests.promises.in_process import patchbay
from tests.support.components import working_sandbox
from tests.support.histories import SESSION, History
from tests.support.repos import CALC, fingerprint, git, write_files

TESTS = {
    "test_half.py": "from calc import ops\n\n\ndef test_half():\n    assert ops.half(3) == 1.5\n",
    "script.py": "from calc import ops\n\nassert ops.half(3) == 1.5\n",
    "check.sh": "python3 -c 'from calc import ops; exit(ops.half(3) != 1.5)'\n",
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"issue.md": SESSION, "prose.md": "It is slow.", **TESTS}))
    monkeypatch.setattr("core.triage.bisecting.tester.MAX_RERUNS", 1)


def bisect(*arguments):
    return patchbay("bisect", "repo", "--sandbox", "local", *arguments)


def results(done, history):
    return {history.ids.index(step["commit"]): step["result"] for step in done.json["steps"]}


def test_the_fix_and_its_release_are_found_and_printed_again_on_resume(tmp_path):
    history = History("bg").write(tmp_path / "repo")
    git(history.folder, "tag", "v1.1")
    done = bisect("--issue", "issue.md", "--json")
    assert done.status == 0
    assert (done.json["commit"], done.json["kind"], done.json["release"]) == (history.ids[1], "fixed", "v1.1")
    assert results(done, history) == {0: "reproduces", 1: "not_reproduced"}
    assert patchbay("resume", done.json["run"]).json == done.json
    assert patchbay("runs", "--json").json["runs"][0]["title"] == "Bisecting repo: half rounds down"


def test_bad_input_is_refused_and_an_issue_without_code_has_no_result(tmp_path):
    write_files(tmp_path / "repo", CALC)
    assert "no git history" in bisect("--issue", "issue.md").stderr
    History("bg").write(tmp_path / "repo")
    refusals = {
        "give --issue or --repro": [],
        "has no revision nope": ["--issue", "issue.md", "--from", "nope"],
        "at the same commit": ["--issue", "issue.md", "--from", "HEAD"],
    }
    for words, arguments in refusals.items():
        done = bisect(*arguments)
        assert done.status == 2 and words in done.stderr
    done = bisect("--issue", "prose.md", "--json")
    assert (done.status, done.json["commit"], done.json["steps"]) == (1, None, [])


@pytest.mark.slow
@pytest.mark.parametrize("given", [("--issue", "issue.md"), *(("--repro", name) for name in TESTS)], ids=str)
def test_a_broken_commit_and_one_from_before_the_feature_are_neither_good_nor_bad(tmp_path, given):
    working_sandbox("bubblewrap")
    history = History("nbxg").write(tmp_path / "repo")
    before = fingerprint(history.folder)
    done = bisect(*given, "--sandbox", "bubblewrap", "--json")
    assert (done.status, done.json["commit"], done.json["suspects"]) == (1, None, history.ids[2:])
    assert results(done, history) == {0: "skipped", 1: "reproduces", 2: "skipped", 3: "not_reproduced"}
    assert fingerprint(history.folder) == before


@pytest.mark.slow
def test_the_ends_may_be_given_in_either_order_and_a_script_can_ask_for_a_skip(tmp_path):
    history = History("ggbbg").write(tmp_path / "repo")
    write_files(tmp_path, {"skip.sh": "grep -q 0 log.txt && exit 125\n" + TESTS["check.sh"]})
    done = bisect("--repro", "skip.sh", "--from", "HEAD~1", "--to", history.ids[0])
    assert done.status == 0 and f"Introduced by {history.ids[2][:10]}" in done.stdout
    assert f"{history.ids[0][:10]}  2021-01-01  Skipped" in done.stdout


@pytest.mark.slow
def test_fix_gives_the_model_the_diff_of_the_commit_that_brought_the_bug(tmp_path, endpoint):
    History("gb").write(tmp_path / "repo")
    flags = ["--base-url", endpoint.url, "--model", "any", "--samples", "1", "--stop-at", "patches"]
    done = patchbay("fix", "repo", "--issue", "issue.md", "--bisect", "--sandbox", "local", *flags)
    assert done.status == 0 and "Introduced by" in done.stderr
    assert "-    return n / 2" in str(endpoint.requests[-1])


def installing(line):
    return {"patchbay.toml": f'install = ["{line}"]\ntest = "python -m unittest"\n'}


@pytest.mark.slow
def test_commits_share_a_build_until_one_cannot_run_in_it(home, tmp_path):
    history = History()
    history.add("g", files=installing("touch old.py") | {"calc/__init__.py": "import old\n"})
    history.add("g", files=installing("false") | {"calc/__init__.py": "import never_installed\n"})
    history.add("g", files=installing("touch other.py"))
    history.add("b", files=installing("true"))
    history.write(tmp_path / "repo")
    done = bisect("--repro", "script.py", "--from", history.ids[0], "--json")
    assert done.json["commit"] == history.ids[3]
    assert results(done, history) == {0: "not_reproduced", 1: "skipped", 2: "not_reproduced", 3: "reproduces"}
    assert len(list(home.folder("environments").glob("*.done"))) == 2


@pytest.mark.slow
def test_a_bug_that_came_with_a_dependency_is_found_in_the_commits_own_environments(tmp_path):
    history = History()
    for result in ("1.5", "1.5", "1"):
        code = {"calc/ops.py": "from dependency import RESULT\n\n\ndef half(n):\n    return RESULT\n"}
        history.add("g", files=installing(f"echo RESULT = {result} > dependency.py") | code)
    history.write(tmp_path / "repo")
    done = bisect("--repro", "script.py", "--json")
    assert done.json["commit"] == history.ids[2]
    assert "may lie in a dependency" in done.json["notes"][0]
