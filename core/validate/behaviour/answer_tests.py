"""This module writes a person's answers as a Python test, to be offered with a patch that agrees with them."""

import ast
import warnings
from dataclasses import dataclass

from core.issue_examples.statements import statements_of
from core.repo.snapshot import Snapshot
from core.validate.behaviour.evidence import agrees
from core.validate.behaviour.example_inputs import is_literal
from core.validate.behaviour.records import ObservedInput
from core.validate.frameworks.python_modules import module_name
from core.validate.observations import Observation
from core.validate.settings import Repro
from core.validate.verdicts import Trials

FILE_NAME = "test_answered_results.py"
_CUT_MARK = "…"
_INDENT = " " * 8


@dataclass(frozen=True)
class AnswerTests:
    test: Repro | None
    untestable: list[str]
    """These answered inputs could not be written as a test: an argument may be no literal, for example."""


@dataclass(frozen=True)
class _Method:
    imports: list[str]
    body: list[str]


def tests_from_answers(snapshot: Snapshot, trials: Trials, group: str) -> AnswerTests:
    methods = []
    untestable = []
    for observed in trials.observed_inputs:
        answer = trials.given_answers.get(observed.key)
        result = observed.result_of(group)
        if answer is None or result is None or answer.author != "person" or not agrees(answer, result):
            continue
        if observed.is_call:
            method = _method_for_call(snapshot, observed, result.observation)
        else:
            method = _method_for_statement(trials, group, observed, result.observation)
        if method:
            methods.append(method)
        else:
            untestable.append(observed.text)
    test = Repro(name=FILE_NAME, content=_file_with(methods).encode()) if methods else None
    return AnswerTests(test, untestable)


def _method_for_call(snapshot: Snapshot, observed: ObservedInput, right: Observation) -> _Method | None:
    """Only a call to a module's function, with literals as its arguments, can be made again outside its test."""
    path, _, name = right.function.rpartition(":")
    call = next(iter(_parse(observed.text)), None)
    if "." in name or right.mutated or not isinstance(call, ast.Expr) or not isinstance(call.value, ast.Call):
        return None
    module = _parse(snapshot.read(path) or b"")
    function = next((each for each in module if getattr(each, "name", "") == name), None)
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return None
    has_only_named_parameters = not (function.args.posonlyargs or function.args.vararg or function.args.kwarg)
    has_only_literals = all(is_literal(ast.unparse(argument.value)) for argument in call.value.keywords)
    if not has_only_named_parameters or not has_only_literals or _CUT_MARK in observed.text:
        return None
    if not right.raised and not is_literal(right.value):
        return None
    body = _assertions(call, observed, right)
    return _Method([f"from {module_name(snapshot, path)} import {name}"], body) if body else None


def _method_for_statement(trials: Trials, group: str, observed: ObservedInput, right: Observation) -> _Method | None:
    """The test repeats the example up to the statement, without the statements that raise an error."""
    example = trials.example
    if example is None or example.language != "python" or example.files:
        return None
    results = {each.key: each.result_of(group) for each in trials.observed_inputs}
    earlier: list[ast.stmt] = []
    for statement in statements_of(example):
        if statement.key == observed.key:
            break
        result = results.get(statement.key)
        if result is None or not result.observation.raised:
            earlier += _parse(statement.code)
    nodes = _parse(observed.text)
    assertions = _assertions(nodes[0], observed, right) if len(nodes) == 1 else []
    if not assertions:
        return None
    imports = [ast.unparse(node) for node in earlier if isinstance(node, ast.Import | ast.ImportFrom)]
    others = [ast.unparse(node) for node in earlier if not isinstance(node, ast.Import | ast.ImportFrom)]
    return _Method(imports + _imports_for(right), [*others, *assertions])


def _assertions(node: ast.stmt, observed: ObservedInput, right: Observation) -> list[str]:
    """Returns the code that runs a statement and asserts its result. It is empty if that result cannot be written."""
    code = ast.unparse(node)
    if right.raised:
        error_class = right.raised.partition(":")[0]
        return [
            f"with self.assertRaises(Exception) as caught:\n{_indented(code, '    ')}",
            f"self.assertEqual(type(caught.exception).__name__, {error_class!r})",
        ]
    if _CUT_MARK in right.value + right.output or isinstance(node, ast.FunctionDef | ast.ClassDef):
        return []
    if right.output:
        return [
            f"with contextlib.redirect_stdout(io.StringIO()) as output:\n{_indented(code, '    ')}",
            f"self.assertEqual(output.getvalue().strip(), {right.output.strip()!r})",
        ]
    if isinstance(node, ast.Expr):
        return [_equality(code, observed, right.value or "None")]
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and not right.value.startswith("<"):
        return [code, _equality(node.targets[0].id, observed, right.value)]
    return [code]  # The right result is that it raises nothing.


def _equality(expression: str, observed: ObservedInput, value: str) -> str:
    """A literal is compared as such, unless a wrong result equals it, as `2.0` does `2`."""
    values = [result.observation.value for result in observed.results]
    other_literals = [ast.literal_eval(other) for other in values if other != value and is_literal(other)]
    if is_literal(value) and ast.literal_eval(value) not in other_literals:
        return f"self.assertEqual({expression}, {value})"
    return f"self.assertEqual(repr({expression}), {value!r})"


def _imports_for(right: Observation) -> list[str]:
    return ["import contextlib", "import io"] if right.output and not right.raised else []


def _file_with(methods: list[_Method]) -> str:
    imports = dict.fromkeys(["import unittest", *(line for method in methods for line in method.imports)])
    lines = sorted(imports, key=lambda line: not line.startswith("from __future__"))
    lines += ["", "", "class AnsweredResults(unittest.TestCase):"]
    for number, method in enumerate(methods, 1):
        lines += [f"    def test_result_{number}(self):", *(_indented(code, _INDENT) for code in method.body), ""]
    return "\n".join(lines)


def _indented(code: str, indent: str) -> str:
    """`ast.unparse` writes each string on one line, apart from docstrings, so indenting changes no value."""
    return "\n".join(indent + line if line else "" for line in code.split("\n"))


def _parse(code: str | bytes) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        return []
