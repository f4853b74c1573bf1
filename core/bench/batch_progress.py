"""This module tells a person how a batch is going: its state as a whole, and the items to look at first."""

from collections.abc import Iterable, Sequence

from core.bench.batches import Batch, BatchItem
from core.bench.results import InstanceResult, results_of
from core.store.batch_table import ItemState

_STATES_IN_ORDER = ("running", "failed", "done", "waiting")


def overall_state(batch: Batch) -> ItemState:
    """Returns one state for the whole batch. A batch that is "waiting" has stopped before its end."""
    if batch.is_running():
        return "running"
    counts = batch.counts()
    if counts["waiting"]:
        return "waiting"
    if counts["failed"]:
        return "failed"
    return "done"


def share_finished(items: Sequence[BatchItem]) -> float:
    """Returns the share of the items that are done or have failed."""
    return sum(item.state in ("done", "failed") for item in items) / len(items)


def search_items(items: Iterable[BatchItem], search: str) -> list[BatchItem]:
    """Returns the items with this text in their id, state or message. Running ones come first, then failed ones."""
    wanted = search.casefold()
    matches = [item for item in items if wanted in f"{item.instance} {item.state} {item.message}".casefold()]
    return sorted(matches, key=lambda item: _STATES_IN_ORDER.index(item.state))


def own_results(batch: Batch, items: Sequence[BatchItem]) -> dict[str, InstanceResult]:
    """Returns the results of the batch's own patches, by instance. A batch that only grades has none."""
    if not batch.makes_runs:
        return {}
    for system in results_of(batch.dataset, [item.instance for item in items], batch.systems()):
        if system.name == batch.name:
            return dict(system.results)
    return {}
