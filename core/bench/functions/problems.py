"""Problems of one function each, in HumanEval's form or in MBPP's."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from core.errors import InputError
from core.formats.tables import read_table
from core.records import storable
from core.repo.languages.python import parse

_HUMANEVAL = ("prompt", "entry_point", "canonical_solution", "test")


@dataclass(frozen=True)
class FunctionProblem:
    id: str
    stub: str
    """The file up to the end of the function's docstring."""
    function: str
    solution: str
    """The whole file."""
    tests: str
    """A script that raises, where the function is wrong."""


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


def _texts(row: Mapping[str, Any], *fields: str) -> list[str]:
    if missing := [field for field in fields if row.get(field) in (None, "")]:
        raise InputError(f"has no {missing[0]}. It needs HumanEval's fields, or MBPP's.")
    return [storable(str(row[field])) for field in fields]


def _from_humaneval(row: Mapping[str, Any]) -> FunctionProblem:
    key, stub, function, body, tests = _texts(row, "task_id", *_HUMANEVAL)
    if not (function := function.strip()).isidentifier() or not body[:1].isspace():
        raise InputError("needs a name as its entry_point, and an indented canonical_solution.")
    stub = stub if stub.endswith("\n") else f"{stub}\n"
    return FunctionProblem(key.strip(), stub, function, stub + body, f"{tests}\ncheck({function})\n")


def _from_mbpp(row: Mapping[str, Any]) -> FunctionProblem:
    """Its words leave the form of the result open, so the docstring shows the first of its tests."""
    key, words, code = _texts(row, "task_id", "text" if "text" in row else "prompt", "code")
    asserts, imports = row["test_list"], row.get("test_imports") or []
    listed = isinstance(asserts, list) and isinstance(imports, list)
    tests = storable("\n".join(map(str, [*imports, row.get("test_setup_code") or "", *asserts]))) if listed else ""
    named = {node.id for node in ast.walk(parse(tests) or ast.Pass()) if isinstance(node, ast.Name)}
    tree = parse(code) or ast.Module([], [])
    defined = (each for each in reversed(tree.body) if isinstance(each, ast.FunctionDef))
    if not asserts or (function := next((each for each in defined if each.name in named), None)) is None:
        raise InputError("needs a list of assertions as its test_list, which call a function of its code.")
    said = f"{words.strip()}\n\n{asserts[0]}".replace("\\", "\\\\").replace('"""', r"\"\"\"")
    stub = f'def {function.name}({ast.unparse(function.args)}):\n    """{indent(said, "    ").lstrip()}\n    """\n'
    return FunctionProblem(key.strip(), stub, function.name, code, tests)
