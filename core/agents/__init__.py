"""Agents that work towards a goal by commands, under the user's rules. Start with `engine`."""

from core.agents.conversation import Brief, open_conversation
from core.agents.execute import converse_unattended

__all__ = ["Brief", "converse_unattended", "open_conversation"]
