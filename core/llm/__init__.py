"""Models: an OpenAI-compatible endpoint, a recording, or a chat window; and what asking them costs."""

from core.llm.offline import read_recording
from core.llm.settings import ModelSettings

__all__ = ["ModelSettings", "read_recording"]
