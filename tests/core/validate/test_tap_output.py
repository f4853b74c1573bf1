"""TAP is read test by test, and output that is incomplete is never a pass."""

import random

import pytest

from core.validate.frameworks.tap_output import WHOLE_FILE, read_tap

STREAMED = """\
TAP version 14
# Subtest: cart \\# 1
    ok 1 - should be equal
    # Subtest: adds
        not ok 1 - should be equal
          ---
          diff: |
            ok 7 - this is no result
          ...
        1..1
    not ok 2 - adds # time=1.5ms
    ok 3 - later # SKIP slow
    1..3
not ok 1 - cart \\# 1 # time=3ms
ok 2 - port 40123 is open
1..2"""
BUFFERED = "ok 1 - cart # time=2ms {\n    ok 1 - adds {\n        ok 1\n        1..1\n    }\n    1..1\n}\n1..1"
COMMENTED = "TAP version 13\n# adds\nok 1 equal\nok 2 equal\n# halves\nok 3 equal\nnot ok 4 equal\n\n1..4"
FLAT = "1..3\nok 1 adds\nnot ok 2 halves # TODO\nnot ok 3 - divides"


def outcomes(output, is_one_file=False):
    return {" > ".join(test.titles): test.outcome for test in read_tap(output, is_one_file=is_one_file)}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            STREAMED,
            {"cart # 1": "failed", "cart # 1 > adds": "failed", "cart # 1 > later": "skipped", WHOLE_FILE: "passed"},
        ),
        (BUFFERED, {"cart": "passed", "cart > adds": "passed"}),
        (COMMENTED, {"adds": "passed", "halves": "failed"}),
        (FLAT, {"adds": "passed", "halves": "skipped", "divides": "failed"}),
        ("1..0 # SKIP", {}),
        ("# adds\nok 1\n# halves\nok 2", {"adds": "passed", "halves": "error", "": "error"}),
        ("1..1\nok 1 adds\nBail out! no database", {"adds": "passed", "": "error"}),
        ("    1..2\n    ok 1\nok 1 - short\n1..1", {"short": "error"}),
    ],
)
def test_each_layout_gives_tests_with_titles_that_do_not_vary(output, expected):
    assert outcomes(output) == expected


def test_the_lines_of_a_file_that_tap_runs_are_one_test():
    assert outcomes(FLAT, is_one_file=True) == {"halves": "skipped", WHOLE_FILE: "failed"}


@pytest.mark.parametrize("output", [STREAMED, BUFFERED, COMMENTED, FLAT])
def test_output_that_is_cut_off_at_any_line_has_an_error(output):
    lines = output.split("\n")
    assert all(outcomes("\n".join(lines[:end])).get("") == "error" for end in range(len(lines)))


def test_lines_in_any_order_pass_only_with_a_plan():
    lines = "\n".join([STREAMED, BUFFERED, COMMENTED, FLAT, "{", "}", " " * 400 + "ok"]).split("\n")
    generator = random.Random(1)
    for _ in range(500):
        chosen = generator.choices(lines, k=generator.randrange(12))
        has_plan = any(line.startswith("1..") for line in chosen)
        assert has_plan or outcomes("\n".join(chosen))[""] == "error"
