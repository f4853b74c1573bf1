"""This module reads the Python code inside an issue's sentences, as in "`half(3)` returns `1`"."""

import ast
import re
from collections.abc import Iterator

from core.issue_examples.blocks import Block, inline_blocks_of, prose_of
from core.issue_examples.example import Step
from core.issue_examples.project_names import ProjectNames
from core.issue_examples.python_blocks import node_of
from core.issue_examples.python_imports import completion_of
from core.issue_examples.python_scripts import read_script
from core.issue_examples.python_syntax import parsed
from core.issue_examples.stated_results import stated_in_prose
from core.issue_examples.tracebacks import error_in

MAX_PIECES = 30
MAX_CALL_CHARACTERS = 200

_BEFORE_A_VALUE = re.compile(
    r"\b(return\w*|giv\w+|prints?|outputs?|yields?|produc\w+|get|got|is|be|to|of|than|expect\w*|not|or):?\s*$", re.I
)
"""This finds the words after which code is a result, as in "gives" and "instead of"."""
_START_OF_CALL = re.compile(r"(?<![\w.`'\"/])[A-Za-z_][\w.]*\(")


def inline_steps(issue_text: str, earlier_code: str, project: ProjectNames) -> list[Step]:
    """Returns the pieces that can run after `earlier_code`. Calls without backticks count only if no piece does."""
    quoted = _runnable_steps(inline_blocks_of(issue_text), earlier_code, project)
    return quoted or _runnable_steps(list(_unquoted_calls(issue_text)), earlier_code, project)


def _runnable_steps(blocks: list[Block], earlier_code: str, project: ProjectNames) -> list[Step]:
    steps: list[Step] = []
    candidates = [block for block in blocks if any(sign in block.text for sign in ("(", "=", "import "))]
    for block in candidates[:MAX_PIECES]:
        read = read_script(block.text.removeprefix(">>> "))
        if read.unread or not read.steps or _BEFORE_A_VALUE.search(block.before) or not _is_telling(read.steps[-1]):
            continue
        completion = completion_of("\n".join([earlier_code, *(step.code for step in steps + read.steps)]), project)
        if completion.unknown:
            continue
        stated = stated_in_prose(block.after)
        last = read.steps[-1]
        reported = last.reported or error_in(stated.reported) or stated.reported
        expected = last.expected or (stated.expected if isinstance(node_of(last), ast.Expr) else "")
        same_code = next((step for step in steps if step.code == last.code), None)
        if same_code is None:
            steps += [*read.steps[:-1], Step(last.code, reported, expected)]
        elif not same_code.reported and not same_code.expected:
            steps[steps.index(same_code)] = Step(last.code, reported, expected)
    return steps if any(isinstance(node_of(step), ast.Expr) for step in steps) else []


def _is_telling(step: Step) -> bool:
    """`save()` only names a function, `f(...)` leaves something out, and `strict=True` is an argument."""
    node = node_of(step)
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return True
    calls = [part for part in ast.walk(node) if isinstance(part, ast.Call)]
    has_arguments = any(call.args or call.keywords for call in calls)
    return isinstance(node, (ast.Expr, ast.Assign)) and has_arguments and "..." not in step.code


def _unquoted_calls(issue_text: str) -> Iterator[Block]:
    """Yields `half(3)` for the words "half(3) is wrong". Only the first lines are read, where the bug is stated."""
    for line in prose_of(issue_text)[:5000].split("\n")[:10]:
        position = 0
        while not line.startswith((" ", "\t")) and (start := _START_OF_CALL.search(line, position)):
            text = line[start.start() : start.start() + MAX_CALL_CHARACTERS]
            ends = [end for end in range(len(text), 0, -1) if text[end - 1] == ")"][-10:]
            code = next((text[:end] for end in ends if _is_one_call(text[:end])), "")
            position = start.start() + len(code) if code else start.end()
            if code:
                yield Block(code, before=line[: start.start()], after=line[position:], kind="inline")


def _is_one_call(code: str) -> bool:
    module = parsed(code)
    match module.body if module else None:
        case [ast.Expr(ast.Call())]:
            return True
    return False
