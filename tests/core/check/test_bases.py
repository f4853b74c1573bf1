"""What each kind of patch is checked against, and how rivals come to share one snapshot."""

import pytest

from core import InputError
from core.check.start import check_setup, given_branch, given_commit, given_diff, start_check
from core.jobs.running import why_unfinished
from core.repo import find_repository
from core.runs import Stage
from tests.support.checks import FIX, LOCAL, NEW_TEST, changed_paths, check_until, commit_on_branch
from tests.support.repos import RIGHT, commit, fingerprint, git, write_files
from tests.support.runs import work_off


def test_a_check_starts_without_reading_the_patch_and_its_job_names_what_is_missing(home, calc):
    run = start_check(home, check_setup(find_repository(str(calc)), [given_branch("gone")]), LOCAL)
    assert (run.setup.is_check, run.title, run.state(Stage.ISSUE)) == (True, "Check branch gone", "running")
    assert "calc has no branch gone" in why_unfinished(work_off(run).job)


def test_a_commit_goes_against_its_parent_and_its_message_is_no_issue(home, calc):
    parent = git(calc, "rev-parse", "HEAD")
    head = commit(calc, FIX, "Mend test_odd")
    commit(calc, {"later.txt": "later"})
    run = check_until(home, calc, [given_commit("HEAD^")])
    assert (run.case.origin.commit, changed_paths(run)) == (parent, [["calc/ops.py"]])
    assert (run.title, run.case.issue.text) == ("Check: Mend test_odd", "")
    assert run.candidates[0].source.label == f"commit {head[:10]}"


def test_a_branch_goes_against_its_merge_base_even_while_it_is_checked_out(home, calc):
    base = git(calc, "rev-parse", "HEAD")
    commit_on_branch(calc, "fix", FIX)
    commit(calc, {"later.txt": "later"})
    git(calc, "checkout", "-q", "fix")
    commit(calc, NEW_TEST)
    before = fingerprint(calc)
    run = check_until(home, calc, [given_branch("fix")])
    assert (run.case.origin.commit, changed_paths(run)) == (base, [["calc/ops.py", "tests/test_odd.py"]])
    assert fingerprint(calc) == before


def test_rivals_with_different_bases_are_tested_on_the_newest_and_a_note_says_so(home, calc):
    commit_on_branch(calc, "old", FIX)
    newest = commit(calc, {"later.txt": "later"})
    commit_on_branch(calc, "new", NEW_TEST)
    run = check_until(home, calc, [given_branch("old"), given_branch("new")])
    assert (run.case.origin.commit, changed_paths(run)) == (newest, [["calc/ops.py"], ["tests/test_odd.py"]])
    (note,) = run.case.notes
    assert "branch old" in note
    assert f"tested on {newest[:10]}" in note


def test_a_diff_takes_its_rivals_to_the_folder_as_it_stands(home, calc):
    commit_on_branch(calc, "tests", NEW_TEST)
    write_files(calc, {"draft.txt": "uncommitted"})
    run = check_until(home, calc, [given_branch("tests"), given_diff(RIGHT.encode(), "right.diff")])
    assert "draft.txt" in run.snapshot.files
    assert changed_paths(run) == [["tests/test_odd.py"], ["calc/ops.py"]]


@pytest.mark.parametrize(
    ("on_main", "cause"), [(FIX, "is already part of"), ({"calc/ops.py": "half = None\n"}, "conflicts with")]
)
def test_a_rival_that_does_not_fit_the_common_base_is_refused_with_the_cause(home, calc, on_main, cause):
    commit_on_branch(calc, "fix", FIX, "On the branch")
    commit(calc, on_main)
    run = check_until(home, calc, [given_branch("fix"), given_diff(b"any")])
    assert cause in why_unfinished(run.job)


@pytest.mark.parametrize(
    ("given", "cause"), [(given_commit("HEAD"), "has no parent"), (given_branch("main"), "no commits of its own")]
)
def test_a_patch_without_a_base_is_refused(home, calc, given, cause):
    assert cause in why_unfinished(check_until(home, calc, [given]).job)


def test_a_check_needs_a_patch(calc):
    with pytest.raises(InputError, match="patches to check"):
        check_setup(find_repository(str(calc)), [])
