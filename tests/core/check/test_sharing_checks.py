from core.check.start import given_commit
from core.runs import Stage, actions, open_run
from core.sharing import export_bundle, import_bundle
from core.sharing.replays import replay_run
from tests.support.checks import FIX, changed_paths, check_until, commit_on_branch
from tests.support.repos import commit, git
from tests.support.runs import work_off


def test_an_imported_check_replays_without_its_repository_and_trusts_no_more_than_before(home, calc):
    commit_on_branch(calc, "theirs", {"setup.py": "print('theirs')\n"})
    git(calc, "checkout", "-q", "theirs")
    commit(calc, FIX, "Mend half")
    run = check_until(home, calc, [given_commit("HEAD")], Stage.ENVIRONMENT, approved_packaging=1)

    imported = open_run(home, import_bundle(home, export_bundle(home, run.id)))
    replay = work_off(actions.approve(work_off(replay_run(imported)), Stage.ISSUE))

    assert (replay.title, replay.case.issue.text) == ("Check: Mend half", "")
    assert changed_paths(replay) == [["calc/ops.py"]]
    assert replay.candidates[0].source == run.candidates[0].source
    assert "setup.py" not in replay.case.trusted_snapshot(home).files
    assert replay.setup.check.approved_packaging is None
