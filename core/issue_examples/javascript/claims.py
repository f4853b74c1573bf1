"""This module reads what a reporter's comments say a JavaScript statement gives, and what it should give."""

import re

from core.issue_examples.javascript.syntax import parsed, walk
from core.issue_examples.stated_results import Stated

MAX_COMMENT_CHARACTERS = 600

_ERROR = re.compile(
    r"(?:Uncaught |throws? (?:an? )?|Thrown: )?"
    r"(?P<error>(?:[A-Z]\w*)?Error)(?: \[\w+\])?(?P<message>:.*)?"
)
"""This matches `Uncaught TypeError: x is not a function` and `throws a RangeError`."""
_EXPECTED = re.compile(
    r"(?:^|[,;(-] ?|\bbut )(?:it |this )?"
    r"(?:should (?:be|return|print|output|log)|expected(?: result| output)?)[:=]? (.+)",
    re.I,
)
"""This finds the end of `5, should be 4` and of `expected: 4, got 5`."""
_REPORTED = re.compile(
    r"(?:^|[,;] ?|\bbut )"
    r"(?:(?:outputs?|result|actual(?:ly)?|returns|gives|prints|logs|got|received):? |[-=]*> ?|→ ?)(.+)",
    re.I,
)
"""This finds the end of `=> 5` and of `expected 4, got 5`."""
_CLAUSE_BREAK = re.compile(r"[,;]? [(-]? ?(?:but|got|not|instead|should|expected|actual|received|wrong)\b|[.!]+$", re.I)
_DOUBT = re.compile(r"\?|\b(maybe|perhaps|probably|ideally|either|or|if|unless|like)\b", re.I)
_LITERAL_PARTS = frozenset(
    ("program", "expression_statement", "parenthesized_expression", "array", "object", "pair", "property_identifier")
) | {"string", "string_fragment", "escape_sequence", "number", "true", "false", "null", "undefined", "unary_expression"}


def stated_in_comment(comment: str) -> Stated:
    """Reads a comment without its `//`."""
    comment = comment.strip()[:MAX_COMMENT_CHARACTERS]
    expected = ""
    if (found := _EXPECTED.search(comment)) and not _DOUBT.search(comment):
        expected = _value_at_start(found[1])
    found = _REPORTED.search(comment)
    rest = found[1] if found else comment
    reported = error_in(rest) or _value_at_start(rest)
    return Stated(reported, expected if expected != reported else "")


def error_in(text: str) -> str:
    """Returns the first error in what Node.js or a browser has printed, such as `TypeError: x is not a function`."""
    for line in text.split("\n")[:20]:
        if found := _ERROR.fullmatch(line.strip()):
            return found["error"] + (found["message"] or "")
    return ""


def _value_at_start(text: str) -> str:
    text = text.strip().strip("`")
    for value in (text, _CLAUSE_BREAK.split(text)[0].strip().strip("`")):
        if is_value(value):
            return value
    return ""


def is_value(text: str) -> bool:
    """Tells whether the text is a whole literal, such as `[1, {a: null}]`."""
    script = parsed(f"({text}\n)")
    if script is None or len(script.statements) != 1:
        return False
    return all(node.type in _LITERAL_PARTS or node.text in (b"NaN", b"Infinity") for node in walk(script.root))
