"""Comparing what people type."""


def key(typed):
    """Equal for two spellings of one thing."""
    return " ".join(typed.split()).lower()
