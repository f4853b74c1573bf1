"""These tests run real suites, to see what the calls to changed functions show."""

import textwrap

import pytest

from core.validate.behaviour import observer
from core.validate.behaviour.differences import most_telling_first
from tests.support.trials import findings

CODE = """\
import sys
import time


def evens(numbers):
    for number in numbers:
        if number % 2 == 0:
            yield number


def collect(items, item):
    items.append(item)


def report(name):
    return "x" * 5000 + name


def stamp(label):
    return label, time.time_ns()


def look_around(first):
    second = 2
    return sorted(locals()), sys._getframe(1).f_code.co_name


def _tidy(text):
    return text.strip()


def title(text):
    return _tidy(text).title()


def busy(number):
    return number
"""
TESTS = """\
from lib import *


def test_evens():
    assert 2 in list(evens([0, 1, 2]))


def test_collect():
    items = []
    collect(items, "a")
    assert items


def test_long_and_varying():
    assert report("a").startswith("x")
    assert stamp("a")


def test_look_around():
    assert look_around(1) == (["first", "second"], "test_look_around")


def test_title():
    assert "A" in title(" a ")


def test_busy():
    for number in range(200_000):
        busy(number)
"""
PROJECT = {"lib.py": CODE, "test_lib.py": TESTS}


def patch(*replacements):
    code = CODE
    for old, new in replacements:
        assert old in code
        code = code.replace(old, new)
    return {"lib.py": code}


def table(trials):
    return {
        observed.text: [result.observation.result for result in observed.results]
        for observed in most_telling_first(trials.calls.inputs)
    }


@pytest.fixture(autouse=True)
def _time_for_everything(monkeypatch):
    monkeypatch.setattr(observer, "MIN_SECONDS", 600)


@pytest.mark.slow
def test_calls_show_what_passing_tests_do_not(judge):
    changes = patch(
        ("if number % 2 == 0:", "if number and number % 2 == 0:"),
        ("items.append(item)", "items.append(item * 2)"),
        ("5000 + name", "5000 + name.upper()"),
        ("return label, time", "return label + '!', time"),
        ("    second = 2\n", "    second = 3\n"),
        ("text.strip()", "text.lstrip() + '.'"),
        ("_tidy(text).title()", "_tidy(text).upper()"),
    )
    trials = judge(PROJECT, changes, compares_calls=True)
    rows = table(trials)
    assert findings(trials) == ["unproven"]
    assert rows.pop("evens(numbers=[0, 1, 2])") == ["yields 0, 2", "yields 2"]
    assert rows.pop("collect(items=[], item='a')") == ["None\nleaves items=['a']", "None\nleaves items=['aa']"]
    assert all(len(text) < 1600 for text in rows.pop("report(name='a')"))
    # The time differs between any two runs, and `look_around` sees nothing of the recording.
    assert list(rows) == ["title(text=' a ')", "_tidy(text=' a ')"]
    assert trials.calls.compared == 6


@pytest.mark.slow
def test_a_rewritten_generator_that_yields_the_same_is_no_difference_and_calls_are_bounded(judge):
    loop = "    for number in numbers:\n        if number % 2 == 0:\n            yield number\n"
    same = patch(
        (loop, "    yield from (number for number in numbers if number % 2 == 0)\n"),
        ("    return number\n", "    return number + 0\n"),
    )
    trials = judge(PROJECT, same, compares_calls=True)
    assert trials.calls.inputs == ()
    assert 1 < trials.calls.compared <= 4001


@pytest.mark.slow
def test_a_hunk_that_nothing_needs_is_named(judge):
    own_test = "from lib import report\n\n\ndef test_upper():\n    assert report('a').endswith('A')\n"
    changes = patch(("5000 + name", "5000 + name.upper()"), ("    return number\n", "    return abs(number)\n"))
    trials = judge(PROJECT, changes | {"test_upper.py": own_test}, compares_calls=True)
    assert findings(trials) == ["fixes"]
    assert trials.hunks["A"].tried == 2
    assert [str(span) for span in trials.hunks["A"].unneeded] == ["lib.py:37"]


@pytest.mark.slow
def test_calls_that_do_not_fit_in_the_time_run_on_request(judge, monkeypatch):
    monkeypatch.setattr(observer, "MIN_SECONDS", 0)
    monkeypatch.setattr(observer, "SHARE_OF_THE_TESTS", 0.01)
    changes = patch(("items.append(item)", "items.append(item * 2)"))
    unasked = judge(PROJECT, changes, compares_calls=True)
    assert (unasked.calls.inputs, unasked.calls.left_out_groups) == ((), ("A",))
    asked = judge(PROJECT, changes, compares_calls=True, wants_all_calls=True)
    assert list(table(asked)) == ["collect(items=[], item='a')"]
    assert not asked.calls.has_more_on_request


@pytest.mark.slow
def test_a_test_that_recording_disturbs_shows_nothing(judge):
    code = """\
        class Ticket:
            shown = 0
            def __eq__(self, other):
                return True
            def __repr__(self):
                Ticket.shown += 1
                return "Ticket"
        def number_of(ticket):
            return Ticket.shown
        """
    code = textwrap.dedent(code)
    test = "from lib import *\ndef test_it():\n    number_of(Ticket())\n    assert Ticket.shown == 0\n"
    changed = {"lib.py": code.replace("return Ticket.shown", "return Ticket.shown * 2")}
    trials = judge({"lib.py": code, "test_lib.py": test}, changed, compares_calls=True)
    assert findings(trials) == ["unproven"]
    assert (trials.calls.inputs, trials.calls.compared) == ((), 0)


@pytest.mark.slow
def test_a_field_that_varies_hides_no_difference_in_a_method(judge):
    code = "import os\nclass Till:\n    def __init__(self):\n        self.session = os.urandom(4)\n"
    code += "    def add(self, price):\n        self.total = price\n"
    test = "from lib import Till\ndef test_it():\n    Till().add(3)\n"
    doubled = {"lib.py": code.replace("= price", "= price * 2")}
    trials = judge({"lib.py": code, "test_lib.py": test}, doubled, compares_calls=True)
    assert table(trials) == {
        "Till.add(self=<Till>, price=3)": ["None\nleaves self.total=3", "None\nleaves self.total=6"]
    }
