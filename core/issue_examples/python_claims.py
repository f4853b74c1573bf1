"""This module gives the statements of a block the results that the issue states outside that block."""

import ast
import re
from dataclasses import replace

from core.issue_examples.blocks import Block
from core.issue_examples.example import Step
from core.issue_examples.python_blocks import node_of
from core.issue_examples.stated_results import (
    introduces_expected,
    introduces_output,
    is_value,
    speaks_of_a_wish,
    stated_in_prose,
)
from core.issue_examples.tracebacks import error_in, is_traceback
from core.issue_examples.unfenced import is_prose

MAX_CLAIM_CHARACTERS = 4000
MAX_LINES_BEFORE_OUTPUT = 2

_LABELLED_OUTPUT = re.compile(r"(output|result): *(?P<text>\S.*)", re.I)


def with_prose(steps: list[Step], prose: str) -> list[Step]:
    """Adds what the words below a block say of its result."""
    prose = prose.lstrip("\n")
    stated = stated_in_prose(prose)
    labelled = _LABELLED_OUTPUT.match(prose)
    if labelled and not stated.reported and not is_prose(labelled["text"]):
        stated = stated._replace(reported=labelled["text"])
    # A section such as "Expected behaviour" is about the example too, even if other sections come first.
    lines = prose.split("\n")
    section = next((number for number, line in enumerate(lines) if introduces_expected(line)), None)
    if not stated.expected and section is not None:
        text = "\n".join(lines[section + 1 :]).strip()
        is_only_a_value = text.startswith("`") and text.partition("\n")[0].rstrip(".").endswith("`")
        stated = stated._replace(expected=stated_in_prose(f"Expected {text}" if is_only_a_value else text).expected)
    steps = _with_reported(steps, stated.reported) if stated.reported else steps
    return _with_expected(steps, stated.expected) if stated.expected else steps


def with_output_block(steps: list[Step], block: Block, follows_directly: bool) -> list[Step]:
    """Adds a block that is not code, if it is the output of these statements or the output that is expected."""
    text = block.text[:MAX_CLAIM_CHARACTERS]
    if introduces_expected(block.lead_in):
        is_whole = "..." not in text and not is_traceback(text) and len(block.text) <= MAX_CLAIM_CHARACTERS
        could_be_shown = is_value(text) or prints(steps[-1]) or (text.startswith("<") and text.endswith(">"))
        return _with_expected(steps, text) if is_whole and could_be_shown else steps
    if speaks_of_a_wish(block.lead_in) or not follows_directly:
        return steps
    is_far_below = block.before.count("\n") > MAX_LINES_BEFORE_OUTPUT and not introduces_output(block.heading)
    if block.before and (is_far_below or not introduces_output(block.lead_in)):
        return steps
    printing = [position for position, step in enumerate(steps) if prints(step) and step.code != "print()"]
    lines = [line for line in text.split("\n") if line.strip()]
    if len(printing) <= 1:
        return _with_reported(steps, text)
    steps = list(steps)
    if len(printing) == len(lines):
        for position, line in zip(printing, lines, strict=True):
            steps[position] = replace(steps[position], reported=steps[position].reported or line)
    return steps


def with_traceback(steps: list[Step], traceback: str) -> list[Step] | None:
    """Gives the error to the statement that the traceback quotes. Returns None if it quotes none."""
    quoted = {line.strip().lstrip("->0123456789").strip() for line in traceback.split("\n") if _may_quote(line)}
    for position in reversed(range(len(steps))):
        step = steps[position]
        if (
            step.code.partition("\n")[0] in quoted
            and not step.reported
            and not step.code.startswith(("def ", "class "))
        ):
            return [*steps[:position], replace(step, reported=error_in(traceback)), *steps[position + 1 :]]
    return None


def _may_quote(line: str) -> bool:
    """IPython also shows the numbered lines around the one that failed, which has an arrow."""
    return not line.strip().partition(" ")[0].isdigit()


def prints(step: Step) -> bool:
    return isinstance(node_of(step), ast.Expr) and step.code.partition("(")[0].endswith("print")


def _with_reported(steps: list[Step], text: str) -> list[Step]:
    last = steps[-1]
    if last.reported or not isinstance(node_of(last), (ast.Expr, ast.Assign, ast.For, ast.With, ast.Try)):
        return steps
    return [*steps[:-1], replace(last, reported=error_in(text) or text)]


def _with_expected(steps: list[Step], text: str) -> list[Step]:
    """An expected result belongs to the last statement, and only if no other one shows a result too."""
    *others, last = steps
    is_ambiguous = any(step.reported or step.expected or prints(step) or _is_like(step, last) for step in others)
    is_only_a_part = last.reported.startswith(("'", '"')) and not text.startswith(("'", '"', "raises "))
    if (
        is_ambiguous
        or is_only_a_part
        or last.expected
        or text == last.reported
        or not isinstance(node_of(last), ast.Expr)
    ):
        return steps
    return [*others, replace(last, expected=text)]


def _is_like(step: Step, last: Step) -> bool:
    """Two calls of one function are usually a case that works and one that does not, in either order."""
    return isinstance(node_of(step), ast.Expr) and step.code.partition("(")[0] == last.code.partition("(")[0]
