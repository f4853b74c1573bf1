"""A result that rests on a guessed model or row is not the reporter's. This module keeps it from judging a patch."""

import ast
from dataclasses import replace

from core.issue_examples.django.queries import Queries
from core.issue_examples.django.steps import ParsedStep, last_name
from core.issue_examples.python_tests import RUN_TEST
from core.issue_examples.tracebacks import error_in


def without_claims_on_guesses(steps: list[ParsedStep], guessed: set[str], rows_are_guessed: bool) -> list[ParsedStep]:
    """Takes the expectations from the statements that depend on the names `guessed`, or on guessed rows.

    A reported error or SQL query stays, since the guess was good enough if it shows that too.
    """
    uncertain = set(guessed)
    queries = Queries(steps)
    result = []
    for step in steps:
        has_query = any(isinstance(node, ast.expr) and queries.model_of(node) for node in ast.walk(step.node))
        runs_uncertain_test = any(step.code.startswith(f'{RUN_TEST}("{name}') for name in uncertain)
        if not (step.used & uncertain or runs_uncertain_test or (rows_are_guessed and has_query)):
            result.append(step)
            continue
        uncertain |= step.defined
        if step.code.startswith("self."):
            uncertain.add("self")
        is_telling = error_in(step.reported) or step.reported.lstrip("'\"").startswith("SELECT ")
        result.append(replace(_without_assertions(step), reported=step.reported if is_telling else "", expected=""))
    return result


def _without_assertions(step: ParsedStep) -> ParsedStep:
    if step.is_definition:
        return step
    if step.code.startswith((f"{RUN_TEST}(", "test")) and isinstance(step.node, ast.Expr):
        return replace(step, code=f"print({step.code})")  # Only a test that is called by itself is expected to pass.
    return step.rewritten(_ValuesForAssertions())


class _ValuesForAssertions(ast.NodeTransformer):
    """This turns `assert a == b` into `a == b`, and `self.assertEqual(a, b)` into `a`."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Expr(node.test)

    def visit_With(self, node: ast.With) -> ast.AST:
        if any(_is_assertion(item.context_expr) for item in node.items):
            return self.generic_visit(ast.If(ast.Constant(True), node.body, []))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _is_assertion(node):
            return node.args[0] if node.args else ast.Constant(None)
        return self.generic_visit(node)


def _is_assertion(node: ast.expr) -> bool:
    return last_name(node).startswith("assert") or last_name(node) == "raises"
