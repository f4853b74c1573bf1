"""This module finds the text between a pair of fences, in the markup of Markdown, Jira, Trac or HTML."""

import re
from typing import NamedTuple

from core.issue_examples.unfenced import is_telling_statement

MAX_LINES_IN_BACKTICKS = 60

_FENCE = re.compile(r"(?P<prose>.*?)(?P<mark>`{3,}+|~{3,}+)(?P<rest>[^`]*)")
"""This matches "```python", and also "Try this: ```"."""
_LANGUAGE = re.compile(r"\{?\.?(?P<language>[\w+#.-]*)\}?(:\S+| +(\{|\w+=).*| +\S+\.\w+)?")
"""This matches `python`, `python title="a.py"` and `python a.py`. Any other text on a fence is a line of code."""
_JIRA_FENCE = re.compile(r"\{(?P<tag>code|noformat)(:(?P<language>\w+))?[^}]*\}")
"""This matches `{code:python}` and `{noformat}`."""


class Fenced(NamedTuple):
    """A Fenced holds the lines between two fences."""

    lines: list[str]
    end: int
    """This is the position after the closing fence."""
    language: str = ""
    prose: str = ""
    """These words precede the opening fence on its line."""


def fenced_at(lines: list[str], start: int) -> Fenced | None:
    """Returns the block whose fence opens on this line. A fence that is never closed reaches to the end."""
    line = lines[start].strip()
    if line == "<pre>":
        return _up_to("</pre>", lines, start)
    if line == "{{{" or line.startswith("{{{#!"):
        return _trac_block(lines, start)
    if jira := _JIRA_FENCE.fullmatch(line):
        return _up_to("{" + jira["tag"] + "}", lines, start)._replace(language=(jira["language"] or "").lower())
    return _markdown_block(lines, start) or _block_in_backticks(lines, start)


def _up_to(closing_mark: str, lines: list[str], start: int) -> Fenced:
    for position in range(start + 1, len(lines)):
        line = lines[position]
        if line.lstrip().startswith(closing_mark):
            return Fenced(lines[start + 1 : position], position + 1)
        if closing_mark == "```" and line.endswith(closing_mark):
            return Fenced([*lines[start + 1 : position], line.removesuffix(closing_mark)], position + 1)
    return Fenced(lines[start + 1 :], len(lines))


def _trac_block(lines: list[str], start: int) -> Fenced:
    """Trac names the language as `#!python`, on the fence or on the next line."""
    block = _up_to("}}}", lines, start)
    if block.lines and re.fullmatch(r"#!\w+", block.lines[0]):
        return Fenced(block.lines[1:], block.end, block.lines[0].removeprefix("#!").lower())
    return block._replace(language=lines[start].partition("#!")[2].lower())


def _markdown_block(lines: list[str], start: int) -> Fenced | None:
    line = lines[start]
    has_one_mark = line.count("```") == 1 or line.lstrip().startswith(("````", "~~~"))
    is_underline = line.startswith("~" * 5)
    fence = _FENCE.fullmatch(line) if has_one_mark and not is_underline and line.count("`") <= 20 else None
    if not fence:
        return None
    block = _up_to(fence["mark"], lines, start)._replace(prose=fence["prose"])
    if named := _LANGUAGE.fullmatch(fence["rest"].strip()):
        return block._replace(language=named["language"].lower())
    if fence["prose"].strip():
        return None  # The sentence only mentions a fence.
    return block._replace(lines=[fence["rest"].strip(), *block.lines])


def _block_in_backticks(lines: list[str], start: int) -> Fenced | None:
    """Reporters also put whole lines of code between the backticks that are meant for a few words."""
    first_line = lines[start].lstrip("`")
    if first_line == lines[start] or "`" in first_line.rstrip("`"):
        return None
    content = [first_line, *lines[start + 1 : start + MAX_LINES_IN_BACKTICKS]]
    last = next((position for position, line in enumerate(content) if "`" in line), None)
    if last is None or "`" in content[last].rstrip("`"):
        return None
    content = [*content[:last], content[last].rstrip("`")]
    code = next((line.strip() for line in content if line.strip()), "")
    is_only_a_name = last == 0 and not any(sign in code for sign in ("(", "=", "import "))
    if is_only_a_name or not (code.startswith(">>>") or is_telling_statement(code)):
        return None
    return Fenced(content, start + last + 1)
