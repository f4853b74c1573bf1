from updates.check import update_for
from updates.messages import greeting


def test_the_newest_release_is_offered():
    assert update_for("1.2", ["1.2", "1.4", "1.3"]) == "1.4"


def test_a_preview_is_not_offered():
    assert update_for("1.2", ["1.2", "1.3b"]) is None


def test_the_greeting_says_when_there_is_nothing():
    assert greeting("1.2", []) == "There is nothing new."
