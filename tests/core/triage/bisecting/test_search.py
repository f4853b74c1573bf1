"""A line is written as letters, oldest first: `g` is not reproduced, `b` reproduces, and `x` is skipped."""

from itertools import product

import pytest

from core.triage.bisecting.search import LineSearch

RESULTS = {"g": "not_reproduced", "b": "reproduces", "x": "skipped"}


def search_of(line, *first):
    search = LineSearch(len(line), lambda position, purpose, left: RESULTS[line[position]])
    for position in (len(line) - 1, *first):
        search.visit(position, "")
    search.find_range()
    return search.narrow(), len(search.results)


def test_in_every_short_line_a_range_has_different_ends_and_only_skipped_commits_between():
    for line in map("".join, product("gbx", repeat=7)):
        found, _ = search_of(line, 0)
        if found:
            assert {line[found.older], line[found.newer]} == {"g", "b"}, line
            assert set(line[found.older + 1 : found.newer]) <= {"x"}, line
        else:
            assert not (line.endswith("g") and "b" in line) and not (line.strip("x")[:1] == "g" != line[-1] == "b"), (
                line
            )


@pytest.mark.parametrize(
    ("line", "first", "expected", "most_steps"),
    [
        ("g" * 700 + "b" * 324, [0], (699, 700), 12),
        ("g" * 50_000 + "b" * 5, [], (49_999, 50_000), 8),
        ("g" * 5 + "b" * 50_000, [], (4, 5), 26),
        ("x" * 900 + "g" * 3 + "b" * 97, [], (902, 903), 20),
        ("g" * 10 + "b" * 3 + "g" * 27, [], (12, 13), 30),
        ("b" * 2 + "g" * 100 + "x" * 9000, [0], (1, 2), 6),
        ("g" * 9 + "x" * 500 + "b" * 9, [0], (8, 509), 35),
        ("x" * 900 + "b" * 100, [], None, 30),
        ("b" * 10_000, [], None, 10),
    ],
    ids=[
        "both ends",
        "recent",
        "old",
        "new feature",
        "short-lived",
        "forward",
        "hidden",
        "as old as it runs",
        "always",
    ],
)
def test_the_search_takes_few_steps(line, first, expected, most_steps):
    found, steps = search_of(line, *first)
    assert found == expected
    assert steps <= most_steps
