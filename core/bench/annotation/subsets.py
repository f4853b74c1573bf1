"""A subset is a filter that picks instances by their agreed labels. This module also charts how labels are spread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from core.bench.annotation.labels import agreed_values
from core.bench.annotation.schemes import Scheme, all_schemes
from core.bench.datasets import checked_name
from core.bench.figures import Bar, Figure
from core.errors import InputError
from core.home import Home
from core.records import Record
from core.store import subset_table
from core.wording import list_first_few

AgreedValues = Mapping[str, Mapping[str, str]]
"""This maps an item, and then a dimension's name, to the agreed option."""


class Subset(Record):
    """A Subset names, for some dimensions of a scheme, the options whose instances it drops."""

    scheme: str
    dropped: dict[str, tuple[str, ...]]

    def kept_items(self, values_by_item: AgreedValues) -> list[str]:
        """Returns the items that pass the filter. One without an agreed value in a filtered dimension does not."""
        return [item for item, values in values_by_item.items() if self._keeps(values)]

    def _keeps(self, values: Mapping[str, str]) -> bool:
        for dimension, dropped_options in self.dropped.items():
            if dimension not in values or values[dimension] in dropped_options:
                return False
        return True


LITE_S = Subset(
    scheme="issues",
    dropped={"description quality": ("Not enough info",), "solution in description": ("Misleading", "Exact patch")},
)
_LITE_S_SPELLINGS = ("lite-s", "lite_s")


def all_subsets(home: Home) -> dict[str, Subset]:
    """Returns the built-in Lite-S and then the stored subsets, by name."""
    stored = {name: Subset.model_validate_json(data) for name, data in subset_table.json_by_name(home).items()}
    return {"Lite-S": LITE_S} | stored


def subset_members(home: Home, name: str) -> set[str]:
    """Returns the ids of the labelled instances that the named subset keeps, whichever data sets they are in."""
    subset = _find_subset(home, name)
    scheme = all_schemes(home)[subset.scheme]
    return set(subset.kept_items(agreed_values(home, scheme)))


def _find_subset(home: Home, typed_name: str) -> Subset:
    wanted = typed_name.strip().casefold()
    if wanted in _LITE_S_SPELLINGS:
        return LITE_S
    subsets = all_subsets(home)
    for name, subset in subsets.items():
        if name.casefold() == wanted:
            return subset
    raise InputError(f"There is no subset “{typed_name}”. There are: {list_first_few(list(subsets), 10)}.")


def save_subset(home: Home, name: str, subset: Subset) -> None:
    name = checked_name(name, "subset")
    if name.casefold() in _LITE_S_SPELLINGS:
        raise InputError("Lite-S is built in. Give your subset another name.")
    if not subset.dropped or all_schemes(home)[subset.scheme].about != "instances":
        raise InputError("A subset drops at least one value, of a scheme about instances.")
    subset_table.save(home, name, subset.model_dump_json())


def subset_from_conditions(scheme: Scheme, drop: Sequence[str], keep: Sequence[str]) -> Subset:
    """Builds a subset from typed conditions. Keeping some options of a dimension drops all its others."""
    to_drop = {_parse_condition(scheme, typed) for typed in drop}
    to_keep = {_parse_condition(scheme, typed) for typed in keep}
    dropped = {}
    for dimension in scheme.dimensions:
        dropped_options = {option for name, option in to_drop if name == dimension.name}
        kept_options = {option for name, option in to_keep if name == dimension.name}
        if kept_options:
            dropped_options |= dimension.options.keys() - kept_options
        if dropped_options or kept_options:
            dropped[dimension.name] = [option for option in dimension.options if option in dropped_options]
    return Subset(scheme=scheme.name, dropped=dropped)


def _parse_condition(scheme: Scheme, typed: str) -> tuple[str, str]:
    """Returns the dimension's name and the option, from `dimension=value` or a value that only one dimension has."""
    if "=" in typed:
        name, value = typed.split("=", 1)
        dimension = scheme.dimension(name)
        return dimension.name, dimension.option(value)
    matches = []
    for dimension in scheme.dimensions:
        with suppress(InputError):
            matches.append((dimension.name, dimension.option(typed)))
    if len(matches) != 1:
        owners = "several dimensions" if matches else "no dimension"
        raise InputError(f"“{typed}” is a value of {owners}. Write dimension=value.")
    return matches[0]


def distribution_figure(scheme: Scheme, values_by_item: AgreedValues) -> Figure:
    """Returns a chart with a bar for each option of every dimension in which some item has an agreed value."""
    bars = []
    for dimension in scheme.dimensions:
        labelled = [item for item, values in values_by_item.items() if dimension.name in values]
        if not labelled:
            continue
        for option in dimension.options:
            items = [item for item in labelled if values_by_item[item][dimension.name] == option]
            bars.append(Bar(dimension.name, option, count=len(items), total=len(labelled), instances=items))
    note = "Of the labels on which the annotators agree, or that are settled."
    return Figure("distribution", "Distribution", note, bars, instances_caption="Labelled so")
