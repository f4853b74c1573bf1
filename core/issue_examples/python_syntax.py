"""This module parses the Python code of an issue, which is often not valid."""

import ast
import warnings


def parse(code: str) -> ast.Module:
    """Parses code. Whatever is wrong with it is raised as a SyntaxError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # An escape such as "\d" is the reporter's business.
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("the code is nested too deeply, or holds a character that Python forbids") from error


def parsed(code: str) -> ast.Module | None:
    try:
        return parse(code)
    except SyntaxError:
        return None
