"""This module splits a JavaScript example into its statements."""

from core.errors import InputError
from core.issue_examples.example import Step
from core.issue_examples.javascript.syntax import error_line, parsed
from core.issue_examples.tree_steps import steps_of_nodes


def split_javascript(script: str) -> list[Step]:
    read = parsed(script)
    if read is None:
        raise InputError(f"Line {error_line(script)} of the example is not JavaScript that Node.js can run.")
    return steps_of_nodes(read.statements, script.encode(), "//")
