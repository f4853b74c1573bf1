"""The Trajectories page in a real browser."""

import json
import re

from playwright.sync_api import expect

from tests.support.browser import button, settle
from tests.support.repos import write_files
from tests.support.trajectories import SOUND, TEST, as_mini


def test_runs_are_imported_corrected_compared_and_exported(page, server, tmp_path):
    files = {
        "a.json": as_mini([*SOUND, TEST, TEST, "echo '<b>bold</b>'"], "alpha"),
        "b.json": as_mini(SOUND, "beta"),
        "c.json": as_mini(["ls", *SOUND], "gamma"),
        "cut.json": "[{",
        "outcomes.csv": "file,resolved\nb.json,true\nc.json,true",
    }
    page.goto(f"{server.url}/trajectories")
    page.get_by_label("Or a file or folder on this machine").fill(str(write_files(tmp_path / "runs", files)))
    button(page, "Import the runs").click()
    expect(page.get_by_text("runs/cut.json is cut off")).to_be_visible()
    expect(button(page, "6 V python -m pytest")).to_contain_text("blind retry")
    expect(button(page, "7 O echo '<b>bold</b>'")).to_be_visible()

    score = page.locator(".total b")
    before = score.inner_text()
    button(page, "3 I sed -i").click()
    expect(page.get_by_text("Step 3. It changes the project.")).to_be_visible()
    page.get_by_role("radio", name="Exploration").click()
    expect(button(page, "3 E sed -i")).to_contain_text("corrected")
    expect(score).not_to_have_text(before)
    button(page, "Undo").click()
    expect(score).to_have_text(before)

    settle(page)
    button(page, re.compile("Outcome")).click()
    page.get_by_role("radio", name="Passed").click()
    button(page, "Save").click()
    expect(page.locator(".total")).to_contain_text("Ideal")
    settle(page)
    page.get_by_role("radio", name="Reference").click()
    expect(page.locator(".state.reached.best")).to_have_count(4)
    page.get_by_role("radio", name="Side by side").click()
    expect(page.locator(".strip")).to_have_count(2)

    page.get_by_role("radio", name="Models").click()
    expect(page.get_by_role("row", name="100.0%")).to_have_count(3)
    with page.expect_download() as download:
        button(page, "3 runs as training data").click()
    assert [json.loads(line)["messages"][0]["role"] for line in download.value.path().read_text().splitlines()] == [
        "user"
    ] * 3
