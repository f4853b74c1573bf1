"""Choosing some of a data set's instances."""

from collections.abc import Sequence

from core.bench.annotation.subsets import members
from core.bench.datasets import Dataset
from core.errors import InputError
from core.wording import some


def select(
    dataset: Dataset, ids: Sequence[str] = (), repos: Sequence[str] = (), subset: str = "", limit: int | None = None
) -> list[str]:
    """Those that meet every condition, in the data set's order. A repository may be named without its owner."""
    wanted = {key for typed in ids for key in typed.replace(",", " ").split()}
    if unknown := sorted(wanted - set(dataset.ids)):
        raise InputError(f"{dataset.name} has no instance {some(unknown)}.")
    chosen = [key for key in dataset.ids if not wanted or key in wanted]
    if repos:
        known = {each.repo for each in dataset.listed.values()}
        meant = {name: {repo for repo in known if f"/{repo}".lower().endswith(f"/{name.lower()}")} for name in repos}
        if unknown := [name for name in repos if not meant[name]]:
            raise InputError(f"{dataset.name} has no repository {some(unknown)}.")
        chosen = [key for key in chosen if any(dataset.listed[key].repo in found for found in meant.values())]
    if subset:
        kept = members(dataset.home, subset)
        chosen = [key for key in chosen if key in kept]
    if not chosen:
        raise InputError("No instance is selected." + " A subset holds only labelled instances." * bool(subset))
    return chosen[:limit]
