"""This package reads the file formats of agents' runs.

To add a format, write a function that takes parsed JSON and returns a `Trajectory`, or None if the JSON is in another
format. Then list it in `FORMATS`, where the first reader that returns a run wins. The functions of `values`
check the fields that a reader depends on.
"""

from collections.abc import Callable
from typing import Any

from core.trajectories.formats import agentlens, atif, chat, openhands, openhands_sdk, swe_agent
from core.trajectories.trajectory import Trajectory

FORMATS: dict[str, Callable[[Any], Trajectory | None]] = {
    "ATIF": atif.read,
    "AgentLens-Bench": agentlens.read,
    "SWE-agent": swe_agent.read,
    "OpenHands events": openhands.read,
    "OpenHands SDK": openhands_sdk.read,
    "mini-swe-agent": chat.read_mini,
    "Chat messages": chat.read_messages,
}
