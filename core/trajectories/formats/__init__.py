"""To add a format, write a function that returns None for what is not its own, and list it in `FORMATS`."""

from collections.abc import Callable
from typing import Any

from core.trajectories.formats import agentlens, atif, chat, openhands, swe_agent
from core.trajectories.trajectory import Trajectory

FORMATS: dict[str, Callable[[Any], Trajectory | None]] = {
    "ATIF": atif.read,
    "AgentLens-Bench": agentlens.read,
    "SWE-agent": swe_agent.read,
    "OpenHands events": openhands.read_events,
    "OpenHands SDK": openhands.read_sdk_events,
    "mini-swe-agent": chat.read_mini,
    "Chat messages": chat.read_messages,
}
