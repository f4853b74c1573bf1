"""Reporters paste parts of several files, in any order. This module makes one module of them."""

import ast
import re
import textwrap
from dataclasses import replace

from core.issue_examples.django.classes import (
    RELATIONS,
    attributes_of,
    classes_of,
    is_contrib_label,
    is_field,
    related_models,
)
from core.issue_examples.django.steps import (
    ParsedStep,
    assigned_name,
    defined_names,
    is_ellipsis,
    keyword_value,
    last_name,
    string_in,
    undefined_names,
)
from core.issue_examples.python_syntax import parse

_MODULES_OF_AN_APP = ("models", "forms", "views", "admin", "fields", "managers", "serializers", "urls", "utils")
_TEST_METHOD = re.compile(r"test|setUp")
_PLACEHOLDER_LINE = re.compile(
    r"([\[(,] {0,9}\n)[ \t]{1,40}(?:\.\.\.|…) {0,9}\n(?=[ \t]{0,40}(?:[\w.'\"]{0,80}\(|[\])]))"
)
"""This finds a line of dots within brackets, before a call or the closing bracket."""
_PLACEHOLDER_ARGUMENT = re.compile(r"((?:Field|ForeignKey)\([^\n]{0,300}?), ?(?:\.\.\.|…)\)")
"""This finds the end of `CharField(null=True, ...)`."""
_CONTINUED_CHAIN = re.compile(r"\. ?\\ ?\n[ \t]*|(?<=[\w)]) ?\\ ?\n[ \t]{0,40}\.")
"""This finds a backslash that breaks a chain of calls before or after a dot."""
LOOSE_MODEL = "Example"
"""This model takes the fields and the `Meta` that the issue shows without their class."""


def without_placeholders(issue_text: str) -> str:
    """Rewrites what keeps a fragment from being read as Python, such as `...` among the items of a list."""
    text = _PLACEHOLDER_LINE.sub(r"\1", issue_text.replace("\r\n", "\n"))
    text = _PLACEHOLDER_ARGUMENT.sub(r"\1)", text)
    text = _CONTINUED_CHAIN.sub(".", text)
    return text.replace("urlpatterns += [", "urlpatterns = [")


def join_fragments(steps: list[ParsedStep], label: str, packages: set[str]) -> list[ParsedStep]:
    """Returns steps that can run as one module of the app `label`. `packages` are those that can be imported."""
    steps = _without_own_imports(steps, packages)
    steps = [part for step in steps for part in _out_of_method(step)]
    steps = _with_classes_around_attributes(steps)
    repair = _Repair(label, defined_names(steps), set(undefined_names(steps)))
    return [step.rewritten(repair) for step in steps]


def _without_own_imports(steps: list[ParsedStep], packages: set[str]) -> list[ParsedStep]:
    """Leaves out imports from the reporter's own app, such as `from shop.models import Order`."""
    classes = defined_names(step for step in steps if step.is_definition)
    kept = []
    for step in steps:
        if isinstance(step.node, ast.ImportFrom):
            parts = (step.node.module or "").split(".")
            is_foreign = step.node.level > 0 or parts[0] not in packages
            is_of_an_app = step.node.level > 0 or any(name in _MODULES_OF_AN_APP for name in (*parts, *step.defined))
            if is_foreign and (is_of_an_app or step.defined & classes):
                continue
        kept.append(step)
    return kept


def _out_of_method(step: ParsedStep) -> list[ParsedStep]:
    """Returns the statements of a test or a query in a method without its class, and the value of a bare `return`."""
    node = step.node
    if isinstance(node, ast.Return):
        return [replace(step, code=ast.unparse(node.value))] if node.value else []
    if isinstance(node, ast.Expr) and re.fullmatch(r"[\w./]+\.(py|html)", step.code):
        return []  # This is the name of the file that follows.
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        is_method = [argument.arg for argument in node.args.args[:1]] == ["self"]
        if is_method and (_TEST_METHOD.match(node.name) or ".objects." in step.code):
            return [inner for part in node.body for inner in _out_of_method(ParsedStep(ast.unparse(part)))]
    return [step]


def _with_classes_around_attributes(steps: list[ParsedStep]) -> list[ParsedStep]:
    """A field without a class restates that of an earlier class, or else belongs to a model that is not shown."""
    result: list[ParsedStep] = []
    loose: list[ParsedStep] = []
    for step in steps:
        node = step.node
        name = assigned_name(node)
        is_loose_field = isinstance(node, ast.Assign) and bool(name) and is_field(node.value)
        owners = [each for each in classes_of(result) if name in attributes_of(each.node)] if is_loose_field else []
        if owners:
            result.append(ParsedStep(owners[-1].step.rewritten(_NewAttribute(step)).code))
        elif _is_part_of_model(step, steps):
            loose.append(step)
        else:
            result.append(step)
    has_fields = any(not step.is_definition for step in loose)
    if has_fields and LOOSE_MODEL not in defined_names(result):
        body = textwrap.indent("\n".join(ast.unparse(step.node) for step in loose), "    ")
        result.append(ParsedStep(f"class {LOOSE_MODEL}(models.Model):\n{body}"))
    return result


def _is_part_of_model(step: ParsedStep, steps: list[ParsedStep]) -> bool:
    node = step.node
    if isinstance(node, ast.ClassDef):
        return node.name == "Meta" and "model" not in attributes_of(node)
    if not isinstance(node, ast.Assign) or not is_field(node.value):
        return False
    is_used_alone = any(assigned_name(node) in other.used for other in steps)
    return ast.unparse(node.value).startswith("models.") and bool(assigned_name(node)) and not is_used_alone


class _NewAttribute(ast.NodeTransformer):
    def __init__(self, assignment: ParsedStep) -> None:
        self._assignment = assignment

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if assigned_name(node) == assigned_name(self._assignment.node):
            return parse(self._assignment.code).body[0]
        return node


class _Repair(ast.NodeTransformer):
    """A _Repair removes `...`, supplies the arguments that a table needs, and moves every model into one app."""

    def __init__(self, label: str, defined: set[str], undefined: set[str]) -> None:
        self._label = label
        self._defined = defined
        self._undefined = undefined

    def visit_List(self, node: ast.List) -> ast.AST:
        node.elts = [item for item in node.elts if not is_ellipsis(item)]
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if assigned_name(node) == "app_label":
            node.value = ast.Constant(self._label)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Turns `views.index` into `index`, if the script defines that."""
        module = node.value.id if isinstance(node.value, ast.Name) else ""
        if module in _MODULES_OF_AN_APP and module in self._undefined and node.attr in self._defined:
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.args = [argument for argument in node.args if not is_ellipsis(argument)]
        name = last_name(node)
        lacks_length = ast.unparse(node.func) == "models.CharField" and not keyword_value(node, "max_length")
        if lacks_length and all(keyword.arg for keyword in node.keywords):
            node.keywords.append(ast.keyword("max_length", ast.Constant(100)))
        if name in ("ForeignKey", "OneToOneField") and len(node.args) < 2 and not keyword_value(node, "on_delete"):
            node.keywords.append(ast.keyword("on_delete", ast.Attribute(ast.Name("models"), "CASCADE")))
        if name in RELATIONS:
            for argument in (*node.args[:1], keyword_value(node, "to"), keyword_value(node, "through")):
                label = string_in(argument)
                if isinstance(argument, ast.Constant) and "." in label and not is_contrib_label(label):
                    argument.value = f"{self._label}.{label.rpartition('.')[2]}"
        return self.generic_visit(node)


def in_order_of_use(steps: list[ParsedStep]) -> list[ParsedStep]:
    """Moves each import and definition up to the first statement that needs it."""
    first_definitions: dict[str, ParsedStep] = {}
    for step in reversed(steps):
        first_definitions |= dict.fromkeys(step.defined, step)
    ordered: list[ParsedStep] = []
    seen: set[ParsedStep] = set()

    def add(step: ParsedStep) -> None:
        if step in seen:
            return
        seen.add(step)
        add_definitions(sorted(step.used))
        ordered.append(step)
        # A relation may name a later model in a string, and its table cannot be made without that model.
        add_definitions(list(related_models(step)))

    def add_definitions(names: list[str]) -> None:
        for name in names:
            definition = first_definitions.get(name)
            if definition and (definition.is_definition or definition.is_import):
                add(definition)

    for step in steps:
        add(step)
    return ordered
