import pytest

from core import InputError
from core.issues.issue import issue_text, read_issue


@pytest.mark.parametrize("saved", [b"Title\n\nBody", b"\xef\xbb\xbfTitle\r\n\r\nBody\r\n", b"\n\nTitle\r\rBody"])
def test_an_issue_reads_the_same_however_it_was_saved(saved):
    assert issue_text(saved) == "Title\n\nBody"


@pytest.mark.parametrize(
    ("saved", "cause"),
    [(b" \n", "empty"), ("Title".encode("utf-16"), "UTF-8"), (b"x" * 1_000_001, "over 1 MB")],
    ids=len,
)
def test_an_unusable_issue_is_refused_with_its_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        issue_text(saved)


def github(path):
    if path == "/api/v3/repos/org/project/issues/7":
        return 200, {"title": "It crashes", "body": None}
    if "/issues/7/comments" in path and path.endswith("page=1"):
        return 200, [{"user": None, "body": "Me too"}] * 100
    if "/issues/7/comments" in path:
        return 200, [{"user": {"login": "bot"}, "body": "Last"}]
    return 404, {}


def test_a_github_issue_comes_with_every_page_of_its_comments(endpoint):
    endpoint.respond = github
    issue = read_issue(f"http://{endpoint.address}/org/project/issues/7#issuecomment-1")
    assert issue.title == "It crashes"
    assert issue.text.count("Me too") == 100
    assert issue.text.endswith("Comment by bot:\nLast")


def test_a_token_goes_only_to_its_own_host(endpoint, monkeypatch):
    endpoint.respond = github
    monkeypatch.setenv("GITHUB_TOKEN", "for-github-com")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-the-company")
    read_issue(f"http://{endpoint.address}/org/project/issues/7")
    assert set(endpoint.authorizations) == {None}
    monkeypatch.setenv("GH_HOST", endpoint.address)
    read_issue(f"http://{endpoint.address}/org/project/issues/7")
    assert endpoint.authorizations[-1] == "Bearer for-the-company"


@pytest.mark.parametrize(
    ("response", "cause"),
    [((404, {}), "no such issue"), ((403, {}), "rate limit"), ((200, b"<html>"), "Paste"), ((200, []), "Paste")],
)
def test_an_issue_that_cannot_be_fetched_says_why(endpoint, response, cause):
    endpoint.respond = lambda _: response
    with pytest.raises(InputError, match=cause):
        read_issue(f"http://{endpoint.address}/org/project/issues/8")
