import shutil
from pathlib import Path

import pytest

from core.issues.lists import ListedIssue
from core.repo import find_repository
from core.runs import Settings, Stage, open_run
from core.runs.listing import other_waiting_runs
from core.triage import inbox, ranking
from tests.support.repos import SHOP, write_files
from tests.support.runs import work_off_jobs

ISSUES = [
    ListedIssue(number="1", text="round_up rounds nothing"),
    ListedIssue(number="2", text="The cart total is off"),
    ListedIssue(number="3", text="No rounding in round_up"),
]


@pytest.fixture
def shop(tmp_path):
    return find_repository(str(write_files(tmp_path / "shop", SHOP)))


def test_imported_issues_get_their_likely_files_and_duplicates(home, shop):
    ids = inbox.import_issues(home, shop, ISSUES)
    work_off_jobs(home)
    assert [(entry.files[0][0], entry.duplicates) for entry in inbox.entries(home)] == [
        ("shop/tax.py", [ids[2]]),
        ("shop/cart.py", []),
        ("shop/tax.py", [ids[0]]),
    ]


def test_a_second_import_updates_the_text_and_keeps_what_was_decided(home, shop):
    ids = inbox.import_issues(home, shop, ISSUES)
    inbox.mark(home, ids[:1], "dismissed")
    assert inbox.import_issues(home, shop, [ISSUES[0].but(text="Edited")]) == ids[:1]
    assert [(entry.title, entry.state) for entry in inbox.entries(home)[:2]] == [
        ("Edited", "dismissed"),
        ("The cart total is off", "open"),
    ]


def test_issues_started_in_bulk_start_once_and_next_goes_round_those_that_wait(home, shop):
    ids = inbox.import_issues(home, shop, ISSUES)
    runs = inbox.start(home, ids, Settings())
    assert inbox.start(home, ids, Settings()) == []
    for run in (runs[0], runs[2]):
        work_off_jobs(home, run)
    assert open_run(home, runs[0]).state(Stage.FILES) == "proposed"
    assert [other_waiting_runs(home, run)[0].id for run in runs] == [runs[2], runs[2], runs[0]]


def test_a_run_from_the_inbox_keeps_the_issues_number_and_url(home, shop):
    url = "https://tracker.example/team/shop/issues/7432"
    ids = inbox.import_issues(home, shop, [ISSUES[0].but(number="7432", url=url)])
    [run] = inbox.start(home, ids, Settings())
    work_off_jobs(home, run)
    issue = open_run(home, run).case.issue
    assert (issue.label, issue.url, issue.text) == ("#7432", url, ISSUES[0].text)


def test_a_repository_that_is_gone_is_reported_on_its_issues(home, shop):
    inbox.import_issues(home, shop, ISSUES)
    shutil.rmtree(shop.location)
    work_off_jobs(home)
    assert all(shop.location in entry.problem for entry in inbox.entries(home))
    assert not ranking.is_ranking(home)
    write_files(Path(shop.location), SHOP)
    ranking.resume_ranking(home)
    work_off_jobs(home)
    assert [(entry.problem, len(entry.files) > 0) for entry in inbox.entries(home)] == [("", True)] * 3
