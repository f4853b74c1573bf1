from core.repair.candidates import Candidate
from core.repair.reasons import short_reason


def test_a_search_that_was_not_placed_is_told_in_one_sentence():
    reason = "The SEARCH of edit 1 is not in calc/ops.py. The nearest text is at line 6: return n // 2"
    candidate = Candidate(number=1, origin="person", reason=reason, search="return n//3")
    assert short_reason(candidate) == "The SEARCH of edit 1 is not in calc/ops.py."


def test_any_other_reason_is_told_in_full():
    candidate = Candidate(number=1, origin="person", reason="One sentence. And another.")
    assert short_reason(candidate) == "One sentence. And another."
