"""This module reads the classes of a script: which are models, forms or admins, and which fields they have."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from core.issue_examples.django.steps import ParsedStep, assigned_name, keyword_value, last_name, string_in

RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField", "GenericRelation")
MODEL_BASES = ("Model", "AbstractUser", "AbstractBaseUser", "User")
FORM_BASES = ("Form", "ModelForm", "UserCreationForm", "UserChangeForm", "AuthenticationForm")


@dataclass(frozen=True)
class ScriptClass:
    """A ScriptClass is a class that the script defines, with those of its ancestors that the script defines too."""

    step: ParsedStep
    node: ast.ClassDef
    parents: tuple["ScriptClass", ...]

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def lineage(self) -> list["ScriptClass"]:
        """This lists the ancestors, and then the class itself."""
        return [*self.parents, self]

    def descends_from(self, *names: str) -> bool:
        return any(last_name(base) in names for each in self.lineage for base in each.node.bases)

    @property
    def is_model(self) -> bool:
        """A class with model fields is a model, even if its base is one that the issue does not show."""
        has_model_fields = any(ast.unparse(call.func).startswith("models.") for call in self.fields.values())
        return self.descends_from(*MODEL_BASES) or (has_model_fields and bool(self.node.bases))

    @property
    def is_abstract(self) -> bool:
        return _is_true(self.option("abstract"))

    @property
    def has_table(self) -> bool:
        return self.is_model and not self.is_abstract and not _is_true(self.option("proxy"))

    @property
    def fields(self) -> dict[str, ast.Call]:
        return {
            name: value
            for each in self.lineage
            for name, value in attributes_of(each.node).items()
            if isinstance(value, ast.Call) and is_field(value)
        }

    def attribute(self, name: str) -> ast.expr | None:
        values = [attributes_of(each.node).get(name) for each in reversed(self.lineage)]
        return next((value for value in values if value), None)

    def option(self, name: str) -> ast.expr | None:
        """Returns an attribute of the class's own `Meta`."""
        for part in self.node.body:
            if isinstance(part, ast.ClassDef) and part.name == "Meta":
                return attributes_of(part).get(name)
        return None


def _is_true(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is True


def attributes_of(node: ast.ClassDef) -> dict[str, ast.expr]:
    return {assigned_name(part): part.value for part in node.body if isinstance(part, ast.Assign)}


def is_field(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node).endswith(("Field", *RELATIONS))


def classes_of(steps: list[ParsedStep]) -> list[ScriptClass]:
    """Returns the classes in their order. A class that the script defines twice is there twice."""
    classes = []
    by_name: dict[str, ScriptClass] = {}
    for step in steps:
        if isinstance(step.node, ast.ClassDef):
            bases = [by_name[base.id] for base in step.node.bases if isinstance(base, ast.Name) and base.id in by_name]
            ancestors = {each.step: each for base in bases for each in base.lineage}
            by_name[step.node.name] = ScriptClass(step, step.node, tuple(ancestors.values()))
            classes.append(by_name[step.node.name])
    return classes


def models_of(steps: list[ParsedStep]) -> list[ScriptClass]:
    return [each for each in classes_of(steps) if each.is_model]


def target_node(field: ast.Call) -> ast.expr | None:
    """Returns the argument that names the model to which a relation leads."""
    if last_name(field) not in RELATIONS:
        return None
    return field.args[0] if field.args else keyword_value(field, "to")


def model_name_in(node: ast.expr | None) -> str:
    """Returns `Book` for `Book`, `"Book"` and `"library.Book"`."""
    return node.id if isinstance(node, ast.Name) else string_in(node).rpartition(".")[2]


def related_models(step: ParsedStep) -> Iterator[str]:
    """Yields the names of the models to which a statement's fields lead, or through which they do."""
    for node in ast.walk(step.node):
        if isinstance(node, ast.Call) and last_name(node) in RELATIONS:
            for argument in (target_node(node), keyword_value(node, "through")):
                name = model_name_in(argument)
                if name.isidentifier() and name != "self" and not is_contrib_label(string_in(argument)):
                    yield name


def is_contrib_label(label: str) -> bool:
    return label.startswith(("auth.", "contenttypes.", "sites."))
