"""Refuses new lines that are part of how an edit was written, and not code: markers, and stand-ins for omitted code."""

import re
from collections.abc import Sequence

from core.errors import InputError

MARKER = re.compile(
    r"""
    [\s\#*`]* (?: [-<>=+]{3,} \s* (?:SEARCH|REPLACE)\b      # <<<< SEARCH a.py, ======= REPLACE
                | (?:<{7}|>{7}) [ ] \w                      # <<<<<<< HEAD
              )
    """,
    re.VERBOSE,
)
# This matches a line that is only a comment, or that starts with an ellipsis which is not JavaScript's `...rest`.
_COMMENT = re.compile(r"\s*(?:\#+|//+|\{?/\*+|<!--|--(?=\s)|(?=(?:\.\.\.|…)(?!\S)))(?P<text>.*?)(?:\*/\}?|-->)?\s*")
_ELLIPSIS = re.compile(r"\.\.\.|…")
_WORDS_FOR_OMITTED_CODE = re.compile(
    r"\b(?:rest of|remaining|remainder|existing|unchanged|omitted|same as (?:before|above)|as before"
    r"|(?:other|previous|original|more) (?:code|methods|functions|imports|lines))\b",
    re.I,
)
_SENTENCE_FOR_OMITTED_CODE = re.compile(
    r"""
    (?:the[ ])? (?: rest[ ]of[ ](?:the[ ]|your[ ])? | (?:keep[ ])?(?:existing|remaining|other|previous)[ ] )
    (?:code|function|method|class|file|implementation|import)s?
    (?:[ ](?:is|are|remains?|stays?|goes))? (?:[ ](?:unchanged|the[ ]same|as[ ]before|as[ ]is|here|omitted))?
    """,
    re.I | re.VERBOSE,
)
_TITLE = re.compile(r"\w[\w ,.'?!-]*")
_DIVIDER = "======="


def stands_for_code(line: str) -> bool:
    """Returns whether a line is a bare `...`, or a comment that says that code is left out."""
    return _is_bare_ellipsis(line) or _says_code_is_omitted(line)


def check_nothing_omitted(edit_name: str, old_lines: Sequence[str], new_lines: Sequence[str]) -> None:
    """Raises if a new line such as `# ... rest unchanged ...` stands in for code."""
    known_lines = {line.strip() for line in old_lines}
    kept_count = sum(1 for line in new_lines if line.strip() and not stands_for_code(line))
    is_shorter = kept_count < sum(1 for line in old_lines if line.strip())
    for line in new_lines:
        # A bare `...` is also a stub's body, so it counts only where code has gone.
        is_stand_in = _says_code_is_omitted(line) or (is_shorter and _is_bare_ellipsis(line))
        if is_stand_in and line.strip() not in known_lines:
            raise InputError(f"{edit_name} leaves code out, and has “{line.strip()[:100]}” in its place.")


def check_no_marker_added(edit_name: str, search: Sequence[str], replace: Sequence[str]) -> None:
    """Raises if REPLACE holds a marker that SEARCH does not, as when two blocks have run together."""
    has_more_dividers = _count_dividers(replace) > _count_dividers(search)
    for index, line in enumerate(replace):
        is_stray_divider = has_more_dividers and line.rstrip() == _DIVIDER and not _is_title_rule(replace, index)
        if is_stray_divider or (MARKER.match(line) and line not in search):
            raise InputError(f"{edit_name} would write the marker “{line.strip()[:100]}” into the file.")


def _is_title_rule(lines: Sequence[str], index: int) -> bool:
    """Returns whether the `=======` at this index is the line below or above a title."""
    above = lines[index - 1].rstrip() if index else ""
    below = [line.rstrip() for line in lines[index + 1 : index + 3]]
    if not below:
        return False
    if _TITLE.fullmatch(above):
        return len(above) <= len(_DIVIDER) or not below[0]
    return _TITLE.fullmatch(below[0].strip()) is not None and below[1:] == [_DIVIDER]


def _count_dividers(lines: Sequence[str]) -> int:
    return sum(line.rstrip() == _DIVIDER for line in lines)


def _comment_text(line: str) -> str:
    """Returns the text of a short line that is only a comment, without brackets around it. Other lines give ""."""
    comment = _COMMENT.fullmatch(line) if len(line) <= 160 else None
    return comment["text"].strip(" \t()[]") if comment else ""


def _is_bare_ellipsis(line: str) -> bool:
    return _ELLIPSIS.fullmatch(_comment_text(line)) is not None


def _says_code_is_omitted(line: str) -> bool:
    text = _comment_text(line)
    is_doctest = line.lstrip().startswith("... ") and re.search(r"=|\w[(\[]|:$", text) is not None
    if _ELLIPSIS.match(text) and not is_doctest and _WORDS_FOR_OMITTED_CODE.search(text):
        return True
    return _SENTENCE_FOR_OMITTED_CODE.fullmatch(text.strip(" .…")) is not None
