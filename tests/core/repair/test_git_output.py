"""Whatever git writes as a patch gives the tree that git has."""

import pytest

from core.repair.candidates import Candidate, build_candidate
from core.repo import find_repository
from core.repo.capture import capture
from tests.support.repos import commit, git, write_files

EDITS_AS_CONTENT = (
    "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n```\n*** Begin Patch\n"
    "<<<<<<< SEARCH\na\n=======\n# ... rest unchanged ...\n>>>>>>> REPLACE\n------ SEARCH\n++++++ REPLACE\n"
)


def numbered(word):
    return "".join(f"{word} {number}\n" for number in range(20))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Returns a repository whose last two commits make every kind of change."""
    repo = tmp_path_factory.mktemp("history")
    (repo / "link.py").symlink_to("source.txt")
    commit(
        repo,
        {
            "source.txt": numbered("source"),
            "moved é.txt": numbered("moved"),
            "broken.json": "{\n" + numbered("broken"),
            "gone.toml": "a = 1\n",
            "empty": "",
            "run me.sh": "true\n",
            "image.bin": b"\0\1\2" * 50,
            "ends.txt": "a\nb",
            "windows.txt": b"a\r\nb\r\nc\n",
            "latin.py": b"# coding: latin-1\nx = '\xe9'\n",
            "comments.sql": "a\n-- a/x.sql\nb\n- \n",
            "markers.txt": EDITS_AS_CONTENT,
            "dropped.txt": EDITS_AS_CONTENT + numbered("dropped"),
            "becomes_folder": "file\n",
        },
    )
    for path in ("gone.toml", "empty", "dropped.txt", "becomes_folder", "link.py"):
        (repo / path).unlink()
    (repo / "link.py").symlink_to("../elsewhere")
    (repo / "run me.sh").chmod(0o755)
    (repo / "broken.json").rename(repo / "still_broken.json")
    changes = {
        "source.txt": numbered("source").replace("source 5\n", "source 5\nadded\n").replace("source 12\n", ""),
        "copy.txt": numbered("source") + "more\n",
        "moved é.txt": numbered("moved") + "more\n",
        "new/__init__.py": "",
        "new/a.patch": EDITS_AS_CONTENT * 3,
        "new/image.bin": b"\0\3",
        "image.bin": b"\0\1\2" * 51,
        "ends.txt": "a\nb\n",
        "windows.txt": b"a\r\nB\r\nc\nd",
        "latin.py": b"# coding: latin-1\nx = '\xe0'\n",
        "comments.sql": "a\n++ b/x.sql\nb\n",
        "markers.txt": EDITS_AS_CONTENT.replace("a\n==", "b\n=="),
        "becomes_folder/inner.txt": "inner\n",
    }
    write_files(repo, changes)
    git(repo, "add", "--all")
    git(repo, "commit", "-m", f"Quote an edit\n\n- one\n+ two\n{EDITS_AS_CONTENT}")
    (repo / "moved é.txt").rename(repo / 'new/q"é b.txt')
    commit(repo, {"new/__init__.py": "x = 1\n"})
    return repo


@pytest.mark.parametrize(
    "command",
    ["diff --binary -C HEAD~2 HEAD", "diff --binary -U0 --no-prefix HEAD~2 HEAD", "format-patch --stdout -C HEAD~2"],
)
def test_a_patch_from_git_gives_the_tree_of_its_commit(home, history, tmp_path, command):
    patch_file = tmp_path / "patch"
    git(history, *command.replace("--stdout", "").split(), f"--output={patch_file}")
    snapshot = capture(home, find_repository(str(history), "HEAD~2")).snapshot(home)
    candidate = build_candidate(snapshot, Candidate(number=1, origin="person", given=patch_file.read_bytes()))
    assert candidate.reason == ""
    assert candidate.tree == capture(home, find_repository(str(history), "HEAD")).snapshot(home).tree
