from types import SimpleNamespace

from core.bench.batch_progress import search_items, share_finished

ITEMS = [
    SimpleNamespace(instance="calc-1", state="waiting", message=""),
    SimpleNamespace(instance="calc-2", state="done", message=""),
    SimpleNamespace(instance="calc-3", state="failed", message="No Clone"),
    SimpleNamespace(instance="calc-4", state="running", message=""),
]


def instances_matching(search):
    return [item.instance for item in search_items(ITEMS, search)]


def test_running_and_failed_items_come_first():
    assert instances_matching("") == ["calc-4", "calc-3", "calc-2", "calc-1"]


def test_a_search_reads_the_id_the_state_and_the_message_in_any_case():
    assert instances_matching("CALC-1") == ["calc-1"]
    assert instances_matching("done") == ["calc-2"]
    assert instances_matching("no clone") == ["calc-3"]


def test_a_failed_item_counts_as_finished():
    assert share_finished(ITEMS) == 0.5
