"""This module writes and reads the comments `# reported:` and `# expected:` below a statement of a script.

A text of several lines starts on the next line, and is indented:

    # reported:
    #   [[1, 2],
    #    [3, 4]]
"""

import re
import textwrap
from collections.abc import Iterable

from core.issue_examples.example import Step

_LABEL = re.compile(r" ?(?P<label>reported|expected):(?P<text>.*)", re.I)
"""This matches ` expected: 4`, which is a comment without its mark."""


def script_of(steps: Iterable[Step], mark: str = "#") -> str:
    """Returns the steps as a script, in a language whose comments start with `mark`."""
    lines = []
    for step in steps:
        lines.append(step.code)
        lines += _comment_lines("reported", step.reported, mark)
        lines += _comment_lines("expected", step.expected, mark)
    return "\n".join(lines) + "\n"


def _comment_lines(label: str, text: str, mark: str) -> list[str]:
    lines = text.splitlines()
    if len(lines) <= 1:
        return [f"{mark} {label}: {line.strip()}" for line in lines]
    return [f"{mark} {label}:", *(f"{mark}   {line}".rstrip() for line in lines)]


def claims_in(lines: Iterable[str], mark: str = "#") -> tuple[str, str]:
    """Returns what is reported and what is expected, by the lines between one statement and the next."""
    texts: dict[str, list[str]] = {"reported": [], "expected": []}
    open_text: list[str] | None = None
    for line in lines:
        is_comment = line.lstrip().startswith(mark)
        comment = line.strip().removeprefix(mark)
        if not is_comment:
            open_text = None
        elif labelled := _LABEL.fullmatch(comment):
            open_text = texts[labelled["label"].lower()] = [labelled["text"].strip()]
        elif open_text is not None and _goes_on(open_text, comment):
            open_text.append(comment)
        else:
            open_text = None
    return _joined(texts["reported"]), _joined(texts["expected"])


def _goes_on(text: list[str], comment: str) -> bool:
    """A comment that is not indented is about something else, unless the label is still waiting for its text."""
    if not comment or comment.startswith("  "):
        return True
    is_written_unindented = not any(line.startswith("   ") for line in text[1:2])
    return not text[0] and is_written_unindented


def _joined(lines: list[str]) -> str:
    return "\n".join([*lines[:1], textwrap.dedent("\n".join(lines[1:]))]).strip("\n")
