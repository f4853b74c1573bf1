"""Reads from a forge's answer how long to wait before the next request, by the rules that GitHub and GitLab state."""

import math
import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from requests import Response

FIRST_UNSTATED_WAIT_SECONDS = 60
"""If an answer names no time, GitHub asks for a minute, and for a longer wait after each further refusal."""
_HEADER_PREFIXES = ("X-RateLimit", "RateLimit")
"""The first is GitHub's, and the second is GitLab's."""


def is_rate_limited(response: "Response") -> bool:
    """GitHub also answers 403 for a lack of rights, which no waiting mends."""
    if response.status_code != 403:
        return response.status_code == 429
    names_a_time = "Retry-After" in response.headers or seconds_until_reset(response) is not None
    return names_a_time or "rate limit" in response.text.lower()


def seconds_before_retry(response: "Response", earlier_refusals: int) -> float:
    retry_after = response.headers.get("Retry-After", "")
    if (seconds := _number(retry_after)) is not None:
        return seconds
    if (moment := _http_time(retry_after)) is not None:
        return max(0, moment - _time_of(response))
    if (seconds := seconds_until_reset(response)) is not None:
        return seconds
    return float(FIRST_UNSTATED_WAIT_SECONDS * 2**earlier_refusals)


def seconds_until_reset(response: "Response") -> float | None:
    """Returns None unless the answer says that no request is left."""
    for prefix in _HEADER_PREFIXES:
        reset = _number(response.headers.get(f"{prefix}-Reset", ""))
        if response.headers.get(f"{prefix}-Remaining") == "0" and reset is not None:
            return max(0, reset - _time_of(response))
    return None


def _time_of(response: "Response") -> float:
    """Returns the time on the forge's clock, since this machine's may be wrong."""
    return _http_time(response.headers.get("Date", "")) or time.time()


def _http_time(text: str) -> float | None:
    try:
        return parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return None


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and number >= 0 else None
