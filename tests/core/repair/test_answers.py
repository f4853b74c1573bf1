import pytest

from core.errors import InputError
from core.repair.answers import read_edits
from core.repair.candidates import Candidate, build_candidate
from core.repair.edits import Editor
from core.repair.leftovers import check_nothing_omitted
from core.repair.pasted import apply_edits
from core.repo.languages.data_files import data_syntax_error
from core.repo.snapshot import EMPTY_TREE, Snapshot
from tests.support.homes import isolated_home
from tests.support.repos import edit

CODE = "def first():\n    return 0\n\n\ndef second():\n    return 0\n"
SECOND_CHANGED = CODE.removesuffix("0\n") + "1\n"
HEADER = "--- a/a.py\n+++ b/a.py\n"
CHANGE = "-    return 0\n+    return 1\n"
BLOCK = edit("a.py", "def first():", "def one():")


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        home = isolated_home(monkeypatch, tmp_path_factory.mktemp("answers"))
    files = {"a.py": CODE, "b.txt": "b\nc", "ok.toml": "a = 1\n", "bad.json": "{\n1\n", "tests/ok.json": "{}\n"}
    return Snapshot(home, EMPTY_TREE).with_files({path: text.encode() for path, text in files.items()})


def applied(snapshot, answer):
    """Returns the new text of each file that changes, or None for a deleted one."""
    patched = apply_edits(Editor(snapshot), read_edits(answer.encode()))
    return {
        path: patched.read(path).decode() if path in patched.entries else None for path in snapshot.changed(patched)
    }


def codex(text):
    return f"*** Begin Patch\n{text}*** End Patch\n"


@pytest.mark.parametrize(
    ("answer", "files"),
    [
        (codex(f"*** Update File: a.py\n@@ def second():\n{CHANGE}"), {"a.py": SECOND_CHANGED}),
        (codex(f"*** Update File: a.py\n@@\n{CHANGE}*** End of File\n"), {"a.py": SECOND_CHANGED}),
        (codex("*** Add File: n.txt\n+a\n\n+b\n*** Delete File: b.txt\n"), {"n.txt": "a\n\nb\n", "b.txt": None}),
        (codex("*** Update File: b.txt\n*** Move to: n.txt\n-b\n+B\n"), {"n.txt": "B\nc", "b.txt": None}),
        (edit("a.py", ":start_line:6\n-------\n    return 0", "    return 1"), {"a.py": SECOND_CHANGED}),
        (f"{HEADER}@@ -2 +2 @@\n{CHANGE}", {"a.py": CODE.replace("0", "1", 1)}),
        (
            f"{HEADER}@@ -2 +2 @@\n{CHANGE}@@ -6 +6 @@\n{CHANGE}".replace("0\n", "0 \n"),
            {"a.py": CODE.replace("0", "1")},
        ),
        ("--- a/n.txt\n+++ b/n.txt\n@@ -0,0 +1 @@\n+n\n" * 2, {"n.txt": "n\n"}),
        (
            "--- old/ok.toml\t2024-05-06 07:08:09 +0000\n+++ new/ok.toml\t1970-01-01 00:00:00 +0000\n@@\n-a = 1\n",
            {"ok.toml": None},
        ),
        (
            edit("a.py", "def second():\n    return 0", "def second():\n    return 1")
            + f"{HEADER}@@ -6 +6 @@\n{CHANGE}",
            {"a.py": SECOND_CHANGED},
        ),
        ("1. So:\n   ```diff\n   --- b.txt\n   +++ b.txt\n   @@\n   -b\n   +B\n   ```\n", {"b.txt": "B\nc"}),
        ("--- b.txt\n+++ b.txt\n@@\n-c\n\\ No newline at end of file\n+c\n", {"b.txt": "b\nc\n"}),
        (f"{BLOCK}In b.txt:\n```diff\n-b\n+B\n```\n", {"a.py": CODE.replace("first", "one"), "b.txt": "B\nc"}),
        (
            f"{BLOCK}In short:\n```diff\n{HEADER}@@ -1 +1 @@\n-def first():\n+def one():\n```\n",
            {"a.py": CODE.replace("first", "one")},
        ),
    ],
)
def test_an_edit_goes_where_its_format_says(snapshot, answer, files):
    assert applied(snapshot, answer) == files


def test_a_rename_and_a_mode_survive_a_hunk_that_git_refuses(snapshot):
    header = "diff --git a/b.txt b/n.txt\nold mode 100644\nnew mode 100755\nrename from b.txt\nrename to n.txt\n"
    answer = f"{header}--- a/b.txt\n+++ b/n.txt\n@@ -1 +1 @@\n-b  \n+B\n"
    patched = apply_edits(Editor(snapshot), read_edits(answer.encode()))
    assert (patched.read("n.txt"), patched.entries["n.txt"].mode, patched.read("b.txt")) == (b"B\nc", "100755", None)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (f"{HEADER}@@\n{CHANGE}", "ambiguous"),
        (f"{HEADER}@@ -4 +4 @@\n{CHANGE}", "ambiguous"),
        (f"{HEADER}@@\n+x = 1\n", "no context or line number"),
        (f"{HEADER}@@ -70,0 +71 @@\n+x = 1\n", "line numbers do not fit"),
        (f"{BLOCK}{HEADER}", "no change for it"),
        (f"{BLOCK}{HEADER}@@ -1 +1 @@\n", "has no lines"),
        (f"{BLOCK}> @@ -1 +1 @@\n> -b\n", "cannot be read"),
        (f"{BLOCK}b.txt\n```\nb\n=======\nB\n```\n", "no SEARCH or REPLACE"),
        ("*** Begin Patch\n*** Update File: b.txt\n-b\n", "End Patch"),
        (edit("b.txt", "b", "B\n======="), "would write the marker"),
        (edit("b.txt", "b", "B\n>>>>>>> main"), "would write the marker"),
        (edit("a.py", "def second():\n    return 0", "def two():\n    # ... as before"), "leaves code out"),
        (f"{HEADER}@@\n def second():\n-    return 0\n+    # ... existing code ...\n", "leaves code out"),
        ("--- a/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n", "lines that the diff does not"),
        ("--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+x\n", "exists already"),
        ("diff --git a/b.txt b/b.txt\nindex 1234567..89abcde\nBinary files a/b.txt and b/b.txt differ\n", "--binary"),
    ],
)
def test_an_edit_that_cannot_be_applied_as_meant_is_refused_with_the_cause(snapshot, answer, cause):
    with pytest.raises(InputError, match=cause):
        applied(snapshot, answer)


@pytest.mark.parametrize(
    "line", ["...", "# ...", "// ... other methods", "/* rest of the code remains the same */", "# (… unchanged)"]
)
def test_a_stand_in_for_code_is_refused_unless_the_file_has_it(line):
    with pytest.raises(InputError, match="leaves code out"):
        check_nothing_omitted("It", ["a", "b"], ["a", line])
    check_nothing_omitted("It", ["a", "b", line], ["a", line])


@pytest.mark.parametrize(
    "line", ["# Keep the existing order.", "...     print(existing)", "  ...remaining,", "...rest"]
)
def test_an_ordinary_line_is_no_stand_in(snapshot, line):
    assert applied(snapshot, edit("b.txt", "b\nc", line)) == {"b.txt": line}


@pytest.mark.parametrize(
    ("path", "good", "bad"),
    [
        ("a.json", '{"a": [1]}', '{"a": [1],}'),
        ("tsconfig.json", '{"a": "//", /* b */ "c": [1,], // d\n}', '{"a": 1 "b": 2}'),
        ("a.ipynb", '{"cells": []}', '{"cell": []}'),
        ("a.toml", "a = [1]", "a = [1"),
        ("a.yml", "a: !Ref b\n---\nc: ${{ d }}", "a: [1"),
    ],
)
def test_the_syntax_of_data_files_is_checked(path, good, bad):
    assert data_syntax_error(path, good.encode()) is None
    assert data_syntax_error(path, bad.encode())


@pytest.mark.parametrize(
    ("answer", "is_valid"),
    [
        (edit("ok.toml", "a = 1", "a = [1"), False),
        (edit("new.json", "", "{"), False),
        (edit("bad.json", "1", "2") + edit("tests/ok.json", "{}", "{") + edit("chart.yml", "", "{{ if a }}:\n]"), True),
    ],
)
def test_a_patch_may_not_break_a_data_file_unless_it_is_a_fixture_or_was_broken(snapshot, answer, is_valid):
    candidate = build_candidate(snapshot, Candidate(number=1, origin="sampled", given=answer.encode()))
    assert (candidate.patch is not None, "syntax error" in candidate.reason) == (is_valid, not is_valid)
