import pytest

from core import InputError
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.submodules import with_submodules
from tests.support.forges import LoopbackForge
from tests.support.repos import commit, fingerprint, git, write_files


@pytest.fixture
def repo(tmp_path):
    folder = tmp_path / "repo"
    commit(folder, {"a.py": "first\n", "gone.py": "x\n", "sub/b.py": "b\n", ".gitignore": "*.log\n"})
    commit(folder, {"a.py": "second\n"})
    return folder


def take_snapshot(home, location, revision="", subfolder=""):
    return capture(home, find_repository(str(location), revision, subfolder)).snapshot(home)


def test_a_folder_is_taken_with_its_uncommitted_changes_and_left_untouched(home, repo):
    write_files(repo, {"a.py": "edited\n", "new é.py": "new\n", "noise.log": "x"})
    (repo / "gone.py").unlink()
    before = fingerprint(repo)
    origin = capture(home, find_repository(str(repo)))
    assert origin.uncommitted
    assert sorted(origin.snapshot(home).files) == [".gitignore", "a.py", "new é.py", "sub/b.py"]
    assert origin.snapshot(home).read("a.py") == b"edited\n"
    assert fingerprint(repo) == before


def test_a_revision_holds_no_later_history(home, repo):
    snapshot = take_snapshot(home, repo, "HEAD~1")
    assert snapshot.read("a.py") == b"first\n"
    stored = snapshot.git.text("cat-file", "--batch-all-objects", "--batch-check")
    assert "commit" not in stored
    assert git(repo, "rev-parse", "HEAD:a.py") not in stored


def test_a_url_is_fetched_anew_and_at_any_revision(home, repo):
    url = f"file://{repo}"
    assert take_snapshot(home, url, "HEAD~1").read("a.py") == b"first\n"
    commit(repo, {"a.py": "third\n"})
    assert take_snapshot(home, url).read("a.py") == b"third\n"
    git(repo, "update-ref", "refs/pull/1/head", "HEAD~1")
    assert take_snapshot(home, url, "refs/pull/1/head").read("a.py") == b"second\n"


def test_a_private_url_is_reached_with_the_users_own_credentials(home, repo, endpoint, tmp_path, monkeypatch):
    git(repo, "update-server-info")

    def serve_with_password(path):
        file = repo / ".git" / path.partition("?")[0].removeprefix("/private.git/")
        if endpoint.authorizations[-1] != "Basic dXNlcjpzZWNyZXQ=":
            return 401, b"", {"WWW_Authenticate": "Basic"}
        return (200, file.read_bytes()) if file.is_file() else (404, b"")

    endpoint.respond = serve_with_password
    url = f"http://{endpoint.address}/private.git"
    with pytest.raises(InputError, match="Cannot fetch"):
        take_snapshot(home, url)
    write_files(
        tmp_path, {"config": '[credential]\nhelper = "!f() { echo username=user; echo password=secret; }; f"\n'}
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    assert take_snapshot(home, url).read("a.py") == b"second\n"


def test_a_subfolder_narrows_the_listing_and_keeps_paths_from_the_root(home, repo):
    assert list(take_snapshot(home, repo / "sub").files) == ["sub/b.py"]
    assert list(take_snapshot(home, repo, subfolder="sub/").files) == ["sub/b.py"]


def test_a_bare_repository_gives_its_head(home, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", repo, "bare.git")
    assert take_snapshot(home, tmp_path / "bare.git").read("a.py") == b"second\n"


def test_a_plain_folder_is_taken_without_environments_and_secrets(snapshot_of):
    snapshot = snapshot_of({"a.py": "", ".env": "KEY=1", "id_rsa": "key", "env/pyvenv.cfg": "", "env/lib/x.py": ""})
    assert list(snapshot.files) == ["a.py"]
    assert snapshot.read(".env") is None


def test_nothing_that_the_repository_configures_is_run(home, repo, tmp_path):
    trap = f"touch {tmp_path}/sprung"
    git(repo, "config", "core.fsmonitor", trap)
    git(repo, "config", "filter.trap.clean", trap)
    write_files(repo, {".gitattributes": "* filter=trap\n", "a.py": "edited\n"})
    assert take_snapshot(home, repo).read("a.py") == b"edited\n"
    assert not (tmp_path / "sprung").exists()


def test_line_ends_that_git_converts_are_no_uncommitted_change(home, repo):
    git(repo, "config", "core.autocrlf", "true")
    write_files(repo, {"a.py": "second\r\n"})
    assert not capture(home, find_repository(str(repo))).uncommitted


@pytest.mark.parametrize(
    ("location", "options", "cause"),
    [
        ("{repo}/missing", {}, "no folder"),
        ("{repo}", {"revision": "v9"}, "no revision v9"),
        ("{repo}", {"revision": "--all"}, "no revision"),
        ("{repo}", {"subfolder": "nowhere"}, "no files"),
        ("{repo}", {"subfolder": "../.."}, "inside"),
        ("file://{repo}", {"revision": "v9"}, "no revision v9"),
        ("https://user:token@127.0.0.1/x.git", {}, "password"),
    ],
)
def test_a_bad_location_is_refused_with_its_cause(home, repo, location, options, cause):
    with pytest.raises(InputError, match=cause):
        take_snapshot(home, location.format(repo=repo), **options)


def test_a_second_snapshot_of_a_folder_sees_every_change_since_the_first(home, tmp_path):
    folder = tmp_path / "twice"
    commit(folder, {"a.py": "1", "b.py": "1"})

    def captured_files():
        snapshot = take_snapshot(home, folder)
        return {path: snapshot.read(path) for path in snapshot.files}

    write_files(folder, {"b.py": "2", "new.py": "1"})
    assert captured_files() == {"a.py": b"1", "b.py": b"2", "new.py": b"1"}
    write_files(folder, {"a.py": "3", "b.py": "1"})
    (folder / "new.py").unlink()
    assert captured_files() == {"a.py": b"3", "b.py": b"1"}


def test_a_tracked_folder_may_have_been_replaced_by_a_link(home, repo):
    (repo / "sub").rename(repo / "moved")
    (repo / "sub").symlink_to("moved")
    snapshot = take_snapshot(home, repo)
    assert sorted(snapshot.entries) == [".gitignore", "a.py", "gone.py", "moved/b.py", "sub"]
    assert snapshot.read("sub") == b"moved"


def test_a_urls_submodules_are_fetched_from_its_own_host_only(home, repo, tmp_path):
    recorded = commit(tmp_path / "corpus", {"words.txt": "a b\n"})
    modules = {"near": "../corpus.git", "local": str(tmp_path / "corpus")}
    listed = "".join(f'[submodule "{name}"]\npath = {name}\nurl = {url}\n' for name, url in modules.items())
    commit(repo, {".gitmodules": listed})
    for name in modules:
        git(repo, "update-index", "--add", "--cacheinfo", f"160000,{recorded},{name}")
    git(repo, "commit", "-qm", "Add submodules")
    with LoopbackForge(tmp_path / "forge") as forge:
        forge.push(tmp_path / "corpus", "team/corpus", "main")
        forge.push(repo, "team/calc", "main")
        origin = capture(home, find_repository(f"{forge.site}/team/calc.git"))
    assert [submodule.path for submodule in origin.submodules] == ["near"]
    assert with_submodules(origin.snapshot(home), origin.submodules).read("near/words.txt") == b"a b\n"
