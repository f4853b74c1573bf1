"""Python's test runners report through the probe, which `core/validate/probe` holds. This module reads its file."""

import json
from collections.abc import Iterator

from pydantic import ValidationError

from core.validate.frameworks.base import Framework, Invocation
from core.validate.reports import Event
from sandbox import Result

_REPORT_FILE = "report.jsonl"


class ProbedFramework(Framework):
    """A ProbedFramework has the probe hook into whichever of pytest and unittest the command starts first."""

    def variables(self, invocation: Invocation) -> dict[str, str]:
        return {"PYTEST_PLUGINS": "patchbay_probe", "PATCHBAY_REPORT": str(invocation.work / _REPORT_FILE)}

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        return list(_parse_lines(invocation.read(_REPORT_FILE)))


def _parse_lines(report: bytes) -> Iterator[Event]:
    for line in report.splitlines():
        try:
            # Test names and messages may hold lone surrogates, which cannot be stored.
            storable_line = json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")
            yield Event.model_validate_json(storable_line)
        except (ValueError, ValidationError, RecursionError):
            yield Event(event="start")  # The line is incomplete. A start without a finish marks the run as crashed.
