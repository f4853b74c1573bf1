"""These tests bisect real git histories. A stand-in reads each commit's result from its code."""

from datetime import date

import pytest

from core.errors import Cancelled
from core.repo.git import Git
from core.repo.lineage import main_line
from core.repo.releases import first_release_with
from core.triage.bisecting.starting_points import starting_points
from tests.support.histories import BAD, History, ProjectThatReads, bisect_by_reading
from tests.support.repos import fingerprint, git, write_files


def test_the_commit_that_brought_the_bug_is_found_past_a_broken_one_and_without_its_secrets(home, tmp_path):
    history = History("gg")
    history.add("b", files={".env": "KEY=hidden\n"})
    history.add("x")
    history.add("b")
    history.write(tmp_path / "repo")
    git(history.folder, "tag", "v1.0", history.ids[1])
    before = fingerprint(history.folder)
    found = bisect_by_reading(home, history.folder)
    assert (found.kind, found.commit.id, found.release) == ("introduced", history.ids[2], "")
    assert found.summary == f"Introduced by {history.ids[2][:10]} (“Change 2”, 2021-01-03). No release has it yet."
    assert b"+    return n // 2" in found.diff and b"hidden" not in found.diff
    assert fingerprint(history.folder) == before


def test_skipped_commits_that_hide_the_answer_are_named_as_a_range(home, tmp_path):
    history = History("bxxg").write(tmp_path / "repo")
    found = bisect_by_reading(home, history.folder)
    assert (found.kind, found.commit, found.range) == ("fixed", None, (history.ids[0], history.ids[3]))
    assert [commit.id for commit in found.suspects] == history.ids[1:]


@pytest.mark.parametrize(
    ("branch", "expected", "suspects"), [("gbb", 3, 0), ("ggg", 5, 0), ("xbb", 5, 2)], ids=["in it", "merge", "hidden"]
)
def test_a_merge_is_followed_into_its_branch(home, tmp_path, branch, expected, suspects):
    history = History("gg")
    for index, state in enumerate(branch):
        tip = history.add(state, parents=[0] if index == 0 else None)
    merge = history.add("b", parents=[1, tip])
    history.write(tmp_path / "repo")
    found = bisect_by_reading(home, history.folder)
    assert (found.commit.id, len(found.suspects)) == (history.ids[expected], suspects)
    assert (found.merge and found.merge.id) == (None if expected == merge else history.ids[merge])


def test_the_older_end_may_lie_on_a_merged_branch(home, tmp_path):
    history = History("gg")
    start = history.add("b", parents=[0])
    fix = history.add("g")
    history.add("g", parents=[1, fix])
    history.write(tmp_path / "repo")
    found = bisect_by_reading(home, history.folder, start=history.ids[start])
    assert (found.kind, found.commit.id) == ("fixed", history.ids[fix])


@pytest.mark.parametrize(
    ("clone", "words"), [("--depth=2", "git fetch --unshallow"), ("--filter=blob:none", "partial clone lacks")]
)
def test_a_clone_that_lacks_the_history_says_so_and_fetches_nothing(home, tmp_path, clone, words):
    history = History("gbb").write(tmp_path / "repo")
    git(history.folder, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", clone, history.folder.as_uri(), "clone")
    before = fingerprint(tmp_path / "clone")
    found = bisect_by_reading(home, tmp_path / "clone")
    assert found.commit is None and words in found.summary
    assert fingerprint(tmp_path / "clone") == before


def test_a_bug_in_uncommitted_changes_is_blamed_on_no_commit(home, tmp_path):
    history = History("bg").write(tmp_path / "repo")
    found = bisect_by_reading(home, write_files(history.folder, {"calc/ops.py": BAD}))
    assert found.commit is None and "uncommitted changes bring the bug" in found.summary


def test_a_result_that_does_not_repeat_names_no_commit(home, tmp_path):
    history = History("gb").write(tmp_path / "repo")
    found = bisect_by_reading(home, history.folder, ProjectThatReads(lambda attempt: attempt == 2))
    assert found.commit is None and "changes from run to run" in found.summary


def test_a_stopped_bisection_goes_on_from_its_steps(home, tmp_path):
    history = History("gbb").write(tmp_path / "repo")
    seen = []

    def stop_after_two(so_far):
        seen.append(so_far)
        if len(so_far.steps) == 2:
            raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        bisect_by_reading(home, history.folder, on_change=stop_after_two)
    found = bisect_by_reading(home, history.folder, earlier=seen[-1], on_change=stop_after_two)
    assert found.commit.id == history.ids[1]
    assert [len(so_far.steps) for so_far in seen] == [1, 2, 3]


def test_what_the_issue_names_is_placed_on_the_line_and_releases_are_ordered(tmp_path):
    history = History("ggg")
    on_release_branch = history.add("g")
    history.add("g", parents=[2])
    history.add("g")
    history.write(tmp_path / "repo")
    ids = history.ids
    for tag, number in {"1.5": 0, "3.8": 0, "calc-2.0.1": on_release_branch, "v2.1rc1": 4, "v2.1": 5, "old": 1}.items():
        git(history.folder, "tag", *(["-m", "Release"] if "v" in tag else []), tag, ids[number])
    repository = Git(history.folder)
    line = main_line(repository, ids[5])

    def places(issue, reported_on=None):
        return [line.ids[point.position] for point in starting_points(repository, line, issue, "calc", reported_on)]

    assert places("calc==2.0.1 on Python 3.8. I expect 1.5.") == [ids[2]]
    assert places("It worked in 1.5, and fails with v2.1rc1.") == [ids[4], ids[0]]
    assert places(f"Version: 2.2.dev3+g{ids[1][:7]}, and not deadbeef1") == [ids[1]]
    assert places("Broken since 3 January 2021. parse('2021-01-02') fails.") == [ids[1]]
    assert places("Seen on 2019-05-01, or on 2021-13-45", date(2021, 1, 2)) == [ids[0]]
    assert [first_release_with(repository, ids[number]) for number in (1, 4)] == ["calc-2.0.1", "v2.1"]
    git(history.folder, "tag", "-d", "v2.1")
    assert [first_release_with(repository, ids[number]) for number in (4, 5)] == ["v2.1rc1", ""]


def test_a_result_that_only_differs_from_a_long_report_names_its_commit_with_a_warning(home, tmp_path):
    class ProjectWithLongOutput(ProjectThatReads):
        def reproduce(self, example, snapshot, attempt):
            outcome = super().reproduce(example, snapshot, attempt)
            return outcome.but(result="unclear") if outcome.lacks_the_report else outcome

    history = History("bg").write(tmp_path / "repo")
    found = bisect_by_reading(home, history.folder, ProjectWithLongOutput())
    assert (found.kind, found.commit.id) == ("fixed", history.ids[1])
    assert "Compare the two outputs." in found.notes[0]
