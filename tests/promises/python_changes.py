"""This module finds what today's Python interface lacks of a released one. Additions are no fault."""

from collections import deque

POSITIONAL = ("positional-only", "positional or keyword")
VARIADIC = ("variadic positional", "variadic keyword")


def python_breaks(released, today):
    """Returns a sentence for each change that could break a program written against the release."""
    return list(_Comparison(released, today).breaks())


class _Comparison:
    """A comparison walks both descriptions side by side, and so pairs classes by how a program reaches them."""

    def __init__(self, released, today):
        self._released = released
        self._today = today
        self._paired = set()
        self._pending = deque()

    def breaks(self):
        yield from self._members("", self._released["names"], self._today["names"])
        while self._pending:
            path, old_class, new_class = self._pending.popleft()
            yield from self._class(path, old_class, new_class)

    def _class(self, path, old, new):
        for base in old["bases"]:
            if base not in new["bases"]:
                yield f"{path} is not a {base}."
        for name, member in new["members"].items():
            was_required = old["members"].get(name, {}).get("field") == "required"
            if member.get("field") == "required" and not was_required:
                yield f"{path}.{name} has become required."
        yield from self._members(f"{path}.", old["members"], new["members"])

    def _members(self, prefix, old_members, new_members):
        for name, old in old_members.items():
            if name in new_members:
                yield from self._member(prefix + name, old, new_members[name])
            else:
                yield f"{prefix}{name} is gone."

    def _member(self, path, old, new):
        if any(aspect not in new for aspect in old) or ("returns" in new and "returns" not in old):
            yield f"{path} has become another kind of thing, or has lost its default."
            return
        for aspect in ("value", "default"):
            if aspect in old and old[aspect] != new[aspect]:
                yield f"{path} has the {aspect} {new[aspect]!r} instead of {old[aspect]!r}."
        if "type" in old:
            yield from self._type(path, old["type"], new["type"], is_input="field" in old)
        if "parameters" in old:
            yield from self._parameters(path, old["parameters"], new["parameters"])
        if "returns" in old:
            yield from self._type(f"{path}()", old["returns"], new["returns"], is_input=False)

    def _parameters(self, path, old_parameters, new_parameters):
        new_names = [parameter["name"] for parameter in new_parameters]
        for position, old in enumerate(old_parameters):
            where = f"{path}({old['name']})"
            if old["name"] not in new_names:
                yield f"{where} is gone."
                continue
            new_position = new_names.index(old["name"])
            new = new_parameters[new_position]
            is_widened = new["kind"] == "positional or keyword" and old["kind"] not in VARIADIC
            if old["kind"] != new["kind"] and not is_widened:
                yield f"{where} has become {new['kind']}."
            if old["kind"] in (*POSITIONAL, "variadic positional") and position != new_position:
                yield f"{where} has moved."
            if "default" in old and "default" not in new:
                yield f"{where} has become required."
            elif "default" in old and old["default"] != new["default"]:
                yield f"{where} has the default {new['default']!r} instead of {old['default']!r}."
            yield from self._type(where, old["type"], new["type"], is_input=True)

        old_names = [parameter["name"] for parameter in old_parameters]
        for new in new_parameters:
            if new["name"] not in old_names and "default" not in new and new["kind"] not in VARIADIC:
                yield f"{path}({new['name']}) is new and required."

    def _type(self, path, old_alternatives, new_alternatives, is_input):
        for alternative in old_alternatives:
            place, leaf = _split(alternative)
            new_leaves = [new_leaf for new_place, new_leaf in map(_split, new_alternatives) if new_place == place]
            new_classes = [new_leaf for new_leaf in new_leaves if new_leaf.startswith("@")]
            if leaf.startswith("@") and new_classes:
                self._pair(path + place, leaf, new_classes)
            elif leaf in new_leaves or leaf == "Any" or (leaf == "None" and not is_input):
                continue
            elif not (leaf.startswith("=") and self._covers_literal(new_leaves, leaf.removeprefix("="))):
                yield f"{path}{place} cannot be {leaf}."

    def _covers_literal(self, new_leaves, value):
        """A literal string may become any string, or a member of an enum of strings."""
        for leaf in new_leaves:
            cls = self._today["classes"].get(leaf.removeprefix("@"))
            if leaf == "str" or (cls and "str" in cls["bases"] and {"value": value} in cls["members"].values()):
                return True
        return False

    def _pair(self, path, old_leaf, new_leaves):
        """Queues a released class for comparison with the class of today's union that is most like it."""
        old_class = self._released["classes"][old_leaf.removeprefix("@")]
        new_classes = {leaf: self._today["classes"][leaf.removeprefix("@")] for leaf in new_leaves}
        new_leaf = max(new_classes, key=lambda leaf: _likeness(old_class, new_classes[leaf]))
        if (old_leaf, new_leaf) not in self._paired:
            self._paired.add((old_leaf, new_leaf))
            self._pending.append((path, old_class, new_classes[new_leaf]))


def _split(alternative):
    """Returns the subscripts and the type, such as `[]` and `str` for `[]: str`."""
    if not alternative.startswith("["):
        return "", alternative
    place, _, leaf = alternative.partition(": ")
    return place, leaf


def _likeness(old_class, new_class):
    """Counts the members that agree in name and default. The default of a tag tells a union's classes apart."""
    old_members = old_class["members"]
    new_members = new_class["members"]
    shared = old_members.keys() & new_members.keys()
    agreeing = sum(old_members[name].get("default") == new_members[name].get("default") for name in shared)
    return agreeing, -len(new_members)
