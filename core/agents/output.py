"""These functions cut long output down to what is worth showing to a model."""

OUTPUT_CHARACTERS = 6000
_NOTE_CHARACTERS = 50
"""A cut must save more than this, since the note that marks the cut takes room too."""


def shortened(text: str, limit: int = OUTPUT_CHARACTERS) -> str:
    """Returns the text without its middle if it is over the limit.

    Two thirds of what is kept come from the end, which is where a program says how things went.
    """
    if len(text) <= limit + _NOTE_CHARACTERS:
        return text
    head_length = limit // 3
    tail_length = limit - head_length
    head = text[:head_length]
    tail = text[len(text) - tail_length :]
    return f"{head}\n[{len(text) - limit:,} characters left out]\n{tail}"


def first_lines(lines: list[str], limit: int, if_empty: str = "") -> str:
    """Joins the first `limit` lines, and adds a note of how many more there are."""
    shown = lines[:limit]
    if len(lines) > limit:
        shown.append(f"[{len(lines) - limit:,} more; ask for less]")
    return "\n".join(shown) or if_empty
