"""This module runs inside the tested project's interpreter, and turns values into texts that can be compared.

It consumes no iterator, and reads no property. The only code of the project that it runs is the `__repr__` of a class
that also defines `__eq__`, since such an object is a value. A lazy object, such as a database query, is none.
"""

import hashlib
import itertools
import re
import types
from typing import Any, Dict, Iterable, List, Tuple

MAX_CHARACTERS = 1500
MAX_ITEMS = 2000
"""No more items than this are read of one value, however they are nested."""
MAX_DEPTH = 8
MAX_OBJECT_DEPTH = 2

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]+|(?<= id=')\d+")
_SCALARS = (type(None), bool, int, float, complex, range, type(Ellipsis))
_NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)
_BRACKETS = ((list, "[", "]"), (tuple, "(", ")"), (set, "{", "}"), (frozenset, "{", "}"))


def describe(value: Any) -> str:
    """Returns a value's text. For Python's own data, such as a list of strings, that is its `repr`."""
    return shorten(_Describer().describe(value, 0, 0))


def describe_without_fields(value: Any) -> str:
    """Names only the class of an object that is no value. Its fields may hold a time or a handle, which vary."""
    return shorten(_Describer().describe(value, 0, MAX_OBJECT_DEPTH))


def describe_parts(name: str, value: Any) -> Dict[str, str]:
    """Returns the text of each public field, as `self.size`, for an object that is no value. Any other is one part."""
    if not _is_shown_by_its_fields(type(value)):
        return {name: describe(value)}
    describer = _Describer()
    return {"{}.{}".format(name, field): describer.describe(content, 1, 1) for field, content in _public_fields(value)}


def describe_error(error: BaseException) -> str:
    try:
        message = str(error)
    except Exception:  # noqa: BLE001
        message = ""
    name = type(error).__name__
    return shorten("{}: {}".format(name, message) if message else name)


def shorten(text: str) -> str:
    """Removes memory addresses. A long text is cut, and gets a hash of the whole, so that it still differs."""
    return _cut(_ADDRESS.sub("…", text), MAX_CHARACTERS)


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
    return "{}… ({} characters, hash {})".format(text[:length], len(text), digest)


class _Describer:
    """A _Describer describes one value, and counts the items that it has read of it."""

    def __init__(self) -> None:
        self._items_left = MAX_ITEMS
        self._enclosing_ids: List[int] = []

    def describe(self, value: Any, depth: int, object_depth: int) -> str:
        self._items_left -= 1
        if depth > MAX_DEPTH or id(value) in self._enclosing_ids:
            return "…"
        self._enclosing_ids.append(id(value))
        try:
            return self._describe(value, depth + 1, object_depth)
        except Exception:  # noqa: BLE001  An object that is only half made may have no `repr` yet.
            return "<{}>".format(type(value).__name__)
        finally:
            self._enclosing_ids.pop()

    def _describe(self, value: Any, depth: int, object_depth: int) -> str:
        kind = type(value)  # `isinstance` would ask a proxy for its `__class__`, and so wake it.
        if kind in _SCALARS:
            return repr(value)
        for text_type in (str, bytes, bytearray):
            if issubclass(kind, text_type):
                return _cut(text_type.__repr__(value), MAX_CHARACTERS - 100)
        if issubclass(kind, _NAMED):
            return "<{}>".format(value.__name__)
        if issubclass(kind, BaseException):
            return "<{}>".format(describe_error(value))
        if issubclass(kind, dict):
            return _with_class_name(kind, "{" + self._pairs(dict.items(value), depth, object_depth) + "}")
        for base, opening, closing in _BRACKETS:
            if issubclass(kind, base):
                return self._collection(value, base, (opening, closing), depth, object_depth)
        if _is_value_class(kind):
            return _cut(_ADDRESS.sub("…", repr(value)), MAX_CHARACTERS - 100)
        return self._object(value, depth, object_depth)

    def _pairs(self, pairs: Iterable[Tuple[Any, Any]], depth: int, object_depth: int) -> str:
        texts = []
        for key, value in self._within_limit(pairs):
            key_text = self.describe(key, depth, object_depth)
            texts.append("{}: {}".format(key_text, self.describe(value, depth, object_depth)))
        return ", ".join(texts)

    def _collection(self, value: Any, base: Any, brackets: Tuple[str, str], depth: int, object_depth: int) -> str:
        length = base.__len__(value)
        texts = [self.describe(item, depth, object_depth) for item in self._within_limit(base.__iter__(value))]
        if base in (set, frozenset):
            if not length:
                return "{}()".format(type(value).__name__)
            texts.sort()
        if len(texts) < length:
            texts.append("… {} items in all".format(length))
        comma = "," if base is tuple and length == 1 else ""
        return _with_class_name(type(value), brackets[0] + ", ".join(texts) + comma + brackets[1])

    def _object(self, value: Any, depth: int, object_depth: int) -> str:
        """Shows an object's public fields. The private ones often hold caches, which say nothing of its behaviour."""
        name = type(value).__name__
        if object_depth >= MAX_OBJECT_DEPTH:
            return "<{}>".format(name)
        texts = [
            "{}={}".format(field, self.describe(content, depth, object_depth + 1))
            for field, content in self._within_limit(_public_fields(value))
        ]
        return "<{} {}>".format(name, ", ".join(texts)) if texts else "<{}>".format(name)

    def _within_limit(self, items: Iterable[Any]) -> Iterable[Any]:
        return itertools.takewhile(lambda _: self._items_left > 0, items)


def _with_class_name(kind: type, text: str) -> str:
    return text if kind in (dict, list, tuple, set) else "{}({})".format(kind.__name__, text)


def _is_shown_by_its_fields(kind: type) -> bool:
    data_types = (*_SCALARS, *_NAMED, str, bytes, bytearray, BaseException, dict, list, tuple, set, frozenset)
    return not issubclass(kind, data_types) and not _is_value_class(kind)


def _is_value_class(kind: Any) -> bool:
    def defines(name: str) -> bool:
        return any(name in vars(base) for base in kind.__mro__[:-1])

    is_proxy = defines("__class__")
    is_enum = defines("_member_map_")
    return (defines("__eq__") or is_enum) and defines("__repr__") and not defines("__next__") and not is_proxy


def _public_fields(value: Any) -> List[Tuple[str, Any]]:
    fields = {}
    for base in type(value).__mro__:
        for name, slot in vars(base).items():
            if type(slot) is types.MemberDescriptorType and "__slots__" in vars(base):
                try:
                    fields[name] = slot.__get__(value)
                except AttributeError:  # The slot is empty.
                    continue
    if type(value).__dictoffset__:
        fields.update(object.__getattribute__(value, "__dict__"))
    return sorted((name, content) for name, content in fields.items() if not str(name).startswith("_"))
