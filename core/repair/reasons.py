"""Shortens the reason why a candidate is invalid, for a list that has one row for each candidate."""

from core.repair.candidates import Candidate


def short_reason(candidate: Candidate) -> str:
    """Returns the whole reason, or only its first sentence if a SEARCH text could not be placed.

    The rest of such a reason can quote a long piece of the file.
    """
    if not candidate.search:
        return candidate.reason
    first_sentence, separator, _ = candidate.reason.partition(". ")
    return first_sentence + separator.rstrip()
