"""One crash ends a whole test program in Go or Rust. This module runs the tests that the crash has cut off."""

from collections.abc import Callable
from dataclasses import replace

from core.validate.frameworks.base import Invocation
from core.validate.reports import CUT_OFF, Event
from sandbox import Result

MAX_RESUMPTIONS = 8
"""Tests that are still cut off after this many further runs count as errors."""


def run_to_the_end(
    invocation: Invocation, run: Callable[[Invocation], tuple[Result, list[Event]]]
) -> tuple[Result, list[Event]]:
    """Returns the result and the events of an invocation, joined with those of the runs that resumed it."""
    result, events = run(invocation)
    for _ in range(MAX_RESUMPTIONS):
        cut_off = [event for event in events if event.detail == CUT_OFF]
        if not cut_off or result.ended != "exit":
            break
        files = tuple(dict.fromkeys(event.file for event in cut_off))
        later_result, later_events = run(replace(invocation, files=files, tests=tuple(event.id for event in cut_off)))
        result = Result(
            ended=later_result.ended,
            exit_code=result.exit_code or later_result.exit_code,
            output=result.output + later_result.output,
            seconds=result.seconds + later_result.seconds,
        )
        if not later_events or all(event in later_events for event in cut_off):
            break
        events = [event for event in events if event.detail != CUT_OFF] + later_events
    return result, events
