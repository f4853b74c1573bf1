"""The Issue page finds the commit that brought the bug."""

import pytest
from playwright.sync_api import expect

from core.runs import Stage
from core.triage.bisecting import of_runs
from tests.support.app import Tab
from tests.support.browser import approve, button, click
from tests.support.histories import History, reading_instead_of_running, run_with_a_result
from tests.support.runs import by_hand, work_off_jobs


def test_a_bisection_is_stopped_resumed_and_taken_into_the_ranking(home, tmp_path, monkeypatch, no_workers):
    reading_instead_of_running(monkeypatch)
    history = History("gb").write(tmp_path / "repo")
    run = by_hand(run_with_a_result(home, history, Stage.FILES))
    tab = Tab("issue", run=run.id)
    tab.fill("A revision without the bug (optional)", "<b>nope</b>")
    tab.click("Find the commit that brought it")
    assert "has no revision <b>nope</b>" in tab.errors[0]
    tab.fill("A revision without the bug (optional)", "")
    for label in ("Find the commit that brought it", "Stop bisecting", "Resume bisecting"):
        tab.click(label)
    work_off_jobs(home)
    tab.redraw()
    assert f"Introduced by {history.ids[1][:10]}" in tab.text and "calc/ops.py" in tab.text
    tab.click("Rank the files again")
    work_off_jobs(home)
    assert run.reloaded().bug_commit.commit.id == history.ids[1]


@pytest.mark.slow
def test_the_steps_appear_and_then_the_commit_which_the_ranking_names(page, server, home, tmp_path):
    history = History("ggxgbb").write(tmp_path / "repo")
    run = by_hand(run_with_a_result(home, history, Stage.ISSUE))
    page.goto(f"{server.url}/issue?run={run.id}")
    page.get_by_role("tab", name="Which commit").click()
    click(page, "Find the commit that brought it")
    expect(page.get_by_text("The newer end", exact=True)).to_be_visible()
    expect(page.get_by_text(f"Introduced by {history.ids[4][:10]}")).to_be_visible()
    expect(page.locator("tr.added")).to_contain_text(["return n // 2", "4"])
    expect(button(page, "Drop it")).to_be_in_viewport()
    assert of_runs.bisection_of(run).job.state == "done"
    approve(page, "tree")
    expect(page.get_by_text("The commit that brought the bug").first).to_be_visible()
