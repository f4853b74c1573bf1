"""The probe describes values without changing them."""

import collections
import dataclasses
import enum
import runpy

from hypothesis import given, settings
from hypothesis import strategies as st

from core.validate.runner import PROBE

describe = runpy.run_path(str(PROBE / "patchbay_values.py"))["describe"]
SCALARS = st.none() | st.booleans() | st.integers(-999, 999) | st.floats() | st.text(max_size=5) | st.binary(max_size=5)
DATA = st.recursive(
    SCALARS,
    lambda items: (
        st.lists(items, max_size=3)
        | st.lists(items, max_size=3).map(tuple)
        | st.dictionaries(st.text(max_size=2), items, max_size=3)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(DATA)
def test_plain_data_reads_as_python_writes_it(value):
    assert describe(value) == repr(value)


def test_a_lazy_object_is_not_woken_and_an_iterator_is_not_consumed():
    woken = []

    class Query:
        def __init__(self):
            self.table = "users"
            self._cache = object()

        def __repr__(self):
            woken.append("repr")
            return "rows"

        @property
        def rows(self):
            woken.append("rows")

    class Proxy:
        @property
        def __class__(self):
            woken.append("class")
            return str

        def __eq__(self, other):
            return True

        def __repr__(self):
            woken.append("proxy")
            return "text"

    numbers = iter([1, 2])
    assert describe([Query(), Proxy(), numbers]) == "[<Query table='users'>, <Proxy>, <list_iterator>]"
    assert woken == []
    assert list(numbers) == [1, 2]


def test_values_of_the_projects_own_classes_are_told_apart():
    @dataclasses.dataclass
    class Point:
        x: int

    class Slotted:
        __slots__ = ("size", "unset")

    slotted = Slotted()
    slotted.size = 3
    colour = enum.Enum("Colour", "RED")
    assert describe(Point(1)).endswith("Point(x=1)")
    assert describe(slotted) == "<Slotted size=3>"
    assert describe(colour.RED) == "<Colour.RED: 1>"
    assert describe(collections.Counter("aa")) == "Counter({'a': 2})"
    assert describe({"b", "a"}) == "{'a', 'b'}"


def test_a_long_value_is_cut_and_still_differs_at_its_end():
    first = describe("x" * 1_000_000 + "a")
    second = describe("x" * 1_000_000 + "b")
    assert first != second
    assert len(first) < 1600
    assert describe(list(range(10**6))) != describe(list(range(10**6 + 1)))


def test_a_value_that_holds_itself_has_an_end():
    items = [1]
    items.append(items)
    assert describe(items) == "[1, …]"
