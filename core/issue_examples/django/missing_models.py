"""This module writes the models that an issue uses but does not show, with the fields that its code names."""

import ast
import keyword
import re

from core.issue_examples.django.classes import ScriptClass, classes_of, model_name_in, related_models
from core.issue_examples.django.names import IMPORTS
from core.issue_examples.django.queries import FieldUse, Queries
from core.issue_examples.django.steps import ParsedStep, defined_names, keyword_value, last_name, nodes_of, string_in

_DATE_PARTS = ("date", "time", "year", "iso_year", "quarter", "month", "week", "week_day", "day", "hour", "minute")
_NAME_OF_TIME = re.compile(r"(^|_)(date|time|datetime|timestamp|created|updated|modified)($|_)|_at$")
_NAME_OF_TEXT = re.compile(r"(name|title|text|slug|email|description|label|code)$")
_NAME_OF_JSON = re.compile(r"json|data$", re.I)
_FIELDS_BY_TYPE = {bool: "BooleanField", int: "IntegerField", float: "FloatField", str: "TextField"}
_FIELDS_BY_CALL = {"date": "DateField", "datetime": "DateTimeField", "now": "DateTimeField", "uuid4": "UUIDField"}
_OPTIONS_WITH_FIELDS = ("fields", "list_display", "list_filter", "search_fields", "readonly_fields", "ordering")


def missing_models(steps: list[ParsedStep], importable: set[str]) -> list[ParsedStep]:
    """Returns the definitions of the missing models. `importable` holds the names that an import can supply."""
    classes = classes_of(steps)
    queries = Queries(steps)
    known = defined_names(steps) | importable
    lower_case_names = {each.name.lower() for each in classes}

    names = [name for step in steps for name in related_models(step) if name.lower() not in lower_case_names]
    names += [name for name, _ in queries.calls() if any(name in step.used for step in steps)]
    names += [model_name_in(each.option("model") or each.attribute("model")) for each in classes]
    names += [
        model_name_in(node.args[0]) for node in nodes_of(steps) if isinstance(node, ast.Call) and _takes_model(node)
    ]
    missing = [name for name in dict.fromkeys(names) if _can_name_a_class(name) and name not in known]

    models = _MissingModels(known)
    for name in missing:
        models.add(name, [*queries.field_uses(name), *_uses_in_options(name, classes)])
    for name, fields in _models_of_operations(steps).items():
        if name.lower() not in lower_case_names and _can_name_a_class(name) and name not in known:
            models.add(name, [FieldUse((field,)) for field in fields if field.isidentifier()])
    bases = {base.id for each in classes if each.is_model for base in each.node.bases if isinstance(base, ast.Name)}
    abstract = "class {}(models.Model):\n    class Meta:\n        abstract = True"
    return [ParsedStep(abstract.format(name)) for name in sorted(bases - known - set(missing))] + models.definitions()


def _models_of_operations(steps: list[ParsedStep]) -> dict[str, list[str]]:
    """Returns the models that migration operations change without creating them, with the fields that must exist."""
    calls = [node for node in nodes_of(steps) if isinstance(node, ast.Call)]
    created = {string_in(keyword_value(call, "name")).lower() for call in calls if last_name(call) == "CreateModel"}
    added = {string_in(keyword_value(call, "name")) for call in calls if last_name(call) == "AddField"}
    models: dict[str, list[str]] = {}
    for call in calls:
        model = string_in(keyword_value(call, "model_name")).lower()
        if not model or model in created:
            continue
        fields = []
        if last_name(call) in ("AlterField", "RemoveField", "RenameField"):
            fields.append(string_in(keyword_value(call, "old_name") or keyword_value(call, "name")))
        for node in ast.walk(call):
            if isinstance(node, ast.keyword) and node.arg == "fields":
                fields += [string_in(item).removeprefix("-") for item in ast.walk(node.value)]
        models.setdefault(model.capitalize(), []).extend(field for field in fields if field not in added)
    return models


def _takes_model(call: ast.Call) -> bool:
    takes_model = last_name(call) in ("modelform_factory", "modelformset_factory", "get_object_or_404")
    registers_admin = ast.unparse(call.func) in ("admin.register", "admin.site.register")
    return (takes_model or registers_admin) and bool(call.args)


def _can_name_a_class(name: str) -> bool:
    return name.isidentifier() and name[0].isupper() and not keyword.iskeyword(name)


def _uses_in_options(model: str, classes: list[ScriptClass]) -> list[FieldUse]:
    """Returns the fields that a model's forms and inline admins list."""
    uses = []
    for each in classes:
        if model_name_in(each.option("model") or each.attribute("model")) != model:
            continue
        for option in _OPTIONS_WITH_FIELDS:
            listed = each.option(option) or each.attribute(option)
            if isinstance(listed, ast.List | ast.Tuple):
                uses += [FieldUse((string_in(item),)) for item in listed.elts if string_in(item).isidentifier()]
    return uses


class _MissingModels:
    """_MissingModels collects fields. A path such as `author__name` leads to a further model, `Author`."""

    def __init__(self, known: set[str]) -> None:
        self._known = known
        self._fields_by_model: dict[str, dict[str, str]] = {}

    def add(self, model: str, uses: list[FieldUse]) -> None:
        fields = self._fields_by_model.setdefault(model, {})
        # The most telling use of a field decides its type.
        for use in sorted(uses, key=lambda use: (not _is_relation(use), use.value is None)):
            name = use.path[0]
            is_reserved = name in ("id", "pk") or keyword.iskeyword(name) or name.startswith("_")
            if is_reserved:
                continue
            if _NAME_OF_JSON.search(f"{model} {name}") and (len(use.path) > 1 or "json" in name):
                fields[name] = "models.JSONField(null=True)"
            elif _is_relation(use):
                self._add_relation(fields, name, use)
            elif name not in fields and name.removesuffix("_id") not in fields:
                fields[name] = f"models.{_field_class(use)}(null=True)"

    def _add_relation(self, fields: dict[str, str], name: str, use: FieldUse) -> None:
        target = "".join(word.capitalize() for word in name.split("_"))
        if not _can_name_a_class(target):
            return
        if target in IMPORTS and target not in ("User", "Group", "Permission", "ContentType"):
            target += "Model"
        written = target if target in self._known else f'"{target}"'
        fields.setdefault(name, f"models.ForeignKey({written}, models.CASCADE, null=True)")
        if target not in self._known:
            self.add(target, [FieldUse(use.path[1:], use.value, use.is_relation)] if use.path[1:] else [])

    def definitions(self) -> list[ParsedStep]:
        steps = []
        for model, fields in self._fields_by_model.items():
            lines = [f"    {name} = {field}" for name, field in fields.items()] or ["    pass"]
            steps.append(ParsedStep("\n".join([f"class {model}(models.Model):", *lines])))
        return steps


def _is_relation(use: FieldUse) -> bool:
    return use.is_relation or (len(use.path) > 1 and use.path[1] not in _DATE_PARTS)


def _field_class(use: FieldUse) -> str:
    value = use.value
    if isinstance(value, ast.List | ast.Tuple) and value.elts:
        value = value.elts[0]
    if len(use.path) > 1:
        return "DateTimeField"
    if last_name(value) in _FIELDS_BY_CALL:
        return _FIELDS_BY_CALL[last_name(value)]
    if _NAME_OF_TIME.search(use.path[0]):
        return "DateTimeField"
    if _NAME_OF_TEXT.search(use.path[0]):
        return "TextField"
    if isinstance(value, ast.Constant):
        return _FIELDS_BY_TYPE.get(type(value.value), "IntegerField")
    return "IntegerField"
