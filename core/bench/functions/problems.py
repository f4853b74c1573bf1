"""This module reads problems of one function each, in HumanEval's form or in MBPP's."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from core.errors import InputError
from core.formats.tables import read_table
from core.records import storable
from core.repo.languages.python import parse

_HUMANEVAL_FIELDS = ("task_id", "prompt", "entry_point", "canonical_solution", "test")


@dataclass(frozen=True)
class FunctionProblem:
    """A FunctionProblem holds a function to be written, with its published solution and tests."""

    id: str
    stub: str
    """This is the file up to the end of the function's docstring."""
    function: str
    solution: str
    """This is the whole file."""
    tests: str
    """This is a script that raises an exception if the function is wrong."""


def read_problems(data: bytes, name: str) -> list[FunctionProblem]:
    problems: dict[str, FunctionProblem] = {}
    for number, row in enumerate(read_table(data, name, ["task_id"]), 1):
        try:
            problem = _from_mbpp(row) if "test_list" in row else _from_humaneval(row)
        except InputError as error:
            raise InputError(f"{name}, problem {number} {error}") from error
        if problems.setdefault(problem.id, problem) != problem:
            raise InputError(f"{name} has two problems called {problem.id}.")
    if not problems:
        raise InputError(f"{name} holds no problem.")
    return list(problems.values())


def _required_texts(row: Mapping[str, Any], *fields: str) -> list[str]:
    for field in fields:
        if row.get(field) in (None, ""):
            raise InputError(f"has no {field}. It needs HumanEval's fields, or MBPP's.")
    return [storable(str(row[field])) for field in fields]


def _from_humaneval(row: Mapping[str, Any]) -> FunctionProblem:
    task_id, stub, entry_point, body, tests = _required_texts(row, *_HUMANEVAL_FIELDS)
    function = entry_point.strip()
    if not function.isidentifier() or not body[:1].isspace():
        raise InputError("needs a name as its entry_point, and an indented canonical_solution.")
    if not stub.endswith("\n"):
        stub += "\n"
    return FunctionProblem(task_id.strip(), stub, function, solution=stub + body, tests=f"{tests}\ncheck({function})\n")


def _from_mbpp(row: Mapping[str, Any]) -> FunctionProblem:
    """Reads a row of MBPP. Its description leaves the form of the result open, so the stub shows the first test too."""
    description_field = "text" if "text" in row else "prompt"
    task_id, description, code = _required_texts(row, "task_id", description_field, "code")
    assertions = row["test_list"]
    tests = _mbpp_test_script(row)
    function = _tested_function(code, tests)
    if not assertions or function is None:
        raise InputError("needs a list of assertions as its test_list, which call a function of its code.")
    stub = _stub(function, docstring=f"{description.strip()}\n\n{assertions[0]}")
    return FunctionProblem(task_id.strip(), stub, function.name, solution=code, tests=tests)


def _mbpp_test_script(row: Mapping[str, Any]) -> str:
    """Joins a row's imports, set-up and assertions. The script is empty if the imports or assertions are no list."""
    assertions = row["test_list"]
    imports = row.get("test_imports") or []
    if not isinstance(assertions, list) or not isinstance(imports, list):
        return ""
    parts = [*imports, row.get("test_setup_code") or "", *assertions]
    return storable("\n".join(str(part) for part in parts))


def _tested_function(code: str, tests: str) -> ast.FunctionDef | None:
    """Returns the last top-level function of the code that the tests name."""
    code_tree = parse(code)
    tests_tree = parse(tests)
    if code_tree is None or tests_tree is None:
        return None
    names_in_tests = {node.id for node in ast.walk(tests_tree) if isinstance(node, ast.Name)}
    for node in reversed(code_tree.body):
        if isinstance(node, ast.FunctionDef) and node.name in names_in_tests:
            return node
    return None


def _stub(function: ast.FunctionDef, docstring: str) -> str:
    """Returns the source of a function with the same signature, and only this docstring as its body."""
    escaped = docstring.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    indented = indent(escaped, "    ").lstrip()
    return f'def {function.name}({ast.unparse(function.args)}):\n    """{indented}\n    """\n'
