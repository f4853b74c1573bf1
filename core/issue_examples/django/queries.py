"""This module reads a script's queries: on which model each starts, and which fields it names."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from core.issue_examples.django.steps import ParsedStep, assigned_name, last_name, nodes_of, string_in

_TAKE_LOOKUPS = ("filter", "exclude", "get", "create", "get_or_create", "update_or_create", "update")
_TAKE_FIELD_NAMES = ("values", "values_list", "order_by", "only", "defer", "distinct", "latest", "earliest")
_TAKE_RELATIONS = ("select_related", "prefetch_related")
_TAKE_ALIASES = ("annotate", "alias", "aggregate", "values")
_RETURN_A_QUERYSET = frozenset(
    ("all", "none", "filter", "exclude", "annotate", "alias", "reverse", "using", "extra", "select_for_update")
) | {"union", "intersection", "difference", "values", "values_list", "order_by", "only", "defer", "distinct"}
_RUN_AT_ONCE = ("aggregate", "count", "exists", "update", "delete", "bulk_create", "bulk_update", "in_bulk")
_EXPRESSIONS_OF_FIELDS = ("F", "Count", "Sum", "Avg", "Min", "Max", "Lower", "Upper", "Length", "Cast", "Coalesce")
_LOOKUPS = frozenset(
    ("exact", "iexact", "contains", "icontains", "startswith", "istartswith", "endswith", "iendswith", "regex", "in")
) | {"gt", "gte", "lt", "lte", "range", "isnull"}


@dataclass(frozen=True)
class FieldUse:
    """A FieldUse is one mention of a field, such as `author__name="Ann"`."""

    path: tuple[str, ...]
    value: ast.expr | None = None
    is_relation: bool = False


class Queries:
    """Queries knows the variables of a script that hold a QuerySet."""

    def __init__(self, steps: list[ParsedStep]) -> None:
        self._steps = steps
        self._models_by_variable: dict[str, str] = {}
        for node in nodes_of(steps):
            if isinstance(node, ast.Assign) and assigned_name(node) and self.is_queryset(node.value):
                self._models_by_variable[assigned_name(node)] = self.model_of(node.value)

    def model_of(self, node: ast.expr) -> str:
        """Returns `Book` for `Book.objects.all()[:1]`, and an empty string for what is not a query."""
        match node:
            case ast.Attribute(value=owner, attr="objects" | "_default_manager" | "_base_manager"):
                return last_name(owner)
            case ast.Call(func=ast.Attribute(value=inner)) | ast.Subscript(value=inner) | ast.BinOp(left=inner):
                return self.model_of(inner)
            case ast.Name(id=variable):
                return self._models_by_variable.get(variable, "")
        return ""

    def is_queryset(self, node: ast.expr) -> bool:
        match node:
            case ast.Call():
                is_lazy = last_name(node) in _RETURN_A_QUERYSET or last_name(node) in _TAKE_RELATIONS
                return is_lazy and bool(self.model_of(node))
            case ast.Subscript(value=inner, slice=ast.Slice()) | ast.BinOp(left=inner):
                return self.is_queryset(inner)
            case ast.Name(id=variable):
                return variable in self._models_by_variable
        return False

    def runs_at_once(self, node: ast.expr) -> bool:
        """Tells whether this is a call such as `.count()`, which leaves no QuerySet whose SQL could be shown."""
        return isinstance(node, ast.Call) and last_name(node) in _RUN_AT_ONCE and bool(self.model_of(node))

    def calls(self) -> Iterator[tuple[str, ast.Call]]:
        """Yields each call of a method of a manager or a QuerySet, with the name of its model."""
        for node in nodes_of(self._steps):
            if isinstance(node, ast.Call) and (model := self.model_of(node)):
                yield model, node

    def field_uses(self, model: str) -> list[FieldUse]:
        """Returns the fields that the queries and the constructor calls of a model name. Annotations are left out."""
        calls = [call for name, call in self.calls() if name == model]
        aliases = {keyword.arg for call in calls if last_name(call) in _TAKE_ALIASES for keyword in call.keywords}
        uses = [use for call in calls for use in self._uses_in(call)]
        for node in nodes_of(self._steps):
            if isinstance(node, ast.Call) and last_name(node) == model:
                uses += _keyword_uses(node)
        return [use for use in uses if use.path and use.path[0] not in aliases]

    def _uses_in(self, call: ast.Call) -> Iterator[FieldUse]:
        method = last_name(call)
        if method in _TAKE_LOOKUPS:
            yield from _keyword_uses(call)
        if method in _TAKE_FIELD_NAMES or method in _TAKE_RELATIONS:
            for argument in call.args:
                yield FieldUse(_path_in(string_in(argument)), is_relation=method in _TAKE_RELATIONS)
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            yield from self._uses_in_expression(argument)

    def _uses_in_expression(self, node: ast.AST) -> Iterator[FieldUse]:
        if isinstance(node, ast.Call) and self.model_of(node):
            # Of a subquery's fields, only those in `OuterRef` are the outer model's.
            for inner in ast.walk(node):
                if isinstance(inner, ast.Call) and last_name(inner) == "OuterRef" and inner.args:
                    yield FieldUse(_path_in(string_in(inner.args[0])))
            return
        if isinstance(node, ast.Call):
            name = last_name(node)
            if name in ("Q", "When"):
                yield from _keyword_uses(node)
            elif node.args and (name in _EXPRESSIONS_OF_FIELDS or name.startswith(("Trunc", "Extract"))):
                yield FieldUse(_path_in(string_in(node.args[0])))
        for child in ast.iter_child_nodes(node):
            yield from self._uses_in_expression(child)


def _keyword_uses(call: ast.Call) -> list[FieldUse]:
    keywords = [keyword for keyword in call.keywords if keyword.arg not in ("then", "defaults")]
    return [FieldUse(_path_in(keyword.arg or ""), keyword.value) for keyword in keywords]


def _path_in(lookup: str) -> tuple[str, ...]:
    """Returns `("author", "name")` for `-author__name` and for `author__name__in`."""
    parts = lookup.removeprefix("-").split("__")
    if len(parts) > 1 and parts[-1] in _LOOKUPS:
        parts.pop()
    return tuple(parts) if all(part.isidentifier() for part in parts) else ()
