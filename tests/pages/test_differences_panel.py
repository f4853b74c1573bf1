"""These tests cover the table of differences, its question and the example's form, on the pages that show them."""

import pytest

from core.check.comment import check_comment
from core.check.start import check_setup, given_diff, start_check
from core.examples import example
from core.repo import find_repository
from core.runs import Stage, run_unattended
from core.sharing.pull_request import pull_request_text
from core.validate.behaviour import observer
from tests.support.app import Tab
from tests.support.checks import LOCAL
from tests.support.repos import CALC, commit, git, write_files
from tests.support.runs import work_off

pytestmark = pytest.mark.usefixtures("no_workers")
ISSUE = "Halves are cut short\n\n```python\n>>> from calc.ops import half\n>>> half(3)\n1\n```\n"


@pytest.fixture(autouse=True)
def _time_for_everything(monkeypatch):
    monkeypatch.setattr(observer, "MIN_SECONDS", 600)


def test_one_answer_at_decision_replaces_the_lessons_wrong_patch(home):
    setup, settings = example("updates")
    run = run_unattended(home, setup, settings, approve=Stage.DECISION.earlier)
    assert b"int(version.replace" in run.patch
    tab = Tab("decision", run=run.id)
    assert 'Which result is right? update_for("1.10", ["2.0"])' in tab.text
    tab.click("'2.0' before")
    run = run.reloaded()
    assert b"int(part) for part" in run.patch
    assert "Answered: '2.0'" in tab.text
    assert "## Results that change" in pull_request_text(run)
    tab.fill("With its test", True)
    assert "test_answered_results.py" in tab.text

    tab.click("Withdraw the answer")
    assert b"int(version.replace" in run.reloaded().patch


@pytest.mark.slow
def test_a_check_shows_what_else_changes_and_a_person_can_state_the_result(home, tmp_path):
    repo = tmp_path / "calc"
    commit(repo, CALC)
    write_files(repo, {"calc/ops.py": CALC["calc/ops.py"].replace("//", "/")})
    diff = git(repo, "diff") + "\n"
    git(repo, "checkout", ".")
    setup = check_setup(find_repository(str(repo)), [given_diff(diff.encode())], issue=ISSUE)
    run = work_off(start_check(home, setup, LOCAL))
    tab = Tab("decision", run=run.id)
    assert "Breaks nothing; no test shows a fix" in tab.text
    assert "What else changes half(n=4) in test_half" in tab.text
    assert "For `half(n=4)`, from `2` to `2.0`" in check_comment(run)

    tab.fill("The script", "from calc.ops import half\nhalf(5\n")
    tab.click("Run it")
    assert "line 2" in tab.errors[0].lower()
    assert tab.value("The script").endswith("half(5\n")
    tab.fill("The script", "from calc.ops import half\nhalf(5)\n# expected: 2.5\n")
    tab.click("Run it")
    work_off(run)
    tab.redraw()
    assert "✓ Fixes it" in tab.text
    assert "The example, as edited" in tab.text
