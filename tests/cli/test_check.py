"""`patchbay check`, and the example that shows it."""

import json

import pytest

from core.environments.planning import propose_plan
from core.examples import example
from core.runs import Stage, actions, open_run
from core.runs.context import _is_untouched_example
from core.runs.stages.patches import add_candidate
from core.sharing.pull_request import pull_request_text
from sandbox import SandboxError, choose_sandbox
from tests.promises.in_process import patchbay
from tests.support.checks import FIX, NEW_TEST, commit_on_branch
from tests.support.repos import CALC, commit, edit, fingerprint, write_files
from tests.support.runs import work_off


@pytest.fixture(autouse=True)
def repo(tmp_path, monkeypatch):
    commit(tmp_path / "repo", CALC)
    write_files(tmp_path, {"prose.diff": "It is fixed."})
    monkeypatch.chdir(tmp_path)
    return tmp_path / "repo"


def test_invalid_patches_are_findings_in_the_order_of_their_flags_and_resume_ends_alike(home, repo):
    commit_on_branch(repo, "broken", {"calc/ops.py": "def half(:\n"})
    flags = ["--branch", "broken", "--patch=prose.diff", "--commit", "broken", "--patch", "prose.diff"]
    done = patchbay("check", "repo", *flags, "--sandbox", "local", "--json")
    result = json.loads(done.stdout)
    assert (done.status, result["differences"]) == (1, [])
    assert [candidate["finding"] for candidate in result["candidates"]] == ["invalid"] * 4
    kinds = [candidate.source.kind for candidate in open_run(home, result["run"]).candidates]
    assert kinds == ["branch", "file", "commit", "file"]
    resumed = patchbay("resume", result["run"])
    assert (resumed.status, resumed.stdout) == (1, done.stdout)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "patches to check"),
        (["--patch", "missing.diff"], "Cannot read the patch"),
        (["--commit", "nowhere"], "has no commit nowhere"),
        (["--pr", "7"], "no remote on GitHub or GitLab"),
    ],
)
def test_bad_input_ends_a_check_with_status_2_and_the_cause(flags, cause):
    done = patchbay("check", "repo", *flags, "--sandbox", "local", "--json")
    assert done.status == 2
    assert cause in json.loads(done.stdout)["error"]


@pytest.mark.slow
def test_an_interrupted_check_resumes_to_its_comment_and_only_a_shown_fix_has_status_0(home, repo, monkeypatch):
    commit_on_branch(repo, "proven", FIX | NEW_TEST)
    commit_on_branch(repo, "unproven", FIX)
    before = fingerprint(repo)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("core.runs.stages.votes.propose_votes", interrupt)
        stopped = patchbay("check", "repo", "--branch", "proven", "--sandbox", "local", "--markdown")
    run_id = stopped.stderr.split()[-1]
    resumed = patchbay("resume", run_id)
    assert (stopped.status, resumed.status) == (130, 0)
    assert resumed.stdout.startswith("### Fixes it\n\nPatch 1, from branch `proven`: ")
    assert "- `tests/test_odd.py::test_odd`" in resumed.stdout
    assert "The patch came from branch proven" in pull_request_text(open_run(home, run_id))

    unproven = patchbay("check", "repo", "--branch", "unproven", "--sandbox", "local")
    assert unproven.status == 1
    assert "Breaks nothing; no test shows a fix" in unproven.stdout
    assert fingerprint(repo) == before


@pytest.mark.slow
def test_the_example_tells_its_three_pull_requests_apart_even_where_there_is_no_sandbox(monkeypatch):
    def only_local(name):
        if name != "local":
            raise SandboxError("No sandbox works here.")
        return choose_sandbox(name)

    monkeypatch.setattr("core.environments.sandboxes.choose_sandbox", only_local)
    done = patchbay("demo", "slugs", "--json")
    findings = [candidate["finding"] for candidate in json.loads(done.stdout)["candidates"]]
    assert (done.status, findings) == (0, ["does_not_fix", "fixes_with_changed_tests", "fixes"])


def test_the_example_needs_consent_once_a_patch_is_added_to_it(home):
    setup, settings = example("slugs")
    run = work_off(actions.start_run(home, setup, settings.but(auto=Stage.ENVIRONMENT.earlier)))
    plan = propose_plan(run.snapshot)
    assert _is_untouched_example(run, plan)
    run = add_candidate(run, edit("blog/slugs.py", "import re", "import os, re").encode())
    assert not _is_untouched_example(work_off(actions.approve(run, Stage.PATCHES)), plan)
