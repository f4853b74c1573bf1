"""How a localization stage says that its choice is the model-free one."""

from core.llm.sampler import Sampler


def fallback_note(sampler: Sampler | None, wanted: str) -> str:
    cause = f"No answer of the model names a {wanted}" if sampler else "No model was asked"
    return f"{cause}, so this is the model-free choice."
