"""The parts of an ATIF document that Patchbay's runs and its conversations share."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from core.llm.model import Usage
from core.llm.settings import ModelSettings
from core.runs.ledger import RunLedger

Call = tuple[str, dict[str, Any], str]
"""A tool, its arguments and its output."""


def atif_document(ledger: RunLedger, model: ModelSettings, task: str, steps: list[dict[str, Any]]) -> bytes:
    document = {
        "schema_version": "ATIF-v1.6",
        "session_id": ledger.run,
        "agent": {
            "name": "patchbay",
            "version": version("patchbay"),
            "model_name": model.name if model.kind == "endpoint" else f"patchbay ({model.kind})",
        },
        "steps": [{"step_id": number} | step for number, step in enumerate(steps, 1)],
        "final_metrics": {f"total_{name}": value for name, value in metrics(ledger.spent()).items()}
        | {"total_steps": len(steps)},
        "extra": {"task": task},
    }
    return json.dumps(document, indent=2).encode()


def with_calls(step: dict[str, Any], number: int, calls: Iterable[Call]) -> dict[str, Any]:
    keyed = {f"call_{number}_{place}": call for place, call in enumerate(calls)}
    made = [{"tool_call_id": key, "function_name": tool, "arguments": given} for key, (tool, given, _) in keyed.items()]
    results = [{"source_call_id": key, "content": output} for key, (_, _, output) in keyed.items()]
    return step | {"tool_calls": made, "observation": {"results": results}} if keyed else step


def metrics(usage: Usage) -> dict[str, float]:
    cost = {} if usage.cost is None else {"cost_usd": usage.cost}
    return {"prompt_tokens": usage.prompt_tokens, "completion_tokens": usage.answer_tokens, **cost}
