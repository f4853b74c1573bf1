"""A result that a person confirms as the bug becomes a comment of the script, and nothing else changes."""

import pytest

from core.errors import InputError
from core.issue_examples.example import IssueExample
from core.issue_examples.statements import statements_of
from core.validate.confirmed_examples import confirmable_statements, confirmed_example
from core.validate.example_outcome import outcome_of
from core.validate.example_runs import ExampleRun
from core.validate.observations import Observation


def outcome(example, *results):
    observations = {
        statement.key: Observation(key=statement.key, input=statement.code, **result)
        for statement, result in zip(statements_of(example), results, strict=True)
    }
    return outcome_of(example, ExampleRun(observations=observations))


def confirm(example, *results):
    before = outcome(example, *results)
    return confirmed_example(before, confirmable_statements(before)[0].observation.key)


@pytest.mark.parametrize(
    ("language", "script", "confirmed"),
    [
        ("python", "import a\na.f()", "import a\na.f()\n# reported: 1\n"),
        ("python", "import a  # not a.f()\na.f()  # why?\n", "import a  # not a.f()\na.f()  # why?\n# reported: 1\n"),
        ("python", "import a; a.f()\n\n# The end\n", "import a; a.f()\n# reported: 1\n\n# The end\n"),
        ("javascript", "const a = 1;\nf(a); // why?\n", "const a = 1;\nf(a); // why?\n// reported: 1\n"),
        ("shell", "cd x\ncalc <<EOF\n# in\nEOF\n", "cd x\ncalc <<EOF\n# in\nEOF\n# reported: 1\n"),
    ],
)
def test_only_the_claim_is_added(language, script, confirmed):
    assert confirm(IssueExample(language=language, script=script), {}, {"value": "1"}).script == confirmed


def test_a_statement_that_shares_its_line_gets_its_own_claim():
    confirmed = confirm(IssueExample(script="f(); import a\n"), {"value": "1"}, {"output": ""})
    assert [statement.reported for statement in statements_of(confirmed)] == ["1", ""]


def test_the_first_real_error_is_offered_first_and_replaces_what_was_not_seen():
    script = "x\nf()\n# reported: 5\n# expected: 4\ng()\n# reported: 6\n"
    results = [{"raised": "NameError: x"}, {"raised": "KeyError: 'id'", "raised_at": "a.py:f"}, {"value": "7"}]
    confirmed = confirm(IssueExample(script=script, reported_error="OSError: gone"), *results)
    claims = [(statement.reported, statement.expected) for statement in statements_of(confirmed)]
    assert claims == [("", ""), ("raises KeyError: 'id'", "4"), ("", "")]
    assert "# the issue has: 5" in confirmed.script and "OSError: gone" in confirmed.notes[0]
    assert outcome(confirmed, *results).result == "reproduces"


@pytest.mark.parametrize(
    "result",
    [
        {},
        {"output": "a\n\n  b  \r\nimport os\n", "value": "None"},
        {"output": "first\nexpected: 1\n"},
        {"raised": "ValueError: two\nlines\x0c\u2028os.remove('x')"},
    ],
)
def test_any_text_of_a_result_stays_a_comment(result):
    confirmed = confirm(IssueExample(script="f()\n"), result)
    assert [(statement.code, statement.expected) for statement in statements_of(confirmed)] == [("f()", "")]
    assert outcome(confirmed, result).statements[0].shows_reported


def test_the_reporters_last_result_is_offered_before_an_added_one_and_an_empty_one():
    results = [{"value": "1"}, {"value": "2"}, {"value": "None"}, {"value": "4"}]
    offered = confirmable_statements(outcome(IssueExample(script="a()\nb()\nc()\nd()\n"), *results), "a() b() c()")
    assert [statement.first_line for statement in offered] == ["b()", "a()", "d()", "c()"]


def test_an_expected_result_cannot_be_the_bug():
    before = outcome(IssueExample(script="f()\n# expected: 1\n"), {"value": "1"})
    with pytest.raises(InputError, match="no such result"):
        confirmed_example(before, before.statements[0].observation.key)
