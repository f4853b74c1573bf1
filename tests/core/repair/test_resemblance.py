"""The resemblance of two diffs is a part of a vote."""

from core.repair.resemblance import resemblance


def diff(path, line, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -{line} +{line} @@\n-{old}\n+{new}\n".encode()


FIX = diff("ops.py", 20, "return n // 2", "return n / 2")


def test_it_runs_from_nothing_in_common_to_the_same_change():
    assert resemblance(FIX, FIX) == 1
    assert resemblance(FIX, diff("other.py", 20, "a", "b")) == 0
    assert resemblance(b"", b"") == 0


def test_both_the_words_and_the_place_count():
    same_place = diff("ops.py", 20, "return n // 2", "return n * 0.5")
    nearby = diff("ops.py", 24, "return n // 2", "return n * 0.5")
    far_away = diff("ops.py", 90, "return n // 2", "return n * 0.5")
    other_words = diff("ops.py", 90, "x = 1", "x = 3")
    first, second, third, fourth = (resemblance(FIX, other) for other in (same_place, nearby, far_away, other_words))
    assert first > second > third > fourth
