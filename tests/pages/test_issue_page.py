"""The Issue page says whether the bug reproduces."""

import pytest

from core.environments.plan import Plan
from core.runs import Stage, actions
from tests.support.app import Tab
from tests.support.plans import BROKEN
from tests.support.runs import by_hand, calc_setup, run_until, work_off, work_off_jobs

pytestmark = pytest.mark.usefixtures("no_workers")
UNCLEAR = "It rounds\n\n```python\nfrom calc.ops import half\nhalf(3)\n```\n"
MENDED = "It rounds\n\n```\n>>> from calc.ops import half\n>>> half(4)\n'<b>1</b>'\n```\n"


def open_issue(home, issue, plan=None):
    setup = calc_setup(home, plan=plan or Plan(kind="python")).but(issue=issue)
    run = by_hand(run_until(home, Stage.ISSUE, setup=setup))
    return run, Tab("issue", run=run.id)


def click_and_wait(tab, home, label):
    tab.click(label)
    work_off_jobs(home)
    tab.redraw()


def test_an_unclear_result_is_confirmed_with_one_click(home):
    run, tab = open_issue(home, UNCLEAR)
    assert "Not run yet" in tab.text and "python -m pytest" in tab.text
    click_and_wait(tab, home, "Run the example")
    assert "Unclear" in tab.text
    click_and_wait(tab, home, "This is the bug")
    assert "Reproduces" in tab.text and "Confirmed by a person" in tab.text
    tab.click("Undo the confirmation")
    assert "Unclear" in tab.text

    tab.click("Edit the example")
    tab.fill("The script", "half(")
    tab.click("Save and run it")
    assert "not valid Python" in tab.errors[0] and tab.value("The script") == "half("
    tab.fill("The script", "import calc\n")
    tab.click("Approve")
    assert (tab.page, run.reloaded().case.chosen_example.example.script) == ("tree", "import calc\n")


def test_a_failed_build_is_mended_here_and_the_next_pages_warn_of_a_bug_that_does_not_show(home):
    run, tab = open_issue(home, MENDED, BROKEN)
    assert "The build uses the network" in tab.text
    click_and_wait(tab, home, "Build, and run the example")
    assert len(tab.errors) == 1 and "The build's log, which ends: libfoo is missing" in tab.text
    tab.click("Change the plan")
    tab.fill("Where the tests run", "python")
    tab.click("Approve")
    assert "not saved" in tab.errors[0]
    click_and_wait(tab, home, "Use this plan")
    assert "Not reproduced" in tab.text and "<b>1</b>" in tab.text.partition("What the reporter saw")[2]

    work_off(actions.approve(run, Stage.ISSUE))
    text = Tab("tree", run=run.id).text
    assert "Issue :small[· not reproduced]" in text and "before you pay for patches" in text
