"""This module deals with the names that only the reporter's own project defines."""

import ast

from core.issue_examples.django.classes import is_field
from core.issue_examples.django.steps import ParsedStep, defined_names, last_name
from core.issue_examples.python_imports import imported_modules
from core.issue_examples.python_syntax import parse

_STAND_IN_VIEW = "lambda request, *args, **kwargs: HttpResponse(repr((args, kwargs)))"


def without_unknown_names(
    steps: list[ParsedStep], unknown: set[str], importable: set[str], installed: set[str] | None
) -> tuple[list[ParsedStep], set[str]]:
    """Leaves out what needs an unknown name, or a package that is not `installed`. Returns the changed names too.

    A statement of which the issue states a result stays, since the example would say nothing without it.
    """
    unavailable = set(unknown)
    changed: set[str] = set()
    kept: list[ParsedStep] = []
    for whole_step in steps:
        step = whole_step.rewritten(_WithoutParts(unavailable))
        if step is not whole_step:
            changed |= step.defined
        packages = {module.partition(".")[0] for module in imported_modules(step.code)}
        is_foreign = step.is_import and installed is not None and not packages <= installed
        runs_missing_test = any(f'("{name}.' in step.code for name in unavailable)
        is_incomplete = is_foreign or step.used & unavailable or runs_missing_test
        if is_incomplete and not step.reported and not step.expected:
            unavailable |= step.defined - defined_names(kept) - importable
        else:
            unavailable -= step.defined
            kept.append(step)
    return kept, changed


class _WithoutParts(ast.NodeTransformer):
    """This saves a class by removing the fields or options that need a name, and a URL by giving it another view."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def _needs_a_name(self, node: ast.AST) -> bool:
        return any(isinstance(part, ast.Name) and part.id in self._names for part in ast.walk(node))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        node.body = [part for part in node.body if not self._is_incomplete_field(part)] or [ast.Pass()]
        return node

    def _is_incomplete_field(self, node: ast.stmt) -> bool:
        return isinstance(node, ast.Assign) and is_field(node.value) and self._needs_a_name(node.value)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if is_field(node):
            node.keywords = [keyword for keyword in node.keywords if not self._needs_a_name(keyword.value)]
        is_url = last_name(node) in ("path", "re_path", "url") and len(node.args) > 1
        if is_url and self._needs_a_name(node.args[1]):
            view = parse(_STAND_IN_VIEW).body[0]
            assert isinstance(view, ast.Expr)
            node.args[1] = view.value
        return self.generic_visit(node)
