"""Much of Django is declared and not called, or is lazy. This module adds the statements that show what it does.

No result is expected of an added statement. So it can tell two patches apart, but cannot prove a fix.
"""

import ast
import re
from itertools import islice

from core.issue_examples.django.classes import FORM_BASES, ScriptClass, classes_of, model_name_in, models_of
from core.issue_examples.django.queries import Queries
from core.issue_examples.django.steps import (
    ParsedStep,
    assigned_name,
    defined_names,
    keyword_value,
    last_name,
    nodes_of,
)
from core.issue_examples.python_syntax import parsed

MAX_OF_A_KIND = 6
"""No more choices, addresses, templates or expressions than this are tried."""
MAX_EXPRESSIONS_READ = 500
SYSTEM_CHECKS = "sorted(str(message) for message in run_checks())"

_SPEAKS_OF_MIGRATIONS = re.compile(r"migrat", re.I)
_OPERATION = re.compile(r"(Create|Delete|Rename|Alter|Add|Remove)(Model|Field|Index|Constraint|\w+Together|Order)\w*")
_ADDRESS = re.compile(r"(?:\bat |GET |localhost:\d+|127\.0\.0\.1:\d+)(/[\w./?=&%-]*)")
"""This finds `/shop/` in `TypeError at /shop/`, in `GET /shop/` and in `localhost:8000/shop/`."""
_TEMPLATE_LINE = re.compile(r"(<[^{]*+)?\{[{%] .*([%}]\}|>)")
"""This matches a line such as `{{ price|floatformat:2 }}`."""
_EXPRESSION_IN_PROSE = re.compile(r"(?<![\w.])[A-Z]\w*+(\([^()\n]{0,80}\))?(\.\w+(\([^()\n]{0,80}\))?){1,12}")
"""This finds `OrderForm().media` and `Order.objects.filter(paid=True)`."""


def with_code_from_prose(steps: list[ParsedStep], issue_text: str) -> list[ParsedStep]:
    """Adds the lines of template, and the calls on the script's own classes that stand within a sentence.

    An issue without other code may also have a query there.
    """
    classes = {each.name for each in classes_of(steps)}
    script = "\n".join(step.code for step in steps)
    expressions = []
    for found in islice(_EXPRESSION_IN_PROSE.finditer(issue_text), MAX_EXPRESSIONS_READ):
        code = found[0]
        is_cut_short = issue_text[found.end() : found.end() + 1] in ("(", "[")
        if "(" not in code or is_cut_short or code in script or not parsed(code):
            continue
        if ParsedStep(code).used <= classes:
            expressions.append(f"repr({code})")
        elif not steps and ".objects." in code and not code.startswith("Model."):
            expressions.append(code)
    expressions = list(dict.fromkeys(expressions))[:MAX_OF_A_KIND]
    templates = [line.strip() for line in issue_text.splitlines() if _TEMPLATE_LINE.fullmatch(line.strip())]
    if template := "\n".join([line for line in templates if line not in script][:MAX_OF_A_KIND]):
        expressions.append(f"Template({template!r}).render(Context(globals()))")
    return steps + [ParsedStep(code) for code in expressions]


def with_queries_shown(steps: list[ParsedStep]) -> list[ParsedStep]:
    """Shows the SQL and the rows of each QuerySet, unless the next statement only builds on it."""
    queries = Queries(steps)
    result = []
    for step, following in zip(steps, [*steps[1:], ParsedStep("pass")], strict=True):
        result.append(step)
        if not isinstance(step.node, ast.Assign | ast.Expr):
            continue
        value = step.node.value
        if isinstance(value, ast.Call) and last_name(value) in ("print", "list", "len") and len(value.args) == 1:
            value = value.args[0]
        variable = assigned_name(step.node) if value is step.node.value else ""
        if queries.runs_at_once(value):
            result[-1:] = [ParsedStep("reset_queries()"), step, ParsedStep("sql_since_reset()")]
        if not queries.is_queryset(value) or isinstance(value, ast.Name):
            continue
        if variable and variable == assigned_name(following.node) and variable in following.used:
            continue
        if "OuterRef" not in step.used or step.used & {"Subquery", "Exists"}:  # A subquery cannot run alone.
            result.append(_query_shown(variable, value))
    return result


def _query_shown(variable: str, query: ast.expr) -> ParsedStep:
    """The bug may keep the variable from being assigned, and a NameError would make the example look incomplete."""
    if variable:
        return ParsedStep(f'"{variable}" in globals() and sql_and_rows({variable})')
    return ParsedStep(f"sql_and_rows({ast.unparse(query)})")


def with_migrations_shown(steps: list[ParsedStep], issue_text: str) -> list[ParsedStep]:
    """Applies the issue's operations. If it speaks of migrations, it shows one for each version of the models."""
    with_operations = _with_operations_applied(steps)
    # The operations that the issue shows and those that are detected cannot both be applied to one database.
    migration = "apply_operations(make_migration())" if with_operations == steps else "len(make_migration())"
    steps = with_operations
    models = {model.step: model.name for model in models_of(steps)}
    if not models or not _SPEAKS_OF_MIGRATIONS.search(issue_text):
        return steps
    result = []
    defined: set[str] = set()
    for step in steps:
        if step in models:
            if models[step] in defined:
                result.append(ParsedStep(migration))
                defined.clear()
            defined.add(models[step])
        result.append(step)
    return [*result, ParsedStep(migration)]


def _with_operations_applied(steps: list[ParsedStep]) -> list[ParsedStep]:
    result = []
    for step in steps:
        node = step.node
        value = node.value if isinstance(node, ast.Expr | ast.Assign) else None
        items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
        result.append(step)
        if isinstance(node, ast.ClassDef) and any(last_name(base) == "Migration" for base in node.bases):
            operations = f"{node.name}.operations"
        elif items and all(item and _OPERATION.fullmatch(last_name(item)) for item in items):
            operations = "operations"
            if assigned_name(node) != operations:
                listed = ", ".join(ast.unparse(item) for item in items if item)
                result[-1] = ParsedStep(f"operations = [{listed}]")
        else:
            continue
        result += [ParsedStep(f"apply_operations({operations})"), ParsedStep(f"optimized({operations})")]
    return result


def with_declarations_used(steps: list[ParsedStep], issue_text: str) -> list[ParsedStep]:
    """Uses the forms, admins, models and addresses at the end, and runs the system checks."""
    classes = {each.name: each for each in classes_of(steps)}
    models = {model.name: model for model in models_of(steps) if not model.is_abstract}
    result = list(steps)
    admin_uses = [use for each in classes.values() for use in _uses_of_admin(each, steps, list(models))]
    if admin_uses and "urlpatterns" not in defined_names(steps):
        admin_uses.insert(0, 'urlpatterns = [path("admin/", admin.site.urls)]')
    result += map(ParsedStep, admin_uses)
    result += [ParsedStep(use) for each in classes.values() for use in _uses_of_form(each)]
    for model in models.values():
        result += map(ParsedStep, _uses_of_model(model))
    if "urlpatterns" in defined_names(steps):
        addresses = list(dict.fromkeys(_ADDRESS.findall(issue_text)))[:MAX_OF_A_KIND]
        result += [ParsedStep(f"fetch({address!r})") for address in addresses]
    if models or "urlpatterns" in defined_names(steps):
        result.append(ParsedStep(SYSTEM_CHECKS))
    return result


def _uses_of_form(form: ScriptClass) -> list[str]:
    if not form.descends_from(*FORM_BASES):
        return []
    return [f"str({form.name}())", f"submit({form.name}, {{}})"]


def _uses_of_admin(admin: ScriptClass, steps: list[ParsedStep], models: list[str]) -> list[str]:
    if not admin.descends_from("ModelAdmin"):
        return []
    registrations = [node for node in admin.node.decorator_list if isinstance(node, ast.Call)]
    for node in nodes_of(steps):
        if isinstance(node, ast.Call) and last_name(node) == "register" and admin.name in map(last_name, node.args):
            registrations.append(node)
    named = [model_name_in(call.args[0]) for call in registrations if call.args]
    named += [model for model in models if admin.name == f"{model}Admin"]
    if not named or not named[0].isidentifier():
        return []
    pages = [f'admin_page({admin.name}, {named[0]}, "{view}")' for view in ("changelist_view", "add_view")]
    return [f"[str(message) for message in {admin.name}({named[0]}, admin.site).check()]", *pages]


def _uses_of_model(model: ScriptClass) -> list[str]:
    """Returns the calls that show a model's choices, and its default order."""
    uses = []
    for name, field in model.fields.items():
        if keyword_value(field, "choices"):
            choices = f'{model.name}._meta.get_field("{name}").flatchoices[:{MAX_OF_A_KIND}]'
            uses.append(f"[{model.name}({name}=value).get_{name}_display() for value, label in {choices}]")
    if any(each.option("ordering") for each in model.lineage):
        uses.append(f"str({model.name}._default_manager.all().query)")
    return uses
