from updates.check import update_for


def test_ten_comes_after_nine():
    assert update_for("1.9", ["1.8", "1.9", "1.10"]) == "1.10"
