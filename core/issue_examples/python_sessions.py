"""This module reads a session of Python or IPython, with its prompts and its output."""

import re
import textwrap
from dataclasses import dataclass, field, replace

from core.errors import InputError
from core.issue_examples.claim_comments import claims_in, script_of
from core.issue_examples.example import Step
from core.issue_examples.python_repairs import is_unfinished
from core.issue_examples.python_scripts import ReadCode, read_script
from core.issue_examples.python_syntax import parsed
from core.issue_examples.stated_results import stated_in_comment
from core.issue_examples.tracebacks import error_in, is_traceback
from core.issue_examples.unfenced import is_prose, is_telling_statement

MAX_INPUT_LINES = 120

_PROMPT = re.compile(r"(?P<margin>\s*)(>>>(?!>) ?|In ?\[[\d ]*\]: ?|\(Pdb\) |ipdb> )(?P<code>.*)")
_CONTINUATION = re.compile(r"\s*\.{3,}:? ?(?P<code>.*)")
"""This matches `...     return 1` and IPython's `   ...:     return 1`."""
_OUT = re.compile(r"Out ?\[\d*\]: ?")
_REMARK = re.compile(r"(?<=\S)\s+(#|<-+|<=+(?= [a-zA-Z]{3}))\s(?P<words>[^'\"]*|.*(should|expect).*)$")
"""This finds the remark in the output line `5  # should be 4`."""


@dataclass
class _Exchange:
    """An _Exchange is what was typed at one prompt, with the lines that follow it."""

    margin: str
    typed: list[str]
    is_cell: bool = False
    """In a notebook's cell, the code starts below the prompt."""
    output: list[str] = field(default_factory=list)


def is_session(text: str) -> bool:
    """Some reporters write `>>>` before the results of a plain script. That is no session."""
    lines = text.split("\n")
    prompts = [(position, prompt) for position, line in enumerate(lines) if (prompt := _PROMPT.match(line))]
    return not all(position and _is_result_of(lines[position - 1], prompt[0]) for position, prompt in prompts)


def _is_result_of(previous_line: str, prompted_line: str) -> bool:
    if not prompted_line.startswith(">>> ") or not previous_line.endswith(")") or not parsed(previous_line):
        return False
    code = prompted_line.removeprefix(">>> ")
    is_printed = previous_line.startswith("print(") and not code.startswith(("print", "import ", "from "))
    return is_printed or not is_telling_statement(code)


def script_from_pasted_text(text: str) -> str:
    """Turns a session into a script, whose output becomes `# reported:`. It leaves any other text as it is."""
    if parsed(text) or not is_session(text):
        return textwrap.dedent(text) if not parsed(text) else text
    read = read_session(text)
    if read.unread:
        raise InputError(f"This line of the example is not valid Python: {read.unread[0].strip()[:200]}")
    return script_of(read.steps)


def read_session(text: str) -> ReadCode:
    """Returns the session's statements. Its `unread` lines are those that were typed at a prompt, and are not valid."""
    lines = text.split("\n")
    first_prompt = next(position for position, line in enumerate(lines) if _PROMPT.match(line))
    above = read_script("\n".join(lines[:first_prompt]))
    is_banner = len(above.unread) >= len(above.steps)
    session = ReadCode(steps=[] if is_banner else above.steps)
    for exchange in _exchanges(lines[first_prompt:]):
        read = read_script("\n".join(exchange.typed))
        session.unread += read.unread
        if read.steps and not read.unread:
            session.steps += [*read.steps[:-1], _with_output(read.steps[-1], exchange.output)]
    return session


def _exchanges(lines: list[str]) -> list[_Exchange]:
    exchanges: list[_Exchange] = []
    for line in lines:
        prompt = _PROMPT.fullmatch(line)
        last = exchanges[-1] if exchanges else None
        may_go_on = last is not None and not last.output and len(last.typed) < MAX_INPUT_LINES
        if prompt and last and may_go_on and _is_part_of(last.typed, prompt["code"]):
            last.typed.append(prompt["code"])
        elif prompt:
            is_cell = not prompt["code"] and line.lstrip().startswith("In")
            exchanges.append(_Exchange(prompt["margin"], [prompt["code"]], is_cell))
        elif last and may_go_on and (continuation := _CONTINUATION.fullmatch(line)):
            last.typed.append(continuation["code"])
        elif last and may_go_on and not _OUT.match(line) and _is_part_of(last.typed, line.removeprefix(last.margin)):
            last.typed.append(line.removeprefix(last.margin))
        elif last and may_go_on and last.is_cell and not (_OUT.match(line) or is_traceback(line)):
            last.typed.append(line)
        elif last:
            last.output.append(line.removeprefix(last.margin))
    return exchanges


def _is_part_of(typed: list[str], line: str) -> bool:
    """Says whether a line without `...` still belongs to what was typed."""
    if is_unfinished("\n".join(typed)):
        return True
    is_in_body = len(typed) > 1 and typed[0].rstrip().endswith(":") and bool(typed[-1].strip())
    return is_in_body and line.startswith((" ", "\t", "else:", "elif ", "except", "finally:"))


def _with_output(step: Step, lines: list[str]) -> Step:
    text = "\n".join(lines)
    if error := error_in(text):
        return replace(step, reported=error)
    if is_traceback(text):
        return step
    output: list[str] = []
    comments: list[str] = []
    for line in lines:
        follows_a_gap = bool(output) and not output[-1]
        if follows_a_gap and is_prose(line):
            break
        if line.startswith("# ") or (comments and line.startswith("#")):
            comments.append(line)
        elif out := _OUT.match(line):
            # IPython indents no further line of the value, and what stands above it was printed.
            output = [line[out.end() :]]
        else:
            output.append(line)
    while output and not output[-1].strip():
        output.pop()
    remarks = [comment.removeprefix("#") for comment in comments if lines[lines.index(comment) - 1].strip()]
    if output and len(output[-1]) < 1000 and (remark := _REMARK.search(output[-1])):
        output[-1] = output[-1][: remark.start()]
        remarks.insert(0, remark["words"])
    reported = textwrap.dedent("\n".join(output)).strip("\n") or step.reported
    candidates = [step.expected, *(stated_in_comment(remark).expected for remark in remarks)]
    expected = next((text for text in candidates if text), "") or claims_in(comments)[1]
    return replace(step, reported=reported, expected=expected)
