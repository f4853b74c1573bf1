"""This module puts the Python code of an issue together as one script."""

import ast
import re
from dataclasses import dataclass, replace

from core.issue_examples.blocks import Block, blocks_of
from core.issue_examples.claim_comments import script_of
from core.issue_examples.example import IssueExample, Step
from core.issue_examples.project_names import ProjectNames
from core.issue_examples.python_blocks import is_diff, node_of, steps_in, why_left_out
from core.issue_examples.python_claims import with_output_block, with_prose, with_traceback
from core.issue_examples.python_imports import completion_of, imported_modules
from core.issue_examples.python_inline import inline_steps
from core.issue_examples.python_sessions import is_session
from core.issue_examples.python_tests import RUN_TEST, calls_of_tests
from core.issue_examples.stated_results import error_announced_in, introduces_expected, speaks_of_a_wish
from core.issue_examples.statements import is_safe_path
from core.issue_examples.tracebacks import error_in
from core.repo.snapshot import Snapshot
from core.wording import list_first_few

MAX_BLOCKS = 40
MAX_STEPS = 250

_FILE_NAME = re.compile(r"(?<![\w/.])\w[\w/-]{0,80}\.[a-z]{1,5}\b(?![.(]\w)")
"""This finds `rows.csv` and `app/models.py`."""


@dataclass
class _Part:
    """A _Part is a block that belongs to the example, with its statements."""

    block: Block
    steps: list[Step]


def python_example(issue_text: str, snapshot: Snapshot) -> IssueExample | None:
    """Returns the issue's Python code as an example, or None if it has none that uses the project."""
    project = ProjectNames(snapshot)
    if not project.packages:
        return None
    blocks = _without_repeats(blocks_of(issue_text))[:MAX_BLOCKS]
    files = _files_among(blocks, project)
    notes: list[str] = []
    parts, reported_error = _read_parts(
        [block for block in blocks if block.text + "\n" not in files.values()], project, notes
    )
    parts = _without_comparisons(parts, project, notes)
    steps = [step for part in _without_incomplete_remarks(parts, project, notes) for step in part.steps]
    steps += _runs_of_tests(steps, project)
    code = "\n".join(step.code for step in steps)
    if not completion_of(code, project).uses_project and RUN_TEST not in code and not files:
        steps = inline_steps(issue_text, "", project) or steps
    elif not any(step.reported or isinstance(node_of(step), (ast.Expr, ast.Assert)) for step in steps):
        steps += inline_steps(issue_text, code, project)
    return _completed(
        steps[:MAX_STEPS],
        project,
        IssueExample(script="", files=files, reported_error=reported_error, notes=tuple(notes)),
    )


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """Some exports hold an issue's text twice. Code that is repeated under other words may have another result."""
    unique: dict[tuple[str, str], Block] = {}
    for block in blocks:
        unique.setdefault((block.text, block.lead_in), block)
    return list(unique.values())


def _files_among(blocks: list[Block], project: ProjectNames) -> dict[str, str]:
    """Returns the blocks that have a file's name above them, and that another block imports or opens."""
    files = {}
    for block in blocks:
        first_line = block.text.partition("\n")[0]
        names = _FILE_NAME.findall(first_line if first_line.startswith("#") else block.lead_in[-200:])
        if not names or not is_safe_path(names[-1]) or is_session(block.text):
            continue
        path = names[-1]
        module = path.removesuffix(".py").replace("/", ".")
        # This finds `import shapes` and `from shapes import`, or else `"rows.csv"`.
        use = rf"\b(import|from) {re.escape(module)}\b" if path.endswith(".py") else rf"""['"]{re.escape(path)}['"]"""
        is_used = any(re.search(use, other.text) for other in blocks if other is not block)
        if is_used and not project.owns(module) and not re.search(use, block.text) and not error_in(block.text):
            files[path] = block.text + "\n"
    return files


def _read_parts(blocks: list[Block], project: ProjectNames, notes: list[str]) -> tuple[list[_Part], str]:
    """Returns the blocks of code, and the first error that belongs to none of their statements."""
    parts: list[_Part] = []
    loose_errors = []
    previous: Block | None = None
    for block in blocks:
        steps = steps_in(block, follows_code=bool(parts))
        if steps and (reason := why_left_out(block, steps, project, is_first=previous is None)):
            notes.append(f"The block that starts with `{steps[0].code.splitlines()[0][:60]}` is left out as {reason}.")
        elif steps and parts and speaks_of_a_wish(block.lead_in) and is_session(block.text):
            _add_wished_session(parts, _Part(block, steps))
        elif steps:
            parts.append(_Part(block, with_prose(steps, block.after)))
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


def _give_error_to_a_statement(parts: list[_Part], block: Block) -> bool:
    for part in reversed(parts):
        if steps := with_traceback(part.steps, block.text):
            part.steps = steps
            return True
    return False


def _add_wished_session(parts: list[_Part], wished: _Part) -> None:
    """A session under "I would expect" does not show what happens. It says what is expected of the same statements."""
    earlier = parts[-1].steps
    earlier_codes = [step.code for step in earlier]
    repeats_earlier = all(earlier_codes.count(step.code) == 1 for step in wished.steps)
    if not repeats_earlier:
        parts.append(_Part(wished.block, [replace(step, reported="") for step in wished.steps]))
    elif introduces_expected(wished.block.lead_in):
        for step in wished.steps:
            position = earlier_codes.index(step.code)
            if step.reported and step.reported != earlier[position].reported and "..." not in step.reported:
                earlier[position] = replace(earlier[position], expected=step.reported)


def _without_comparisons(parts: list[_Part], project: ProjectNames, notes: list[str]) -> list[_Part]:
    """Leaves out a last block that stands on its own and uses only other libraries, as in "NumPy does this"."""
    if len(parts) < 2 or _runs_of_tests(parts[-1].steps, project):
        return parts
    code = _code_of(parts[-1:])
    completion = completion_of(code, project)
    stands_alone = imported_modules(code) and not completion.unknown and not completion.statements
    if completion.uses_project or not stands_alone or not completion_of(_code_of(parts[:-1]), project).uses_project:
        return parts
    notes.append("The last block is left out because it does not use the project.")
    return parts[:-1]


def _without_incomplete_remarks(parts: list[_Part], project: ProjectNames, notes: list[str]) -> list[_Part]:
    """Leaves out a block with unknown names of which nothing is stated, if another block shows the bug."""
    has_claims = [any(step.reported or step.expected for step in part.steps) for part in parts]
    if not any(has_claims):
        return parts
    last_with_claims = max(position for position, has in enumerate(has_claims) if has)
    kept = parts[: last_with_claims + 1]
    for part in parts[last_with_claims + 1 :]:
        known = completion_of(_code_of(kept), project).unknown
        unknown = [name for name in completion_of(_code_of([*kept, part]), project).unknown if name not in known]
        if unknown:
            notes.append(f"A block is left out because nothing defines {list_first_few(unknown)}.")
        else:
            kept.append(part)
    return kept


def _code_of(parts: list[_Part]) -> str:
    return "\n".join(step.code for part in parts for step in part.steps)


def _runs_of_tests(steps: list[Step], project: ProjectNames) -> list[Step]:
    """Returns a statement for each test that the reporter does not call. A test runner's own bugs need the runner."""
    called = {step.code.partition("(")[0] for step in steps}
    nodes = [node for node in map(node_of, steps) if getattr(node, "name", "") not in called]
    calls = [call for node in nodes for call in calls_of_tests(node, always_with_runner=project.owns("pytest"))]
    return [Step(call) for call in dict.fromkeys(calls)]


def _completed(steps: list[Step], project: ProjectNames, example: IssueExample) -> IssueExample | None:
    """Puts the missing imports before the steps, and makes them the example's script."""
    code = "\n".join(step.code for step in steps)
    completion = completion_of(code, project)
    files_use_project = any(
        project.owns(module) for text in example.files.values() for module in imported_modules(text)
    )
    tests_the_runner = RUN_TEST in code and project.owns("pytest")
    if not steps or not (completion.uses_project or files_use_project or tests_the_runner):
        return None
    notes = list(example.notes)
    if completion.statements:
        notes.insert(0, f"These lines are added: {'; '.join(f'`{line}`' for line in completion.statements)}.")
    if completion.unknown:
        notes.append(f"Nothing defines {list_first_few(completion.unknown)}.")
    script = script_of([*map(Step, completion.statements), *steps])
    return example.but(script=script, notes=tuple(notes))
