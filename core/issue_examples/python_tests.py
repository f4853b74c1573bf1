"""This module finds the tests among an example's statements, and writes the statements that run them.

A plain test function is simply called. Any other test is run by `run_test("name")`, which the probe provides.
"""

import ast
from collections.abc import Iterator, Mapping

RUN_TEST = "run_test"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def calls_of_tests(node: ast.stmt, always_with_runner: bool) -> list[str]:
    """Returns a statement for each test that this one defines."""
    if isinstance(node, _FUNCTIONS) and node.name.startswith("test"):
        is_plain = isinstance(node, ast.FunctionDef) and not node.args.args and not node.decorator_list
        return [f"{node.name}()" if is_plain and not always_with_runner else f'{RUN_TEST}("{node.name}")']
    if isinstance(node, ast.ClassDef) and _is_test_class(node):
        methods = [method for method in node.body if isinstance(method, _FUNCTIONS)]
        return [f'{RUN_TEST}("{node.name}.{method.name}")' for method in methods if method.name.startswith("test")]
    return []


def _is_test_class(node: ast.ClassDef) -> bool:
    return node.name.startswith("Test") or any("Test" in ast.unparse(base) for base in node.bases)


def states_an_expectation(node: ast.stmt, definitions: Mapping[str, ast.stmt]) -> bool:
    """Says whether the statement asserts something, itself or in the test that it runs."""
    test = _test_run_by(node, definitions)
    if test is None:
        return any(_is_assertion(part) for part in _executed_parts(node))
    return any(_is_assertion(part) for statement in test.body for part in _executed_parts(statement))


def _test_run_by(node: ast.stmt, definitions: Mapping[str, ast.stmt]) -> ast.FunctionDef | None:
    match node:
        case ast.Expr(ast.Call(ast.Name("run_test"), [ast.Constant(str(dotted_name))])):
            name, _, method_name = dotted_name.partition(".")
        case ast.Expr(ast.Call(ast.Name(name), [])) if name.startswith("test"):
            method_name = ""
        case _:
            return None
    definition = definitions.get(name)
    if isinstance(definition, ast.ClassDef):
        definition = next((part for part in definition.body if getattr(part, "name", "") == method_name), None)
    return definition if isinstance(definition, ast.FunctionDef) else None


def _executed_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the parts that run for certain, or in a loop. A branch may be passed over, and a `try` hides a failure."""
    pending = [node]
    while pending:
        part = pending.pop()
        if not isinstance(part, (*_FUNCTIONS, ast.ClassDef, ast.Lambda, ast.If, ast.Try)):
            yield part
            pending.extend(ast.iter_child_nodes(part))


def _is_assertion(node: ast.AST) -> bool:
    match node:
        case ast.Assert(test):
            # No patch can make `assert False` or `assert 1 == 2` pass. They are there to show a failure's report.
            return any(isinstance(part, ast.Name) for part in ast.walk(test))
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name.startswith("assert") or name == "raises"
    return False
