"""Problems of one function each, in HumanEval's form."""

from dataclasses import dataclass

from core.errors import InputError
from core.tables import read_table

_FIELDS = ("task_id", "prompt", "entry_point", "canonical_solution", "test")


@dataclass(frozen=True)
class Problem:
    id: str
    stub: str
    """The file up to the end of the function's docstring."""
    function: str
    body: str
    tests: str
    """Defines `check`, which takes the function."""


def read_problems(data: bytes, name: str) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for number, row in enumerate(read_table(data, name, ["task_id"]), 1):
        if missing := [field for field in _FIELDS if row.get(field) in (None, "")]:
            raise InputError(f"{name}, problem {number} has no {missing[0]}. It needs HumanEval's fields.")
        key, stub, function, body, tests = (str(row[field]).encode(errors="replace").decode() for field in _FIELDS)
        if not function.strip().isidentifier() or not body[:1].isspace():
            raise InputError(f"{name}, problem {number}: entry_point must be a name, and canonical_solution indented.")
        problem = Problem(key.strip(), stub if stub.endswith("\n") else f"{stub}\n", function.strip(), body, tests)
        if problems.setdefault(problem.id, problem) != problem:
            raise InputError(f"{name} has two problems called {problem.id}.")
    if not problems:
        raise InputError(f"{name} holds no problem.")
    return list(problems.values())
