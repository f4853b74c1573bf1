"""Pull requests and issues, from a loopback server that answers as GitHub and GitLab do."""

import pytest

from core import InputError
from core.check.start import given_pull_request
from core.forges import parse_link
from core.forges.forge import HostedProject, project_of_remote
from core.forges.github import GitHub
from core.issues.issue import read_issue
from core.jobs.running import why_unfinished
from core.server.policy import POLICY_VARIABLE, Policy
from tests.support.checks import FIX, changed_paths, check_until, commit_on_branch
from tests.support.repos import commit, fingerprint, git


def test_a_github_pull_request_comes_with_its_merge_base_and_its_linked_issue(home, calc, forge, tmp_path):
    git(tmp_path, "clone", "-q", str(calc), "mine")
    mine = tmp_path / "mine"
    git(mine, "remote", "set-url", "origin", f"{forge.site}/org/calc.git")
    base = commit(calc, {"newer.txt": "The user has not pulled this."})
    commit_on_branch(calc, "fix", FIX)
    commit(calc, {"later.txt": "later"})
    forge.push(calc, "org/calc", "main", "fix:refs/pull/1/head")
    forge.github_issue("org/calc", 7, "half(3) gives 1")
    url = forge.github_pull("org/calc", 1, "This mends test_odd.\n\nFixes #7")
    before = fingerprint(mine)

    run = check_until(home, mine, [given_pull_request(f"{url}/files")])

    assert (run.case.origin.commit, run.case.trusted_tree, changed_paths(run)) == (base, None, [["calc/ops.py"]])
    assert (run.case.issue.text, run.case.issue.url) == ("half(3) gives 1", f"{forge.site}/org/calc/issues/7")
    assert run.candidates[0].source.name == url
    assert fingerprint(mine) == before


def test_a_merged_pull_request_is_found_by_its_number_and_a_given_issue_wins(home, calc, forge):
    base = git(calc, "rev-parse", "HEAD")
    commit(calc, FIX)
    forge.push(calc, "org/calc", "main", "main:refs/pull/1/head")
    forge.github_issue("org/calc", 7, "The linked one")
    forge.github_pull("org/calc", 1, "Fixes #7", base)
    git(calc, "remote", "add", "origin", f"http://me:secret@{forge.host}/org/calc.git")
    run = check_until(home, calc, [given_pull_request("#1")], issue="The given one")
    assert (run.case.origin.commit, run.case.issue.text) == (base, "The given one")
    assert "secret" not in run.case.model_dump_json()


def test_a_merge_request_in_a_subgroup_comes_with_the_issue_that_it_closes(home, calc, forge):
    project = "group/team/calc"
    commit_on_branch(calc, "fix", FIX)
    forge.push(calc, project, "main", "fix:refs/merge-requests/3/head")
    notes = [{"body": "changed the title", "system": True}, {"body": "Me too", "author": {"username": "ann"}}]
    forge.gitlab_issue(project, 7, "half(3) gives 1", notes)
    closes = [{"id": "JIRA-1"}, {"iid": 2, "project_id": 6}, {"iid": 7, "project_id": 5}]
    url = forge.gitlab_merge_request(project, 3, closes)
    git(calc, "remote", "add", "origin", f"{forge.site}/{project}.git")
    run = check_until(home, calc, [given_pull_request("3")])
    assert (run.candidates[0].source.name, changed_paths(run)) == (url, [["calc/ops.py"]])
    assert run.case.issue.text == "half(3) gives 1\n\nComment by ann:\nMe too"


def test_the_target_branch_of_another_project_is_not_trusted_with_the_build(home, calc, forge):
    own_tree = git(calc, "rev-parse", "HEAD^{tree}")
    commit_on_branch(calc, "theirs", {"setup.py": "print('a stranger wrote this')\n"})
    git(calc, "checkout", "-qb", "fix", "theirs")
    commit(calc, FIX)
    git(calc, "checkout", "-q", "main")
    forge.push(calc, "stranger/calc", "theirs:refs/heads/main", "fix:refs/pull/1/head")
    run = check_until(home, calc, [given_pull_request(forge.github_pull("stranger/calc", 1, "Mends test_odd"))])
    assert "setup.py" in run.snapshot.files
    assert run.case.trusted_tree == own_tree
    assert (run.title, run.case.issue.text) == ("Check: Mend `half`", "")


@pytest.mark.parametrize(
    ("description", "numbers"),
    [
        ("Closes: #7, and resolves Org/Calc#8", [7, 8]),
        ("fixed {site}/org/calc/issues/8", [8]),
        ("See #7. <!-- Fixes #7 --> `fixes #8` prefixes #8", []),
        ("Fixes other/project#7, fixes https://elsewhere.invalid/org/calc/issues/8", []),
        ("Fixes #1, which is this pull request, and fixes #99, which does not exist", []),
    ],
)
def test_only_an_issue_of_the_same_project_that_the_description_closes_is_linked(forge, description, numbers):
    forge.github_issue("org/calc", 7, "One")
    forge.github_issue("org/calc", 8, "Another")
    link = parse_link(forge.github_pull("org/calc", 1, description.format(site=forge.site)))
    assert [issue.number for issue in link.forge.pull_request(link).closed_issues] == numbers


def test_a_gitlab_token_goes_only_to_its_own_host(forge, monkeypatch):
    url = forge.gitlab_issue("group/calc", 7, "Its comments need a token")
    monkeypatch.setenv("GITLAB_TOKEN", "token")
    monkeypatch.setenv("GITHUB_TOKEN", "another")
    assert read_issue(url).text == "Its comments need a token"
    assert {authorization for _, authorization in forge.requests} == {None}
    monkeypatch.setenv("GITLAB_HOST", f"{forge.site}/")
    read_issue(url)
    assert forge.requests[-1][1] == "Bearer token"


@pytest.mark.parametrize(
    ("configured", "host", "root", "token"),
    [
        ("", "github.com", "https://api.github.com", "token"),
        ("", "acme.ghe.com", "https://api.acme.ghe.com", None),
        ("acme.ghe.com", "acme.ghe.com", "https://api.acme.ghe.com", "token"),
        ("acme.ghe.com", "other.ghe.com", "https://api.other.ghe.com", None),
        ("acme.ghe.com", "github.com", "https://api.github.com", None),
    ],
)
def test_each_github_cloud_has_its_own_api_and_token(monkeypatch, configured, host, root, token):
    monkeypatch.setenv("GH_HOST", configured)
    monkeypatch.setenv("GH_TOKEN", "token")
    api = GitHub().api(HostedProject(f"https://{host}", "org/calc"), "issue")
    assert (api.root, api.token) == (f"{root}/repos/org/calc", token)


def test_a_redirect_is_followed_only_within_the_site(forge, endpoint):
    forge.github_issue("org/renamed", 7, "Found")
    forge.redirects["/api/v3/repos/org/calc/issues/7"] = "/api/v3/repos/org/renamed/issues/7"
    forge.redirects["/api/v3/repos/org/calc/issues/7/comments"] = "/api/v3/repos/org/renamed/issues/7/comments"
    forge.redirects["/api/v3/repos/org/calc/issues/8"] = f"http://{endpoint.address}/"
    assert read_issue(f"{forge.site}/org/calc/issues/7").text == "Found"
    with pytest.raises(InputError, match="redirects to"):
        read_issue(f"{forge.site}/org/calc/issues/8")
    assert endpoint.authorizations == []


def test_a_shared_server_asks_no_host_that_its_policy_does_not_list(home, calc, forge, monkeypatch):
    git(calc, "remote", "add", "origin", f"{forge.site}/org/calc.git")
    monkeypatch.setenv(POLICY_VARIABLE, Policy(folders=[str(calc)]).model_dump_json())
    with pytest.raises(InputError, match="does not fetch"):
        given_pull_request(f"{forge.site}/org/calc/pull/1")
    assert "does not fetch" in why_unfinished(check_until(home, calc, [given_pull_request("1")]).job)
    assert forge.requests == []


@pytest.mark.parametrize(
    "remote",
    ["git@host.invalid:a/b/c.git", "ssh://git@host.invalid:2222/a/b/c", "https://me:pw@host.invalid/a/b/c.git/"],
)
def test_a_remote_names_its_project_in_any_form(remote):
    assert project_of_remote(remote) == HostedProject("https://host.invalid", "a/b/c")


def test_a_url_of_anything_else_is_refused(forge):
    with pytest.raises(InputError, match="Paste its text"):
        read_issue(f"{forge.site}/browse/CALC-7")
    with pytest.raises(InputError, match="Name a pull request"):
        given_pull_request(f"{forge.site}/org/calc/issues/7")
