"""This module supplies what an issue takes for granted: tables, a row in each, and variables such as `user`."""

import ast

from core.issue_examples.django.classes import ScriptClass, model_name_in, models_of, target_node
from core.issue_examples.django.queries import Queries
from core.issue_examples.django.steps import ParsedStep, keyword_value, last_name, nodes_of, undefined_names

_VALUES_BY_FIELD = {
    "CharField": '"a"',
    "TextField": '"a"',
    "SlugField": '"a"',
    "EmailField": '"a@example.com"',
    "URLField": '"https://example.com"',
    "BooleanField": "True",
    "DateField": '"2020-01-02"',
    "DateTimeField": '"2020-01-02 03:04:05"',
    "TimeField": '"03:04:05"',
    "DurationField": "timedelta(hours=1)",
    "UUIDField": f'"{"0" * 31}1"',
    "JSONField": '{"a": 1}',
    "FloatField": "1.5",
    "DecimalField": "1",
}
_WRITE_ROWS = ("create", "save", "bulk_create", "get_or_create", "update_or_create")
_FIRST_USER = 'User.objects.get_or_create(username="ann")[0]'


def writes_rows(steps: list[ParsedStep]) -> bool:
    return any(isinstance(node, ast.Call) and last_name(node) in _WRITE_ROWS for node in nodes_of(steps))


def with_tables(steps: list[ParsedStep]) -> list[ParsedStep]:
    """Creates the tables after each group of definitions. If the script makes no rows of its own, each gets one."""
    models = {model.step: model for model in models_of(steps) if model.has_table}
    has_own_rows = writes_rows(steps)
    result: list[ParsedStep] = []
    waiting: dict[str, ScriptClass] = {}

    def create_tables() -> None:
        result.extend(ParsedStep(f"create_table({name})") for name in waiting)
        if not has_own_rows:
            result.extend(_first_rows(waiting))
        waiting.clear()

    for step in steps:
        model = models.get(step)
        defines_again = model is not None and model.name in waiting
        if defines_again or not (step.is_definition or step.is_import):
            create_tables()
        result.append(step)
        if model:
            waiting[model.name] = model
    create_tables()
    return result


def _first_rows(models: dict[str, ScriptClass]) -> list[ParsedStep]:
    """A row comes after those to which it refers."""
    rows: dict[str, ParsedStep] = {}
    seen = set()

    def add(model: ScriptClass) -> None:
        if model.name in seen:
            return
        seen.add(model.name)
        arguments = []
        for name, field in model.fields.items():
            target = model_name_in(target_node(field))
            if target in models:
                add(models[target])
            is_still_missing = target == "self" or (target in models and target not in rows)
            if not is_still_missing and (value := _value_for(field)):
                arguments.append(f"{name}={value}")
        rows[model.name] = ParsedStep(f"{model.name}._default_manager.create({', '.join(arguments)})")

    for model in models.values():
        add(model)
    return list(rows.values())


def _value_for(field: ast.Call) -> str:
    kind = last_name(field)
    if any(keyword_value(field, option) for option in ("default", "auto_now", "auto_now_add")):
        return ""
    if kind in ("ForeignKey", "OneToOneField"):
        return _row_of(target_node(field))
    return "1" if kind.endswith("IntegerField") else _VALUES_BY_FIELD.get(kind, "")


def _row_of(target: ast.expr | None) -> str:
    name = model_name_in(target)
    if name == "User" or last_name(target) in ("AUTH_USER_MODEL", "get_user_model"):
        return _FIRST_USER
    return f"{name}._default_manager.first()" if name.isidentifier() and name != "self" else ""


def with_missing_values(steps: list[ParsedStep]) -> list[ParsedStep]:
    """Assigns the variables that the issue never does, where their use shows what they hold."""
    models = {model.name: model for model in models_of(steps)}
    values = {name.lower(): _row_of(ast.Name(name)) for name in ("User", *models)}
    values |= {"request": 'RequestFactory().get("/")', "self": "TestCase()"}
    assigned = {ast.unparse(node) for node in nodes_of(steps) if _is_assigned_attribute(node)}
    missing = set(undefined_names(steps)) - {"datetime", "timezone", "settings"}
    for model, call in Queries(steps).calls():
        for keyword in call.keywords:
            variable = ast.unparse(keyword.value)
            is_own_attribute = "self" in missing and variable.startswith("self.") and variable[5:].isidentifier()
            field = models[model].fields.get(keyword.arg or "") if model in models else None
            is_users = "request" in missing and variable == "request.user"
            if not (variable in missing or is_own_attribute or is_users) or variable in assigned:
                continue
            missing.add(variable)
            if field:
                values[variable] = _row_of(target_node(field)) or _value_for(field)
            elif variable.islower():
                values.setdefault(variable, "[1]" if (keyword.arg or "").endswith("__in") else "1")

    result = []
    for step in steps:
        attributes = {ast.unparse(node) for node in ast.walk(step.node) if isinstance(node, ast.Attribute)}
        for variable in sorted(missing & (step.used | attributes)):
            if values.get(variable) and not step.is_definition:
                result.append(ParsedStep(f"{variable} = {values.pop(variable)}"))
        result.append(step)
    return result


def _is_assigned_attribute(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
