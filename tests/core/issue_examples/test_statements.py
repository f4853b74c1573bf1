import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.issue_examples.claim_comments import script_of
from core.issue_examples.example import Step
from core.issue_examples.statements import statements_of, written_example


def split(script, **options):
    return statements_of(written_example(script, **options))


def test_comments_say_what_is_reported_and_expected_of_the_statement_above():
    script = "@cache\ndef f(é): pass\nx = 'é'; f(x)  # expected: 4\n# reported:\n#   [1,\n#    2]\n# A remark.\nf(2)\n"
    assert [(each.code, each.reported, each.expected) for each in split(script)] == [
        ("@cache\ndef f(é): pass", "", ""),
        ("x = 'é'", "", ""),
        ("f(x)", "[1,\n 2]", "4"),
        ("f(2)", "", ""),
    ]


def test_a_key_depends_on_the_code_so_far_and_the_files_but_on_no_comment():
    def keys(script, **options):
        return [statement.key for statement in split(script, **options)]

    first, second = keys("x = 1\nf(x)")
    assert keys("x=1  # one\nf(\n  x)\n# expected: 2\ng()")[:2] == [first, second]
    assert second not in keys("x = 2\nf(x)") + keys("x = 1\nf(x)", files={"a.txt": ""})
    assert len(set(keys("f()\nf()"))) == 2


def test_a_pasted_session_becomes_a_script():
    example = written_example(">>> for n in [1]:\n...     print(n)\n1\n>>> f(2)\n5\n# expected: 4\n")
    assert example.script == "for n in [1]:\n    print(n)\n# reported: 1\nf(2)\n# reported: 5\n# expected: 4\n"


@pytest.mark.parametrize(
    ("script", "asserts"),
    [
        ("assert f(1) == 2", True),
        ("for n in ns:\n    assert f(n)", True),
        ("def test_f():\n    assert f(1)\ntest_f()", True),
        ("class T(TestCase):\n    def test_f(self):\n        self.assertEqual(f(1), 2)\nrun_test('T.test_f')", True),
        ("def test_f():\n    assert f(1)", False),
        ("def test_f():\n    f(1)\ntest_f()", False),
        ("assert False", False),
        ("if f(1):\n    assert f(2)", False),
        ("try:\n    assert f(2)\nexcept Exception:\n    pass", False),
    ],
)
def test_only_an_assertion_that_can_decide_states_an_expectation(script, asserts):
    assert split(script)[-1].asserts == asserts


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("x = 1\nf(x", "Line 2 "),
        ("# Nothing.", "no statement"),
        ("x\n" * 301, "more than 300"),
        ("x" * 100_001, "longer than"),
        ("x = 1\0", "not valid"),
        ("1" + "+1" * 20_000, "too large|not valid"),
        (">>> f(1 2)", r"f\(1 2\)"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_script_is_refused_with_the_reason(script, message):
    with pytest.raises(InputError, match=message):
        written_example(script)


@pytest.mark.parametrize("path", ["/a", "../a", "a/../../b", ".git/config", "a\\b", "C:a", "", "a/", "a\n", "ok/b"])
def test_a_file_needs_a_plain_relative_path(path):
    with pytest.raises(InputError, match="file"):
        written_example("f()", files={"ok": "", path: ""})


@given(st.lists(st.sampled_from(["a", " b", "# c", "expected: 1", "", "   d"]), min_size=1))
def test_a_text_of_any_lines_survives_as_a_comment(lines):
    text = textwrap.dedent("\n".join(lines)).strip("\n")
    [statement] = split(script_of([Step("f()", reported=text, expected="2")]))
    assert (statement.reported, statement.expected) == (text, "2")
