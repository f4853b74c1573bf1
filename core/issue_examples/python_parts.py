"""This module goes through an issue's blocks, and joins each block of Python code with its results."""

import ast
from dataclasses import dataclass, replace

from core.issue_examples.blocks import Block
from core.issue_examples.example import Step
from core.issue_examples.project_names import ProjectNames
from core.issue_examples.python_blocks import invalid_lines_in, is_diff, node_of, steps_in, why_left_out
from core.issue_examples.python_claims import prints, with_output_block, with_prose, with_traceback
from core.issue_examples.python_imports import completion_of, imported_modules
from core.issue_examples.python_sessions import is_session
from core.issue_examples.python_tests import calls_of_tests
from core.issue_examples.stated_results import (
    error_announced_in,
    introduces_expected,
    speaks_of_a_wish,
    speaks_of_the_past,
)
from core.issue_examples.tracebacks import error_in
from core.wording import list_first_few


@dataclass
class Part:
    """A Part is a block that belongs to the example, with its statements."""

    block: Block
    steps: list[Step]


def read_parts(blocks: list[Block], project: ProjectNames, notes: list[str]) -> tuple[list[Part], str]:
    """Returns the blocks of code, and the first error that belongs to none of their statements."""
    parts: list[Part] = []
    loose_errors = []
    previous: Block | None = None
    for block in blocks:
        steps = steps_in(block, follows_code=bool(parts), follows_print=bool(parts) and prints(parts[-1].steps[-1]))
        notes += [f"`{line[:60]}` is left out because it is not valid Python." for line in invalid_lines_in(block)[:3]]
        if steps and (reason := why_left_out(block, steps, project, is_first=previous is None)):
            notes.append(f"The block that starts with `{steps[0].code.splitlines()[0][:60]}` is left out as {reason}.")
        elif steps and parts and speaks_of_a_wish(block.lead_in) and is_session(block.text):
            _add_wished_session(parts, Part(block, steps))
        elif steps and speaks_of_the_past(block.lead_in):
            parts.append(Part(block, [replace(step, reported="") for step in steps]))
        elif steps:
            parts.append(Part(block, with_prose(steps, block.after)))
        elif speaks_of_the_past(block.lead_in):
            continue  # The output of the present version may follow, as if it stood right below the code.
        elif error_in(block.text) and not speaks_of_a_wish(block.lead_in):
            if not _give_error_to_a_statement(parts, block):
                loose_errors.append(error_in(block.text))
            if parts and parts[-1].block is previous:
                parts[-1].steps = with_prose(parts[-1].steps, block.after)
        elif parts and not is_diff(block):
            follows_directly = parts[-1].block is previous
            parts[-1].steps = with_output_block(parts[-1].steps, block, follows_directly)
            if follows_directly:
                parts[-1].steps = with_prose(parts[-1].steps, block.after)
        previous = block
    announced = [error_announced_in(words) for part in parts for words in (part.block.lead_in, part.block.after)]
    is_placed = any(error_in(step.reported) for part in parts for step in part.steps)
    return parts, next(filter(None, loose_errors if is_placed else loose_errors + announced), "")


def _give_error_to_a_statement(parts: list[Part], block: Block) -> bool:
    for part in reversed(parts):
        if steps := with_traceback(part.steps, block.text):
            part.steps = steps
            return True
    return False


def _add_wished_session(parts: list[Part], wished: Part) -> None:
    """A session under "I would expect" does not show what happens. It says what is expected of the same statements."""
    earlier = parts[-1].steps
    earlier_codes = [step.code for step in earlier]
    repeats_earlier = all(earlier_codes.count(step.code) == 1 for step in wished.steps)
    if not repeats_earlier:
        parts.append(Part(wished.block, [replace(step, reported="") for step in wished.steps]))
    elif introduces_expected(wished.block.lead_in):
        for step in wished.steps:
            position = earlier_codes.index(step.code)
            if step.reported and step.reported != earlier[position].reported and "..." not in step.reported:
                earlier[position] = replace(earlier[position], expected=step.reported)


def without_side_remarks(parts: list[Part], project: ProjectNames, notes: list[str]) -> list[Part]:
    """Leaves out the blocks that would keep the example from running, if the others show a result without them."""
    if len(parts) > 1 and _is_about_another_library(parts[-1], project) and _uses_project(parts[:-1], project):
        notes.append("The last block is left out because it does not use the project.")
        parts = parts[:-1]
    unknown = completion_of(_code_of(parts), project).unknown
    for part in reversed(parts):
        if not unknown or _has_claims(part):
            continue
        others = [other for other in parts if other is not part]
        rest = completion_of(_code_of(others), project)
        if set(rest.unknown) < set(unknown) and rest.uses_project and any(map(_shows_a_result, others)):
            names = [name for name in unknown if name not in rest.unknown]
            notes.append(f"A block is left out because nothing defines {list_first_few(names)}.")
            parts = others
            unknown = rest.unknown
    return parts


def _is_about_another_library(part: Part, project: ProjectNames) -> bool:
    """Such a block stands on its own, as after "NumPy does it like this"."""
    code = _code_of([part])
    completion = completion_of(code, project)
    stands_alone = bool(imported_modules(code)) and not completion.unknown and not completion.statements
    has_tests = any(calls_of_tests(node_of(step), always_with_runner=False) for step in part.steps)
    return stands_alone and not completion.uses_project and not has_tests


def _uses_project(parts: list[Part], project: ProjectNames) -> bool:
    return completion_of(_code_of(parts), project).uses_project


def _has_claims(part: Part) -> bool:
    return any(step.reported or step.expected for step in part.steps)


def _shows_a_result(part: Part) -> bool:
    return _has_claims(part) or any(isinstance(node_of(step), (ast.Expr, ast.Assert)) for step in part.steps)


def _code_of(parts: list[Part]) -> str:
    return "\n".join(step.code for part in parts for step in part.steps)
