import pytest

from core.repair.candidates import Candidate, build_candidate
from core.repo.diffs import read_diff

BEFORE = b"a = 1\nb = 1\nc = 1\n"
AFTER = b"a = 1\nb = 2\nc = 1\n"
HUNK = b"@@ -1,3 +1,3 @@\n a = 1\n-b = 1\n+b = 2\n c = 1\n"
DIFF = b"diff --git a/p/m.py b/p/m.py\n--- a/p/m.py\n+++ b/p/m.py\n" + HUNK


def pasted(snapshot, given):
    return build_candidate(snapshot, Candidate(number=1, origin="person", given=given))


@pytest.mark.parametrize(
    "given",
    [
        DIFF,
        DIFF.rstrip(),
        b"".join(b"\x1b[1m%s\x1b[m\n" % line for line in DIFF.splitlines()),
        b"Try this:\n```diff\n" + DIFF + b"```\n- it works\n",
        b"From 1 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] x\n\n---\n p/m.py | 2 +-\n\n" + DIFF + b"-- \n2.39.5\n\n",
        b"\xef\xbb\xbf" + DIFF.replace(b"\n", b"\r\n"),
        b"--- p/m.py\t2026-01-01\n+++ p/m.py\t2026-01-02\n" + HUNK,
        DIFF.replace(b"-1,3 +1,3", b"-7,2 +7,9"),
        DIFF.replace(b" a = 1", b" a = 1  ") + b"\n\n",
    ],
)
def test_a_diff_applies_in_the_states_in_which_people_paste_it(snapshot_of, given):
    snapshot = snapshot_of({"p/m.py": BEFORE})
    candidate = pasted(snapshot, given)
    assert candidate.reason == ""
    assert candidate.patched(snapshot).read("p/m.py") == AFTER


@pytest.mark.parametrize("given", [DIFF, DIFF.replace(b"= 1\n", b"= 1\r\n").replace(b"= 2\n", b"= 2\r\n")])
def test_a_file_with_crlf_keeps_it_whether_or_not_the_diff_did(snapshot_of, given):
    snapshot = snapshot_of({"p/m.py": BEFORE.replace(b"\n", b"\r\n")})
    assert pasted(snapshot, given).patched(snapshot).read("p/m.py") == AFTER.replace(b"\n", b"\r\n")


def test_a_diff_that_is_already_applied_is_never_reversed(snapshot_of):
    assert "already applied" in pasted(snapshot_of({"p/m.py": AFTER}), DIFF).reason


def test_a_diff_for_other_code_says_what_is_missing(snapshot_of):
    assert "not in p/m.py" in pasted(snapshot_of({"p/m.py": b"a = 1\nb = 7\nc = 7\n"}), DIFF).reason


@pytest.mark.parametrize("path", [b"../m.py", b".git/config", b".env"])
def test_a_diff_cannot_leave_the_repository(snapshot_of, path):
    given = b"--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n" % path
    assert pasted(snapshot_of({"p/m.py": BEFORE}), given).patch is None


@pytest.mark.parametrize("path", ["é.txt", "a b.txt", 'q"é b.txt'])
def test_unusual_paths_and_a_lone_cr_survive_a_round_trip(snapshot_of, path):
    snapshot = snapshot_of({path: b"a\rb\nc\n"})
    patch = snapshot.diff(snapshot.with_files({path: b"a\rb\nd\n"}))
    [file] = read_diff(patch)
    assert (file.path, [line.text for line in file.hunks[0]]) == (path, ["a\rb", "c", "d"])
    assert pasted(snapshot, patch).patch == patch


def test_what_is_offered_for_editing_gives_the_same_patch(snapshot_of):
    snapshot = snapshot_of({"p/m.py": BEFORE})
    candidate = pasted(snapshot, DIFF)
    assert pasted(snapshot, candidate.editable().encode()).patch == candidate.patch


@pytest.mark.parametrize(
    "files", [{"old.py": None}, {"p/__init__.py": b""}, {"old.py": b"y = 1"}, {"a.txt": b">>>>>>> REPLACE\n"}]
)
def test_editing_keeps_what_only_a_diff_can_say(snapshot_of, files):
    snapshot = snapshot_of({"p/m.py": "x = 1\n", "old.py": "y = 1\n"})
    patch = snapshot.diff(snapshot.with_files(files | {"p/m.py": b"x = 2\n"}))
    assert pasted(snapshot, pasted(snapshot, patch).editable().encode()).patch == patch
