import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.repair.candidates import Candidate, build_candidate
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.outline import Span
from tests.support.repos import commit, edit, git

TWO_EQUAL_BODIES = "def first():\n    return 0\n\n\ndef second():\n    return 0\n"
ONE_FUNCTION = "def f(x):\n    total = x + 1\n    return total\n"


def candidate_from(snapshot, answer, *location_lines, **fields):
    """Builds a candidate whose edit locations are these lines of a.py."""
    locations = [Span(path="a.py", start=line, end=line) for line in location_lines]
    return build_candidate(
        snapshot, Candidate(number=1, origin="sampled", given=answer.encode(), locations=locations, **fields)
    )


def patched_text(snapshot, candidate, path="a.py"):
    assert candidate.patch, candidate.reason
    return candidate.patched(snapshot).read(path).decode()


def test_of_two_matches_the_one_in_the_edit_locations_is_taken(snapshot_of):
    snapshot = snapshot_of({"a.py": TWO_EQUAL_BODIES})
    candidate = candidate_from(snapshot, edit("a.py", "    return 0", "    return 1"), 6)
    assert patched_text(snapshot, candidate) == "def first():\n    return 0\n\n\ndef second():\n    return 1\n"


@pytest.mark.parametrize("lines", [(), (2, 6), (4,)])
def test_an_ambiguous_edit_is_refused_until_a_place_is_picked(snapshot_of, lines):
    snapshot = snapshot_of({"a.py": TWO_EQUAL_BODIES})
    answer = edit("a.py", "    return 0", "    return 1")
    refused = candidate_from(snapshot, answer, *lines)
    assert refused.patch is None
    assert "ambiguous" in refused.reason
    assert [place.span.start for place in refused.places] == [2, 6]
    picked = candidate_from(snapshot, answer, *lines, picked=refused.places[:1])
    assert patched_text(snapshot, picked) == TWO_EQUAL_BODIES.replace("0", "1", 1)


def test_an_edit_written_once_for_each_of_two_locations_goes_to_both(snapshot_of):
    snapshot = snapshot_of({"a.py": TWO_EQUAL_BODIES})
    twice = edit("a.py", "    return 0", "    return 1") * 2
    assert patched_text(snapshot, candidate_from(snapshot, twice, 2, 6)) == TWO_EQUAL_BODIES.replace("0", "1")
    assert patched_text(snapshot, candidate_from(snapshot, twice, 2)) == TWO_EQUAL_BODIES.replace("0", "1", 1)
    assert candidate_from(snapshot, twice).patch is None
    assert candidate_from(snapshot, twice.replace("```\n```", "```\nSo, to sum up:\n```"), 2, 6).patch is None


def test_locations_still_hold_after_an_earlier_edit_has_moved_the_lines(snapshot_of):
    snapshot = snapshot_of({"a.py": TWO_EQUAL_BODIES})
    answer = edit("a.py", "def first():", "#\n#\n#\n#\ndef first():") + edit("a.py", "    return 0", "    return 1")
    assert patched_text(snapshot, candidate_from(snapshot, answer, 6)).endswith(
        "return 0\n\n\ndef second():\n    return 1\n"
    )


def test_one_block_that_does_not_match_spoils_all_and_the_nearest_text_is_shown(snapshot_of):
    snapshot = snapshot_of({"a.py": ONE_FUNCTION})
    answer = edit("a.py", "def f(x):", "def f(x=0):") + edit("a.py", "    total = x + 2", "    total = x + 3")
    refused = candidate_from(snapshot, answer)
    assert refused.patch is None
    assert "edit 2" in refused.reason
    assert "total = x + 1" in refused.reason
    picked = candidate_from(snapshot, answer, picked=refused.places[:1])
    assert patched_text(snapshot, picked) == "def f(x=0):\n    total = x + 3\n    return total\n"


@pytest.mark.parametrize(
    ("search", "replace"),
    [
        ("total = x + 1\nreturn total", "if x:\n    return x\nreturn 1"),
        ("        total = x + 1  \n        return total", "        if x:\n            return x\n        return 1"),
        ("total = x + 1\n    return total", "if x:\n        return x\n    return 1"),
        ("...\n    total = x + 1\n\n    return total\n...", "...\n    if x:\n        return x\n    return 1\n..."),
    ],
)
def test_a_search_that_differs_in_white_space_applies_reindented_and_is_marked(snapshot_of, search, replace):
    snapshot = snapshot_of({"a.py": ONE_FUNCTION})
    candidate = candidate_from(snapshot, edit("a.py", search, replace))
    assert patched_text(snapshot, candidate) == "def f(x):\n    if x:\n        return x\n    return 1\n"
    assert candidate.loose


def test_spaces_become_tabs_in_a_file_of_tabs(snapshot_of):
    snapshot = snapshot_of({"a.py": "def f(x):\n\treturn x\n"})
    candidate = candidate_from(snapshot, edit("a.py", "    return x", "    if x:\n        return 1"))
    assert patched_text(snapshot, candidate) == "def f(x):\n\tif x:\n\t\treturn 1\n"


def test_lines_that_are_nested_differently_do_not_match(snapshot_of):
    snapshot = snapshot_of({"a.py": "for x in y:\n    a()\nb()\n"})
    assert candidate_from(snapshot, edit("a.py", "    a()\n    b()", "    c()\n    b()")).patch is None


@pytest.mark.parametrize("search", ["    return tot", "otal = x + 1"])
def test_a_search_that_cuts_a_name_is_not_spliced(snapshot_of, search):
    assert candidate_from(snapshot_of({"a.py": ONE_FUNCTION}), edit("a.py", search, "    pass")).patch is None


@pytest.mark.parametrize(
    ("search", "replace"),
    [
        ("    total = x + 0", "    total = x + 1"),
        ("    return total", "    return total"),
        ("    return total", "    total = x + 1\n    return total"),
    ],
)
def test_an_edit_that_is_already_there_says_that_it_changes_nothing(snapshot_of, search, replace):
    assert (
        "changes nothing" in candidate_from(snapshot_of({"a.py": ONE_FUNCTION}), edit("a.py", search, replace)).reason
    )


def test_an_empty_replace_deletes_and_an_empty_search_creates(snapshot_of):
    snapshot = snapshot_of({"a.py": ONE_FUNCTION})
    candidate = candidate_from(snapshot, edit("a.py", "    total = x + 1", "") + edit("pkg/a.py", "", "X = 1"))
    assert patched_text(snapshot, candidate) == "def f(x):\n    return total\n"
    assert patched_text(snapshot, candidate, "pkg/a.py") == "X = 1\n"
    assert "exists already" in candidate_from(snapshot, edit("a.py", "", "X = 1")).reason


@pytest.mark.parametrize("before", ["Heading\n=======\nOld", "Old"])
def test_an_underline_and_a_fence_in_a_docstring_are_kept_whole(snapshot_of, before):
    snapshot = snapshot_of({"a.py": f'"""\n{before}\n"""\n'})
    new = "Heading\n=======\n```python\nf()\n```"
    assert patched_text(snapshot, candidate_from(snapshot, edit("a.py", before, new))) == f'"""\n{new}\n"""\n'


BLOCK = "<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n"
OTHER_BLOCK = "<<<<<<< SEARCH\ny = 1\n=======\ny = 2\n>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    "layout",
    [
        f"```python\n### p/a b.py\n{BLOCK}\n{OTHER_BLOCK}```",
        f"p/a b.py\n```python\n{BLOCK}```\nAnd then, unlike in c.py:\n```python\n{OTHER_BLOCK}```",
        f"#### File: `p/a b.py`\n\n```\n{BLOCK}{OTHER_BLOCK}```",
        f"**p/a b.py**\n{BLOCK}{OTHER_BLOCK}".replace("\n", "\r\n"),
        f"```python p/a b.py\n{BLOCK}{OTHER_BLOCK.removeprefix('<<<<<<< SEARCH').lstrip()}```",
    ],
)
def test_the_path_is_found_wherever_it_stands(snapshot_of, layout):
    snapshot = snapshot_of({"p/a b.py": "x = 1\ny = 1\n", "c.py": "x = 1\ny = 1\n"})
    assert patched_text(snapshot, candidate_from(snapshot, layout), "p/a b.py") == "x = 2\ny = 2\n"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("I would change the total.", "no edit"),
        (
            edit("a.py", "def f(x):", "def g(x):") + "a.py\n<<<<<<< SEARCH\n    return total\n=======\n  ret",
            "no closing",
        ),
        (edit("a.py", "def f(x):", "def f(x:"), "syntax error"),
        (edit("b.py", "def f(x):", "def g(x):"), "not in the repository"),
    ],
)
def test_an_answer_without_a_whole_edit_is_invalid_with_that_reason(snapshot_of, answer, reason):
    candidate = candidate_from(snapshot_of({"a.py": ONE_FUNCTION}), answer)
    assert candidate.patch is None
    assert reason in candidate.reason


@pytest.mark.parametrize("path", ["../x.py", "/etc/x.py", "link/x.py", "alias.py", ".git/hooks/x", ".GIT/x.py", ".env"])
def test_a_path_out_of_bounds_is_refused(home, tmp_path, path):
    repo = tmp_path / "repo"
    commit(repo, {"a.py": ONE_FUNCTION})
    (repo / "link").symlink_to(tmp_path)
    (repo / "alias.py").symlink_to("a.py")
    snapshot = capture(home, find_repository(str(repo))).snapshot(home)
    assert "is refused" in candidate_from(snapshot, edit(path, "", "x = 1")).reason


@pytest.mark.parametrize(
    "template",
    [
        b"a = 'e'\r\nx = %d\r\nb = 1\r\n",
        b"a = 1\nx = %d\nb = 1\r\n",
        b"\xef\xbb\xbfx = %d\n",
        b"# coding: latin-1\na = '\xe9'\nx = %d\n",
        b"\x0c\nif 1:\n\tpass\nx = %d\n\x0c\n",
        b"a = 1\nx = %d",
        b"# a\rb = 1\nx = %d\n",
    ],
)
def test_bytes_outside_the_edit_stay_and_git_takes_the_diff(home, tmp_path, template):
    repo = tmp_path / "repo"
    name = "é b.py"
    commit(repo, {name: template % 1})
    (repo / name).chmod(0o755)
    snapshot = capture(home, find_repository(str(repo))).snapshot(home)
    git(repo, "apply", stdin=candidate_from(snapshot, edit(name, "x = 1", "x = 2")).patch)
    assert (repo / name).read_bytes() == template % 2
    assert (repo / name).stat().st_mode & 0o100


def test_new_text_is_written_in_the_files_own_encoding(snapshot_of):
    snapshot = snapshot_of({"a.py": b"# coding: latin-1\nx = '\xe9'\n"})
    candidate = candidate_from(snapshot, edit("a.py", "x = 'é'", "x = 'à'"))
    assert candidate.patched(snapshot).read("a.py").endswith(b"x = '\xe0'\n")
    assert "which has no" in candidate_from(snapshot, edit("a.py", "x = 'é'", "x = '€'")).reason


LINES = st.sampled_from(
    ["a", "  a", "b", "", "...", "=======", "<<<<<<< SEARCH", ">>>>>>> REPLACE", "```", "a.txt", "\ta b"]
)


def test_any_answer_gives_a_patch_or_a_reason(snapshot_of):
    snapshot = snapshot_of({"a.txt": "a\n  a\n\nb\n\ta b"})

    @given(st.lists(LINES, max_size=4), st.lists(LINES, max_size=4))
    def check(search, replace):
        answer = "\n".join(["a.txt", "<<<<<<< SEARCH", *search, "=======", *replace, ">>>>>>> REPLACE"])
        candidate = candidate_from(snapshot, answer)
        assert bool(candidate.patch) != bool(candidate.reason)
        assert not candidate.patch or snapshot.with_patch(candidate.patch).tree == candidate.tree

    check()
