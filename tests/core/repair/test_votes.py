import pytest

from core.repair.candidates import Candidate, build_candidate
from core.repair.patches import plan_sampling
from core.repair.votes import propose_votes
from core.repo.outline import Span
from tests.support.repos import edit

BODY = '    """Old."""\n    return 1'


def groups_of(snapshot, *bodies):
    """Returns the groups of the candidates that replace `BODY` by these bodies, numbered from 1."""
    candidates = []
    for number, body in enumerate(bodies, 1):
        answer = edit("a.py", BODY, body).encode()
        candidates.append(build_candidate(snapshot, Candidate(number=number, origin="sampled", given=answer)))
    return propose_votes(snapshot, candidates).groups


@pytest.mark.parametrize("header", ["def f():", "def f[T]():"], ids=["plain", "newer syntax"])
def test_comments_docstrings_and_layout_do_not_split_a_group(snapshot_of, header):
    snapshot = snapshot_of({"a.py": f"{header}\n{BODY}\n"})
    same = '    """New."""\n    return g(1,\n       2)  # why'
    groups = groups_of(snapshot, "    return g(2, 1)", "    return g(1, 2)", same, same, "    return (")
    assert [(group.label, group.members, group.representative) for group in groups] == [
        ("A", (2, 3, 4), 3),
        ("B", (1,), 1),
    ]


def test_a_fix_of_only_a_docstring_or_a_comment_is_still_a_patch(snapshot_of):
    snapshot = snapshot_of({"a.py": f"def f():\n{BODY}\n"})
    new = BODY.replace("Old", "New")
    groups = groups_of(snapshot, new, new.replace('"""', "'''"), BODY.replace("Old", "Other"), f"{BODY}  # note")
    assert [group.members for group in groups] == [(1, 2), (3,), (4,)]


@pytest.mark.parametrize("header", ["def f():", "def f[T]():"], ids=["plain", "newer syntax"])
def test_a_different_doctest_splits_a_group(snapshot_of, header):
    snapshot = snapshot_of({"a.py": f"{header}\n{BODY}\n"})
    body = '    """{}\n\n    >>> f()\n    {}\n    """\n    return 2'
    groups = groups_of(snapshot, body.format("Old.", 2), body.format("New.", 2), body.format("Old.", 3), "    return 2")
    assert [group.members for group in groups] == [(1, 2), (3,), (4,)]


@pytest.mark.parametrize(("total", "shares"), [(42, [1, 20, 1, 20]), (5, [1, 2, 1, 1]), (1, [1]), (0, [])])
def test_a_total_of_samples_is_dealt_out_to_the_sets_greedy_first(total, shares):
    sets = [(Span(path="a.py", start=line, end=line),) for line in (1, 50)]
    assert [draw.samples for draw in plan_sampling(sets, total, 1, 0.8)] == shares
