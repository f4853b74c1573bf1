import pytest

from core import InputError
from core.bench.comparisons import comparison_state, comparison_subject, start_comparison, stored_comparisons
from core.bench.gold_differences import GOLD as GOLD_LABEL
from core.bench.patch_comparison import CANDIDATE, PatchComparison, compare_patches
from core.bench.predictions import candidate_id
from core.environments.environment import Environment
from core.jobs.queue import latest_job
from core.runs import Settings
from core.runs.settings import save_default_settings
from core.store import comparison_table
from core.validate import CheckSettings
from core.validate.reports import Report
from core.validate.runner import open_runner
from sandbox import Limits, choose_sandbox
from sandbox.interpreter import Interpreter
from tests.support.bench import BREAKING, GOLD, GOOD, dataset_of, predict, row
from tests.support.interpreter import plain_python
from tests.support.repos import CALC
from tests.support.runs import work_off_jobs

FIRST = "acme__calc-1"
GOOD_ID = candidate_id(GOOD.encode())
SAME = PatchComparison(test_count=2)


class ScriptedRunner:
    """Answers each request with the report that a function gives for the source of `calc/ops.py`."""

    parallel = 1

    def __init__(self, report_for):
        self._report_for = report_for

    def run(self, snapshot, request):
        return self._report_for(snapshot.read("calc/ops.py").decode())


@pytest.fixture
def compare(snapshot_of):
    def compare(patch, runner, issue="It is wrong."):
        patches = {"one": patch.encode()}
        return compare_patches(snapshot_of(CALC), "python -m pytest", issue, GOLD.encode(), patches, runner)["one"]

    return compare


@pytest.fixture
def dataset(home):
    """A data set whose first instance has a patch, and no repository."""
    save_default_settings(home, Settings(checks=CheckSettings(sandbox="local")))
    dataset = dataset_of(home, [row(1, base_commit=""), row(2)])
    predict(dataset, "theirs", [GOOD])
    return dataset


def results(observed):
    shown = [observed.before, observed.result_of(CANDIDATE), observed.result_of(GOLD_LABEL)]
    return observed.text, *(result.observation.result for result in shown)


def test_a_patch_differs_on_the_example_on_a_test_and_on_the_calls_of_that_test(home, compare):
    issue = "```python\n>>> from calc.ops import half\n>>> half(3)\n1\n>>> half(5)\n2\n```"
    environment = Environment(choose_sandbox("local"), Interpreter.find(plain_python()).executable, "")
    with open_runner(home, environment, Limits(), 1) as runner:
        comparison = compare(BREAKING, runner, issue)
    assert [results(each) for each in (*comparison.inputs, *comparison.tests)] == [
        ("half(5)", "2", "1.5", "2.5"),
        ("half(n=4)", "2", "1.5", "2.0"),
        ("tests/test_ops.py::test_half", "passed", "failed", "passed"),
    ]
    assert comparison.describe().startswith("Compared on 3 statements of the issue's example and 2 existing tests")


def test_a_patch_with_which_the_tests_never_end_differs(compare):
    passing = Report(outcomes={"test": "passed"})
    comparison = compare(GOOD, ScriptedRunner(lambda code: Report(problem="Too slow.") if "0.5" in code else passing))
    assert [results(test) for test in comparison.tests] == [
        ("The run of the tests", "completed", "went wrong", "completed")
    ]
    assert "With this patch: Too slow." in comparison.notes


def test_tests_that_never_run_do_not_make_two_patches_the_same(compare):
    comparison = compare(GOOD, ScriptedRunner(lambda code: Report(problem="No pytest.")))
    assert comparison.outcome == "not_compared"
    assert comparison.describe() == "The issue has no example to run. The tests do not run without a patch. No pytest."


def test_a_patch_that_does_not_apply_is_not_compared(compare):
    comparison = compare(GOOD.replace("calc/ops.py", "calc/gone.py"), runner=None)
    assert comparison.outcome == "not_compared"
    assert comparison.describe().startswith("This patch does not apply.")


def test_an_instance_that_cannot_run_says_why_and_does_not_fail_the_job(dataset):
    start_comparison(dataset)
    work_off_jobs(dataset.home)
    state = comparison_state(dataset, FIRST, GOOD_ID)
    assert "no base_commit" in state.comparison.describe()
    assert (state.dataset_job.state, state.dataset_job.done, state.dataset_job.total) == ("done", 1, 1)


def test_an_outage_does_not_replace_a_comparison(dataset):
    comparison_table.save(dataset.home, dataset.digest(FIRST), GOOD_ID, SAME.model_dump_json())
    start_comparison(dataset, FIRST, again=True)
    work_off_jobs(dataset.home)
    assert stored_comparisons(dataset, FIRST) == {GOOD_ID: SAME}


def test_a_comparison_holds_in_another_data_set_until_the_gold_patch_changes(dataset, home):
    comparison_table.save(home, dataset.digest(FIRST), GOOD_ID, SAME.model_dump_json())
    copy = dataset_of(home, [row(1, base_commit="")], name="copy")
    changed = dataset_of(home, [row(1, base_commit="", patch=BREAKING)], name="changed")
    assert comparison_state(copy, FIRST, GOOD_ID).comparison == SAME
    assert comparison_state(changed, FIRST, GOOD_ID).comparison is None


def test_a_second_start_leaves_the_first_job_alone(dataset, home):
    start_comparison(dataset)
    first = latest_job(home, comparison_subject(dataset))
    start_comparison(dataset)
    assert latest_job(home, comparison_subject(dataset)) == first


def test_an_instance_without_patches_is_refused(dataset):
    with pytest.raises(InputError, match="no predicted patches"):
        start_comparison(dataset, "acme__calc-2")
