"""These tests drive the panel that shows a patch's differences from the gold patch on Annotate and Settle."""

import pytest

from core.bench.annotation.items import patch_item
from core.bench.annotation.labels import Label, save_label
from core.bench.annotation.schemes import built_in_scheme
from core.bench.gold_differences import GOLD
from core.bench.patch_comparison import CANDIDATE, PatchComparison
from core.bench.predictions import candidate_id
from core.jobs.queue import active_jobs
from core.store import comparison_table
from core.validate.behaviour.records import ObservedInput, SharedResult
from core.validate.observations import Observation
from tests.support.app import Tab
from tests.support.bench import GOOD, dataset_of, predict, row

pytestmark = pytest.mark.usefixtures("no_workers")
FIRST = "acme__calc-1"
GOOD_ID = candidate_id(GOOD.encode())


@pytest.fixture
def dataset(home):
    dataset = dataset_of(home, [row(1)])
    predict(dataset, "theirs", [GOOD])
    return dataset


def store(dataset, **fields):
    comparison_table.save(dataset.home, dataset.digest(FIRST), GOOD_ID, PatchComparison(**fields).model_dump_json())


def result(value, *groups):
    return SharedResult(observation=Observation(key="1", input="half('<b>')", value=value), groups=groups)


def test_only_a_button_starts_a_comparison_and_it_can_be_cancelled(dataset, home):
    tab = Tab("annotate", scheme="patches", annotator="Ann")
    assert active_jobs(home) == []
    tab.click("Compare this instance")
    tab.click("Compare the whole data set")
    assert len(active_jobs(home)) == 2
    tab.click("Cancel this instance")
    tab.click("Cancel the whole data set")
    assert active_jobs(home) == []
    assert "The comparison was stopped" in tab.text


def test_no_difference_is_called_no_proof_and_a_failure_says_why(dataset):
    store(dataset, test_count=2)
    tab = Tab("annotate", scheme="patches", annotator="Ann")
    assert "That is no proof that the patch is right" in tab.text
    assert "Compared on 2 existing tests." in tab.text
    store(dataset, notes=["There is no clone."])
    tab.redraw()
    assert "Could not be compared with the gold patch There is no clone." in tab.text


def test_settle_shows_the_results_before_with_the_patch_and_with_the_gold_patch(dataset, home):
    observed = ObservedInput(before=result("1"), changes=[result("3", GOLD), result("2", CANDIDATE)])
    store(dataset, inputs=[observed], statement_count=1)
    for annotator, verdict in (("Ann", "Correct"), ("Bob", "Passes but wrong")):
        label = Label(values={"verdict": verdict})
        save_label(home, built_in_scheme("patches"), patch_item(FIRST, GOOD_ID), annotator, label, "done")
    assert "On half('<b>') in the issue 1 2 3" in Tab("settle", scheme="patches", annotator="Ann").text


def test_an_item_that_is_an_instance_has_nothing_to_compare(dataset):
    assert not Tab("annotate", scheme="issues", annotator="Ann").can_click("Compare")
