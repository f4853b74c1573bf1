"""Loading a project's open issues from its forge."""

import time
from datetime import date
from email.utils import formatdate

import pytest
from requests import Response

from core import InputError
from core.forges import parse_tracker
from core.forges.rate_limits import is_rate_limited, seconds_before_retry
from core.issues.hosted import HostedIssues
from core.jobs import queue
from core.jobs.running import JobUnfinished
from core.progress import UNWATCHED, Progress
from core.repo import find_repository
from core.server.policy import POLICY_VARIABLE, Policy
from core.triage import inbox
from tests.support.repos import CALC, write_files
from tests.support.trackers import LoopbackTracker


@pytest.fixture
def tracker(request, monkeypatch):
    forge = getattr(request, "param", "github")
    with LoopbackTracker(forge) as server:
        monkeypatch.setenv("GH_HOST" if forge == "github" else "GITLAB_HOST", server.host)
        for number in range(1, 6):
            server.add(number, f"Bug {number}", comments=["It is in `half`."] if number in (2, 4) else [])
        yield server


def load(tracker, known=()):
    hosted = HostedIssues(known, UNWATCHED)
    hosted.load(tracker.url)
    return hosted


def used_up(seconds):
    return {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + seconds)}


@pytest.mark.parametrize("tracker", ["github", "gitlab"], indirect=True)
def test_every_page_is_loaded_with_the_comments_and_the_hosts_token(tracker, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN" if tracker.forge == "github" else "GITLAB_TOKEN", "secret")
    hosted = load(tracker)
    assert [issue.number for issue in hosted.issues] == ["5", "4", "3", "2", "1"]
    issue = hosted.issues[1]
    assert issue.text.startswith("Bug 4") and issue.text.endswith("It is in `half`.")
    assert issue.url.startswith(tracker.url) and issue.url.endswith("/issues/4")
    assert issue.created == date(2021, 3, 4)
    assert (len(tracker.requests), tracker.authorizations, hosted.notes) == (5, {"Bearer secret"}, [])


def test_an_unknown_host_is_tried_as_each_forge_and_odd_items_keep_no_other_out():
    with LoopbackTracker("github") as tracker:
        tracker.add(1, "A pull request", pull_request={})
        tracker.add(2, "Huge", "é" * 600_000)
        tracker.add(3, " ", "a\0b")
        odd, huge = load(tracker).issues
    assert odd.text == "(No title)\n\nab"
    assert huge.text.endswith("over 1 MB.)")


def test_a_second_load_reads_only_the_comments_of_changed_issues_and_names_the_closed(tracker):
    known = load(tracker).issues
    tracker.requests.clear()
    tracker.items[1]["updated_at"] = "2022-01-01T00:00:00Z"
    del tracker.items[0]
    hosted = load(tracker, known)
    assert [request.split("/")[-2] for request in tracker.requests if "comments" in request] == ["4"]
    assert [issue.text for issue in hosted.issues] == [issue.text for issue in known[1:]]
    assert hosted.notes == ["No longer open, but still in the inbox: #5."]


def test_a_short_rate_limit_is_waited_out(tracker):
    tracker.overrides[2] = (429, {"Retry-After": "1"})
    assert len(load(tracker).issues) == 5
    assert tracker.requests[1] == tracker.requests[2]
    assert tracker.times[2] - tracker.times[1] >= 1


def test_no_request_follows_the_last_that_is_left_and_what_has_arrived_is_kept(tracker):
    tracker.overrides[2] = (200, used_up(1790))
    hosted = load(tracker)
    assert (len(hosted.issues), hosted.is_complete, len(tracker.requests)) == (4, False, 2)
    assert "Only the newest 4 issues" in hosted.notes[0] and "Try again in 30 minutes, or set" in hosted.notes[0]
    again = load(tracker, hosted.issues)
    assert sum("`half`" in issue.text for issue in again.issues) == 2


def test_known_comments_stay_if_the_new_ones_cannot_be_read(tracker):
    known = load(tracker).issues
    tracker.items[1]["updated_at"] = "2022-01-01T00:00:00Z"
    tracker.overrides[9] = (403, used_up(3000))
    hosted = load(tracker, known)
    assert (hosted.issues, hosted.is_complete) == (known, True)
    assert "The comments of 1 issue were not read" in hosted.notes[0]


def test_a_link_to_another_site_is_not_followed(tracker):
    with LoopbackTracker("github") as other:
        tracker.overrides[1] = (200, {"Link": f'<http://{other.host}/issues>; rel="next"'})
        hosted = load(tracker)
    assert (other.requests, hosted.is_complete) == ([], False)


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        ((404, {}), "For a private repository, set GH_HOST", 1),
        ((403, {}), "lack of rights", 1),
        ((500, {}), "Could not get the list of issues", 1),
        ((429, {"Retry-After": "0"}), "rate limit is reached", 4),
    ],
)
def test_a_list_that_cannot_be_loaded_says_why(tracker, answer, cause, requests):
    tracker.overrides = dict.fromkeys(range(1, 9), answer)
    with pytest.raises(InputError, match=cause):
        load(tracker)
    assert len(tracker.requests) == requests


@pytest.mark.parametrize(
    ("status", "headers", "refusals", "seconds"),
    [
        (403, {"retry-after": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1900"}, 0, 7),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1900"}, 0, 900),
        (429, {"RateLimit-Remaining": "0", "RateLimit-Reset": "1030"}, 0, 30),
        (429, {"Retry-After": formatdate(1020, usegmt=True)}, 0, 20),
        (403, {"x-ratelimit-remaining": "14", "x-ratelimit-reset": "1900"}, 0, 60),
        (429, {"Retry-After": "nan"}, 2, 240),
    ],
)
def test_the_wait_is_what_the_forge_asks_for_by_its_own_clock(status, headers, refusals, seconds):
    response = Response()
    response.status_code = status
    response.headers.update(headers | {"Date": formatdate(1000, usegmt=True)})
    response._content = b"You have exceeded a secondary rate limit."
    assert is_rate_limited(response)
    assert seconds_before_retry(response, refusals) == seconds


@pytest.mark.parametrize(
    ("url", "root"),
    [
        ("https://github.com/team/calc.js", "https://api.github.com/repos/team/calc.js"),
        ("https://github.com/team/calc.git", "https://api.github.com/repos/team/calc"),
        ("https://www.github.com/team/calc/issues?q=is%3Aopen+author%3A@me", "https://api.github.com/repos/team/calc"),
        ("https://gitlab.com/team/sub/calc/", "https://gitlab.com/api/v4/projects/team%2Fsub%2Fcalc"),
        ("https://gitlab.com/team/calc/-/issues/?sort=title", "https://gitlab.com/api/v4/projects/team%2Fcalc"),
    ],
)
def test_a_projects_url_names_its_api_without_any_request(url, root):
    assert [tracker.api.root for tracker in parse_tracker(url)] == [root]


@pytest.mark.parametrize("url", ["https://github.com/team", "https://github.com/a/b/pulls", "https://t@github.com/a/b"])
def test_another_url_is_refused(url):
    with pytest.raises(InputError, match="URL"):
        parse_tracker(url)


def test_a_shared_server_loads_only_from_its_allowed_hosts(tracker, monkeypatch):
    monkeypatch.setenv(POLICY_VARIABLE, Policy().model_dump_json())
    with pytest.raises(InputError, match="allow-git-host"):
        load(tracker)
    assert tracker.requests == []


def test_a_cancel_during_a_wait_keeps_the_loaded_issues(home, tracker, tmp_path):
    class CancelsAtAWait(Progress):
        def report(self, text, done=0, total=0, so_far=None):
            if text.startswith("Waiting 200 seconds"):
                queue.cancel(home, "inbox-1")

    tracker.overrides[2] = (403, {"Retry-After": "200"})
    repository = find_repository(str(write_files(tmp_path / "calc", CALC)))
    with pytest.raises(JobUnfinished, match="Cancelled"):
        inbox.import_and_rank(home, repository, [], [tracker.url], watcher=CancelsAtAWait())
    assert [entry.label for entry in inbox.entries(home)] == ["#5", "#4"]
