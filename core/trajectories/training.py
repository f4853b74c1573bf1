"""Runs as training data: JSON Lines of chat messages with tool calls, as fine-tuning services take them."""

import json
from collections.abc import Iterable

from core.trajectories.trajectory import Trajectory


def as_training_data(runs: Iterable[Trajectory]) -> bytes:
    return "".join(f"{json.dumps({'messages': _messages(run)})}\n" for run in runs).encode()


def _messages(run: Trajectory) -> list[dict[str, object]]:
    messages: list[dict[str, object]] = [{"role": "user", "content": run.request}]
    for number, step in enumerate(run.steps, 1):
        function, key = {"name": step.tool, "arguments": json.dumps(step.arguments)}, f"call_{number}"
        messages += [
            {
                "role": "assistant",
                "content": step.thought,
                "tool_calls": [{"id": key, "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": key, "content": step.output},
        ]
    return messages
