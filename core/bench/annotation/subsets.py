"""Subsets of instances, as filters on their labels; and how the labels are distributed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from core.bench.annotation.labels import agreed_values
from core.bench.annotation.schemes import Scheme, schemes
from core.bench.datasets import checked_name
from core.bench.figures import Bar, Figure
from core.errors import InputError
from core.home import Home
from core.records import Record
from core.store import subset_table
from core.wording import some

Values = Mapping[str, Mapping[str, str]]
"""By item, and then by dimension."""


class Subset(Record):
    scheme: str
    dropped: dict[str, tuple[str, ...]]
    """By dimension. An instance that has no agreed value in one of these is left out too."""

    def of(self, values: Values) -> list[str]:
        return [
            item
            for item, given in values.items()
            if all(name in given and given[name] not in options for name, options in self.dropped.items())
        ]


LITE_S = Subset(
    scheme="issues",
    dropped={"description quality": ("Not enough info",), "solution in description": ("Misleading", "Exact patch")},
)


def subsets(home: Home) -> dict[str, Subset]:
    rows = subset_table.json_by_name(home).items()
    return {"Lite-S": LITE_S} | {name: Subset.model_validate_json(data) for name, data in rows}


def members(home: Home, name: str) -> set[str]:
    known = subsets(home)
    wanted = name.strip().casefold()
    for subset in (known[each] for each in known if each.casefold() == {"lite_s": "lite-s"}.get(wanted, wanted)):
        return set(subset.of(agreed_values(home, schemes(home)[subset.scheme])))
    raise InputError(f"There is no subset “{name}”. There are: {some([*known], 10)}.")


def keep_subset(home: Home, name: str, subset: Subset) -> None:
    if (name := checked_name(name, "subset")).casefold() in ("lite-s", "lite_s"):
        raise InputError("Lite-S is built in. Give your subset another name.")
    if not subset.dropped or schemes(home)[subset.scheme].about != "instances":
        raise InputError("A subset drops at least one value, of a scheme about instances.")
    subset_table.save(home, name, subset.model_dump_json())


def filter_from(scheme: Scheme, drop: Sequence[str], keep: Sequence[str]) -> Subset:
    """From conditions as they are typed: `dimension=value`, or a value that only one dimension has."""
    to_drop, to_keep = ([_condition(scheme, typed) for typed in given] for given in (drop, keep))
    narrowed = {name for name, _ in to_keep}
    dropped = {
        each.name: [
            option
            for option in each.options
            if (each.name, option) in to_drop or (each.name in narrowed and (each.name, option) not in to_keep)
        ]
        for each in scheme.dimensions
    }
    return Subset(
        scheme=scheme.name, dropped={name: options for name, options in dropped.items() if options or name in narrowed}
    )


def _condition(scheme: Scheme, typed: str) -> tuple[str, str]:
    name, given, value = typed.partition("=")
    if given:
        return scheme.dimension(name).name, scheme.dimension(name).option(value)
    found = []
    for dimension in scheme.dimensions:
        with suppress(InputError):
            found.append((dimension.name, dimension.option(typed)))
    if len(found) != 1:
        raise InputError(
            f"“{typed}” is a value of {'several dimensions' if found else 'no dimension'}. Write dimension=value."
        )
    return found[0]


def distribution(scheme: Scheme, values: Values) -> Figure:
    bars = []
    for dimension in scheme.dimensions:
        given = {item: each[dimension.name] for item, each in values.items() if dimension.name in each}
        for option in dimension.options if given else ():
            items = [item for item in given if given[item] == option]
            bars.append(Bar(dimension.name, option, len(items), len(given), items))
    note = "Of the labels on which the annotators agree, or that are settled."
    return Figure("distribution", "Distribution", note, bars, "Labelled so")
