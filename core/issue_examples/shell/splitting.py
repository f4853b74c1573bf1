"""This module splits a shell script into its commands."""

import tree_sitter_bash
from tree_sitter import Language, Parser

from core.errors import InputError
from core.issue_examples.example import Step
from core.issue_examples.tree_steps import first_error_line, steps_of_nodes


def split_shell(script: str) -> list[Step]:
    source = script.encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    if root.has_error:
        raise InputError(f"Line {first_error_line(root)} of the example is not a valid shell command.")
    if any(child.type == "&" for child in root.children):
        raise InputError("A command of the example cannot run in the background.")
    return steps_of_nodes([node for node in root.named_children if node.type != "comment"], source, "#")
