"""This module rewrites pasted lines that are almost Python: magics, old prints and results behind arrows."""

import re
import textwrap

from core.issue_examples.python_syntax import parse, parsed

MAX_REPAIRED_LINE_CHARACTERS = 500

_OLD_PRINT = re.compile(
    r"(?P<start>\s*(?:[^#'\"]*: )?)print +(?P<values>[^\s(=].*?|\(.*\) *[^\s#].*?)(?P<end> +#[^'\"]*)?"
)
"""This matches Python 2's `print x, y  # why`."""
_TIMING_MAGIC = re.compile(r"^%(time|timeit|prun)( -\w ?\d+)* +")
_OTHER_MAGIC = re.compile(r"%{1,2}[a-z]+\b.*|![a-z].*|[\w.]+\?{1,2}")
"""This matches `%matplotlib inline`, `!pip list` and `len?`."""
_UNFINISHED = ("never closed", "unexpected EOF", "expected an indented block", "triple-quoted", "expected 'except'")
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_RESULT_LINE = re.compile(r"(>{2,3}|[-=]+>) +(?P<result>.+)")
"""This matches `=> 5` and `>> 5`."""
_ARROW = re.compile(r" [-=]+> ")
_POINTING_REMARK = re.compile(r" <[-=]{2,} (?=[A-Za-z]+ [A-Za-z])")
"""This finds the start of `<--- this is wrong`, which Python may read as a comparison."""


def is_unfinished(code: str) -> bool:
    """Says whether further lines could make this code valid."""
    try:
        parse(code)
    except SyntaxError as error:
        last_line = code.rstrip().rpartition("\n")[2]
        return any(words in error.msg for words in _UNFINISHED) or last_line.startswith("@") or code.endswith("\\")
    return False


def repaired(text: str) -> str:
    """Valid code is left as it is."""
    text = "\n".join(_with_remark_as_comment(line) for line in textwrap.dedent(text).split("\n"))
    if parsed(text):
        return text
    return "\n".join(_repaired_line(line) for line in text.split("\n"))


def _with_remark_as_comment(line: str) -> str:
    code, *remark = _POINTING_REMARK.split(line, maxsplit=1)
    return f"{code}  # {remark[0]}" if remark and parsed(code.strip()) else line


def _repaired_line(line: str) -> str:
    code = line.lstrip()
    line = _TIMING_MAGIC.sub("", line[: len(line) - len(code)].expandtabs(4) + code)
    if _OTHER_MAGIC.fullmatch(line):
        return ""
    if result := _RESULT_LINE.fullmatch(line):
        return f"Output: {result['result']}"
    if len(line) > MAX_REPAIRED_LINE_CHARACTERS or parsed(code):
        return line
    line = line.translate(_STRAIGHT_QUOTES)
    before_arrow, *after_arrow = _ARROW.split(line, maxsplit=1)
    if after_arrow and "(" in before_arrow and parsed(before_arrow):
        return f"{before_arrow}  # => {after_arrow[0]}"
    if line.endswith("`") and line.count("`") == 1:
        line = line[:-1]
    if code.count("print ") == 1 and (old := _OLD_PRINT.fullmatch(line)):
        return f"{old['start']}print({old['values']}){old['end'] or ''}"
    return line
