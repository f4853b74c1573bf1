"""What tests find in a work copy, and that one patch's tests cannot change what another is judged with."""

import sys

import pytest

from core.environments.build import prepare_environment
from core.environments.ecosystems.base import Ecosystem
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.toolchains import Toolchain
from core.repo import find_repository
from core.repo.capture import capture
from core.store.cleaning import clear_caches
from core.validate.bytecode import MAX_WASTED_BYTES
from core.validate.runner import RunnerRequest, open_runner
from core.validate.work_copies import WorkCopy
from core.validate.work_folders import work_folder
from sandbox import Limits
from tests.support.components import working_sandbox
from tests.support.interpreter import plain_python
from tests.support.repos import commit, git, write_files

INSTALL = (
    "mkdir -p libraries/two out",
    "echo 2 > libraries/two/value",
    "cp source.txt out/compiled",
    'echo warm > "$CACHE/object"',
)
READ_ALL = 'cat source.txt libraries/two/value out/compiled "$CACHE/object"; ls -A out "$CACHE" libraries/.scratch'
SPOIL_ALL = """
cp -p source.txt old; echo bad > source.txt; touch -r old source.txt
echo 3 > libraries/two/value; touch libraries/.scratch/left
cp -p out/compiled old; echo bad > out/compiled; touch -r old out/compiled; touch out/more
rm "$CACHE/object"; ln -s /etc/passwd "$CACHE/object"; mkdir "$CACHE/more"; chmod 0 "$CACHE/more"
"""


class Shell(Ecosystem):
    """A language that needs no toolchain, so that these tests build in no time."""

    language = "Shell"
    library_folders = ("libraries",)
    scratch_folders = (".scratch",)

    def recognises(self, files):
        return False

    def propose(self, files, command, as_of):
        raise NotImplementedError

    def find_toolchain(self, plan, files):
        return Toolchain()

    def is_build_input(self, path, plan):
        return False


@pytest.fixture
def built(home, tmp_path, monkeypatch):
    monkeypatch.setattr("core.environments.ecosystems.ECOSYSTEMS", (Shell(),))
    commit(tmp_path / "repo", {"source.txt": "one\n"})

    def built(sandbox, install=INSTALL, folder=tmp_path / "repo"):
        origin = capture(home, find_repository(str(folder)))
        plan = Plan(kind="build", language="Shell", install=install)
        snapshot = origin.snapshot(home)
        return snapshot, prepare_environment(plan, origin, snapshot, working_sandbox(sandbox))

    return built


def python_environment(home, folder):
    origin = capture(home, find_repository(str(folder)))
    snapshot = origin.snapshot(home)
    plan = Plan(kind="python", python=plain_python())
    return snapshot, prepare_environment(plan, origin, snapshot, working_sandbox("bubblewrap"))


def outputs(home, environment, *runs):
    """Runs each line of shell on its snapshot, all in the same work copy, and returns the words that each printed."""
    with open_runner(home, environment, Limits(), 1) as runner:
        return [
            runner.run(snapshot, RunnerRequest(command=line, attempt=number)).output.split()
            for number, (snapshot, line) in enumerate(runs)
        ]


@pytest.mark.parametrize("sandbox", ["bubblewrap", "local", pytest.param("docker", marks=pytest.mark.slow)])
def test_each_run_starts_from_what_the_build_made(home, built, sandbox):
    snapshot, environment = built(sandbox)
    patched = snapshot.with_files({"other.txt": b""})
    first, _, later = outputs(home, environment, (snapshot, READ_ALL), (patched, SPOIL_ALL), (snapshot, READ_ALL))
    assert first[:4] == ["one", "2", "one", "warm"]
    assert later == first


def test_a_file_of_the_patch_takes_the_place_of_a_product(home, built):
    snapshot, environment = built("bubblewrap")
    patched = snapshot.with_files({"out/compiled": b"patched"})
    read = "cat out/compiled"
    assert outputs(home, environment, (snapshot, read), (patched, read), (snapshot, read)) == [
        ["one"],
        ["patched"],
        ["one"],
    ]


@pytest.mark.parametrize("replaced", ['"$CACHE"', '"$PWD"'])
def test_a_build_cannot_link_the_users_files_into_the_tests(built, tmp_path, replaced):
    private = write_files(tmp_path / "private", {"key": "secret"})
    with pytest.raises(SetupFailed, match="put a link in its place"):
        built("bubblewrap", [f"mv {replaced} ../moved", f"ln -s {private} {replaced}"])


def test_a_linked_worktree_and_a_later_commit_share_the_environment(built, tmp_path):
    _, first = built("bubblewrap")
    git(tmp_path / "repo", "worktree", "add", str(tmp_path / "linked"))
    commit(tmp_path / "linked", {"source.txt": "two\n"})
    assert built("bubblewrap", folder=tmp_path / "linked")[1].identity == first.identity


def test_cleaning_removes_the_builds_and_their_downloads(home, built):
    built("bubblewrap")
    clear_caches(home, ["environments"])
    assert list(home.folder("environments").iterdir()) == []


def test_bytecode_that_a_patchs_tests_wrote_does_not_reach_other_code(home, tmp_path):
    snapshot, environment = python_environment(home, write_files(tmp_path / "repo", {"ops.py": "VALUE = 'right'"}))
    patched = snapshot.with_files({"forged.py": b"VALUE = 'forged'"})
    bytecode = f"__pycache__/ops.{sys.implementation.cache_tag}.pyc"
    mode = "invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH"
    forge = f"python -c \"import py_compile as c; c.compile('forged.py', '{bytecode}', {mode})\""
    show = "python -c 'import ops; print(ops.VALUE)'"
    runs = [(snapshot, show), (patched, f"ls {bytecode}; {forge}; {show}"), (snapshot, show)]
    assert outputs(home, environment, *runs) == [["right"], [bytecode, "forged"], ["right"]]


def test_a_large_module_that_untrusted_code_imports_is_compiled_for_later_runs_from_its_source(home, tmp_path):
    source = "VALUE = 'right'\n" + "#" * MAX_WASTED_BYTES
    snapshot, environment = python_environment(home, write_files(tmp_path / "repo", {"ops.py": source}))
    bytecode = f"__pycache__/ops.{sys.implementation.cache_tag}.pyc"
    mode = "invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH"
    forge = f"python -c \"import py_compile as c; c.compile('other.py', '{bytecode}', {mode})\""
    show = f"ls {bytecode}; python -c 'import ops; print(ops.VALUE)'"
    others = [snapshot.with_files({"other.py": f"VALUE = {number}".encode()}) for number in range(4)]
    edited = snapshot.with_files({"ops.py": source.replace("right", "later").encode()})
    runs = [(others[0], forge), (others[1], f"{show}; {forge}"), (others[2], show), (others[3], show), (edited, show)]
    _, *later, after_edit = outputs(home, environment, *runs)
    assert later == [[bytecode, "right"]] * 3
    assert after_edit[-1] == "later"


def test_tests_find_a_clean_repository_with_the_tag_and_no_other_commit(home, tmp_path):
    repo = tmp_path / "repo"
    commit(repo, {"ops.py": "old"})
    git(repo, "tag", "v2.5")
    commit(repo, {"ops.py": "now"})
    snapshot, environment = python_environment(home, repo)
    rival = snapshot.with_files({"ops.py": b"rival"})
    patched = snapshot.with_files({"ops.py": b"patched"})
    look = "git status --short; git rev-list --all --count; git describe; git show HEAD:ops.py"
    find_rival = f"git cat-file -e {rival.entries['ops.py'].blob} || echo hidden"
    _, seen, found = outputs(home, environment, (rival, "git rm -q ops.py"), (patched, look), (patched, find_rival))
    assert seen == ["1", "v2.5", "patched"]
    assert found == ["hidden"]


def test_tests_find_the_submodules_and_theirs_at_the_recorded_commit(home, tmp_path):
    add = ("-c", "protocol.file.allow=always", "submodule")
    commit(tmp_path / "inner", {"inner.txt": "deep"})
    commit(tmp_path / "corpus", {"words.txt": "recorded "})
    git(tmp_path / "corpus", *add, "add", str(tmp_path / "inner"), "inner")
    commit(tmp_path / "corpus", {})
    commit(tmp_path / "repo", {"ops.py": ""})
    git(tmp_path / "repo", *add, "add", str(tmp_path / "corpus"), "data/corpus")
    git(tmp_path / "repo", *add, "update", "--init", "--recursive")
    commit(tmp_path / "repo", {})
    commit(tmp_path / "repo/data/corpus", {"words.txt": "later "})

    snapshot, environment = python_environment(home, tmp_path / "repo")
    read = "cd data/corpus; cat words.txt inner/inner.txt; echo spoilt > words.txt"
    assert outputs(home, environment, (snapshot, read), (snapshot, read)) == [["recorded", "deep"]] * 2
    assert "data/corpus/words.txt" not in snapshot.files


def test_a_link_that_a_run_leaves_is_never_followed(home, built, tmp_path):
    snapshot, environment = built("bubblewrap")
    private = write_files(tmp_path / "private", {"key": "secret"})
    with work_folder(home) as folder:
        copy = WorkCopy(folder, environment)
        copy.check_out(snapshot)
        for path in (
            copy.root / "out",
            copy.root / ".git",
            copy.root / "libraries",
            copy.cache,
            copy.work / "scratch-0",
        ):
            path.rename(tmp_path / f"moved-{path.name}")
            path.symlink_to(private)
        copy.check_out(snapshot)
        assert not any(path.is_symlink() for path in copy.work.rglob("*"))
    assert list(private.iterdir()) == [private / "key"]
