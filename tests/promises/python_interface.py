"""This module describes the Python interface: the names in every `__all__`, and all that can be reached from them.

A description maps a path, such as `core.runs.open_run().job`, to the class that is first reached by that path. It holds
no name of a class or module outside `__all__`, so those are free to change.
"""

import collections.abc
import dataclasses
import dis
import enum
import importlib
import inspect
import pkgutil
import sys
import types
import typing
from collections import deque
from functools import cached_property

from pydantic import BaseModel

from core.runs import Stage

ROOT_PACKAGES = ("cli", "core", "pages", "sandbox")
PLUMBING = (
    ".store",
    ".git",
    ".job.order",
    ".job.task",
    ".ledger.exchanges",
    ".ledger.find",
    ".ledger.keep",
    ".ledger.next_sample",
    ".ledger.run",
)
"""No program was meant to use the members whose paths end like these, so the promise does not cover them."""
OPERATORS = ("__add__", "__bool__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__")
UNINFORMATIVE_BASES = ("object", "ABC", "Generic", "Protocol", "BaseException", "ReprEnum")
LONGEST_DEFAULT = 200


def describe_python_interface():
    """Returns `names`, which describes each public name, and `classes`, which describes each class by its path."""
    return _Describer(public_names()).describe()


def describe_names(names):
    """Returns the same for any mapping of names to functions and classes."""
    return _Describer(names).describe()


def public_names():
    packages = list(ROOT_PACKAGES)
    for root in ROOT_PACKAGES:
        modules = pkgutil.walk_packages(importlib.import_module(root).__path__, f"{root}.")
        packages += [module.name for module in modules if module.ispkg]
    names = {}
    for package in map(importlib.import_module, sorted(packages)):
        for name in getattr(package, "__all__", ()):
            names[f"{package.__name__}.{name}"] = getattr(package, name)
    return names


class _Describer:
    """A describer walks breadth first, so that each class gets one of its shortest paths."""

    def __init__(self, names):
        self._names = names
        self._packages = {*ROOT_PACKAGES, *(_package_of(value) for value in names.values())} - {"builtins"}
        self._public_classes = {value: name for name, value in names.items() if inspect.isclass(value)}
        self._paths = dict(self._public_classes)
        self._pending = deque(self._public_classes)

    def describe(self):
        names = {}
        for name, value in self._names.items():
            if inspect.isclass(value):
                names[name] = self._constructor(value, name)
            elif callable(value):
                names[name] = self._function(value, name)
            else:
                names[name] = {"type": self._type(type(value), name)}
        classes = {}
        while self._pending:
            cls = self._pending.popleft()
            classes[self._paths[cls]] = self._class(cls)
        return {"names": names, "classes": dict(sorted(classes.items()))}

    def _is_ours(self, cls):
        return _package_of(cls) in self._packages

    def _constructor(self, cls, path):
        """A pydantic model takes its fields by keyword, and those are described with the class."""
        description = {"type": self._type(cls, path)}
        takes_own_arguments = dataclasses.is_dataclass(cls) or inspect.isfunction(cls.__init__)
        is_protocol = typing.Protocol in cls.__bases__
        if takes_own_arguments and not is_protocol and not issubclass(cls, BaseModel | enum.Enum):
            description["parameters"] = self._function(cls.__init__, path, owner=cls, bound=True)["parameters"]
        return description

    def _class(self, cls):
        path = self._paths[cls]
        bases = []
        for base in cls.__mro__[1:]:
            if base in self._public_classes:
                bases.append(self._public_classes[base])
            elif not self._is_ours(base) and base.__name__ not in UNINFORMATIVE_BASES:
                bases.append(base.__name__)
        members = {}
        for name in self._member_names(cls):
            if not f"{path}.{name}".endswith(PLUMBING):
                members[name] = self._member(cls, name, f"{path}.{name}")
        return {"bases": bases, "members": members}

    def _member_names(self, cls):
        names = list(cls.__members__) if issubclass(cls, enum.Enum) else []
        for base in filter(self._is_ours, reversed(cls.__mro__)):
            names += [*inspect.get_annotations(base), *vars(base), *_assigned_by_constructor(base)]
        is_model = issubclass(cls, BaseModel)
        return [
            name
            for name in dict.fromkeys(names)
            if (name in OPERATORS or not name.startswith("_")) and not (is_model and hasattr(BaseModel, name))
        ]

    def _member(self, cls, name, path):
        if issubclass(cls, enum.Enum) and name in cls.__members__:
            return {"value": cls[name].value}
        if issubclass(cls, BaseModel) and name in cls.model_fields:
            field = cls.model_fields[name]
            description = {"type": self._type(self._annotations(cls)[name], path, cls)}
            if field.is_required():
                return description | {"field": "required"}
            return description | {"field": "optional", "default": _plain(field.get_default(call_default_factory=True))}

        member = inspect.getattr_static(cls, name, None)
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            return {"type": self._type(_type_hints(getter).get("return"), path, cls)}
        if isinstance(member, classmethod | staticmethod):
            return self._function(member.__func__, path, cls, bound=isinstance(member, classmethod))
        if inspect.isfunction(member):
            return self._function(member, path, cls, bound=True)
        return {"type": self._type(self._annotations(cls).get(name, typing.Any), path, cls)}

    def _annotations(self, cls):
        """An attribute without an annotation takes that of the constructor's argument of the same name."""
        annotations = {}
        for base in filter(self._is_ours, reversed(cls.__mro__)):
            if inspect.isfunction(vars(base).get("__init__")):
                annotations |= _type_hints(base.__init__)
            holder = types.SimpleNamespace(__annotations__=inspect.get_annotations(base))
            annotations |= _type_hints(holder, vars(sys.modules[base.__module__]))
        return annotations

    def _function(self, function, path, owner=None, bound=False):
        hints = _type_hints(function)
        declared = list(inspect.signature(function).parameters.values())
        parameters = []
        for parameter in declared[1:] if bound else declared:
            description = {"name": parameter.name, "kind": parameter.kind.description}
            if parameter.default is not parameter.empty:
                description["default"] = _plain(parameter.default)
            description["type"] = self._type(hints.get(parameter.name, typing.Any), f"{path}({parameter.name})", owner)
            parameters.append(description)
        return {"parameters": parameters, "returns": self._type(hints.get("return"), f"{path}()", owner)}

    def _type(self, annotation, path, owner=None):
        """Returns the alternatives of a type. `list[str] | None` gives `["[]: str", "None"]`.

        A class of the project appears as `@` and its path, and a literal value as `=` and that value.
        """
        alternatives = []
        for place, leaf in _leaves(annotation, ""):
            if leaf is typing.Self:
                leaf = owner
            if isinstance(leaf, str):
                text = leaf
            elif inspect.isclass(leaf) and self._is_ours(leaf):
                text = f"@{self._path_of(leaf, path + place)}"
            else:
                text = getattr(leaf, "__name__", "Any")
            alternatives.append(f"{place}: {text}" if place else text)
        return list(dict.fromkeys(alternatives))

    def _path_of(self, cls, path):
        """The classes of a union share a path, so all but the first get a number."""
        if cls not in self._paths:
            free_path, number = path, 1
            while free_path in self._paths.values():
                number += 1
                free_path = f"{path}#{number}"
            self._paths[cls] = free_path
            self._pending.append(cls)
        return self._paths[cls]


def _leaves(annotation, place):
    """Yields each type within an annotation, with the subscripts that lead to it."""
    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if annotation is None or annotation is types.NoneType:
        yield place, "None"
    elif isinstance(annotation, typing.TypeVar):
        yield from _leaves(annotation.__bound__ or typing.Any, place)
    elif origin is None:
        yield place, annotation
    elif origin is typing.Literal:
        for value in arguments:
            yield place, f"={value}"
    elif origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from _leaves(argument, place)
    elif origin in (typing.Annotated, typing.ClassVar, typing.Final):
        yield from _leaves(arguments[0], place)
    elif origin is tuple and Ellipsis not in arguments:
        for index, argument in enumerate(arguments):
            yield from _leaves(argument, f"{place}[{index}]")
    elif issubclass(origin, collections.abc.Mapping):
        yield from _leaves(arguments[0], f"{place}[key]")
        yield from _leaves(arguments[-1], f"{place}[]")
    elif issubclass(origin, collections.abc.Iterable):
        yield from _leaves(arguments[0], f"{place}[]")
    else:
        yield place, origin


def _type_hints(annotated, namespace=None):
    """A name that is imported only for the type checker is looked up in the project's other modules."""
    missing = {}
    Stage.ISSUE.label  # noqa: B018 - a stage's definition is imported when it is first used
    while True:
        try:
            return typing.get_type_hints(annotated, namespace, missing or None)
        except NameError as error:
            modules = [module for name, module in sys.modules.items() if name.partition(".")[0] in ROOT_PACKAGES]
            holders = [module for module in modules if error.name in vars(module)]
            if not holders or error.name in missing:
                raise
            missing[error.name] = vars(holders[0])[error.name]


def _assigned_by_constructor(cls):
    constructor = vars(cls).get("__init__")
    if not inspect.isfunction(constructor):
        return []
    return [step.argval for step in dis.get_instructions(constructor) if step.opname == "STORE_ATTR"]


def _package_of(value):
    return getattr(value, "__module__", "builtins").partition(".")[0]


def _plain(default):
    """Returns a default as plain data. A record gives the fields in which it differs from its class's defaults."""
    if isinstance(default, enum.Enum):
        return default.value
    if isinstance(default, BaseModel):
        return default.model_dump(mode="json", exclude_defaults=True)
    if dataclasses.is_dataclass(default):
        fields = [field for field in dataclasses.fields(default) if getattr(default, field.name) != field.default]
        return {field.name: _plain(getattr(default, field.name)) for field in fields}
    if isinstance(default, collections.abc.Mapping):
        return {key: _plain(value) for key, value in default.items()}
    if isinstance(default, tuple | list):
        return [_plain(item) for item in default]
    if isinstance(default, set | frozenset):
        return sorted(map(_plain, default))
    if isinstance(default, bytes):
        return repr(default)
    if isinstance(default, str) and len(default) > LONGEST_DEFAULT:
        return "(a long text)"
    if default is None or isinstance(default, str | int | float):
        return default
    return "(an object)"
