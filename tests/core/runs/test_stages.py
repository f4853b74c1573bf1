"""Each stage's definition, and runs that use only some of the stages."""

from pathlib import Path

import pytest

from core import InputError
from core.runs import Stage, actions, candidate_outcomes, open_run
from core.runs.listing import list_runs
from core.runs.stages.patches import add_candidate
from core.runs.stages.tests import overrule
from core.sharing import export_bundle, html_report, import_bundle
from core.sharing.pull_request import pull_request_text
from core.trajectories.own_runs import run_as_atif
from core.validate import Repro
from tests.support.repos import RIGHT, WRONG
from tests.support.runs import by_hand, calc_setup, run_until, work_off

PAGES = Path(__file__).parents[3] / "pages"
ONLY_TESTING = [Stage.PATCHES, Stage.VOTES, Stage.ENVIRONMENT, Stage.TESTS, Stage.DECISION]


@pytest.mark.parametrize("stage", Stage)
def test_a_stage_has_a_page_a_proposal_of_its_own_and_needs_only_earlier_stages(stage):
    definition = stage.definition
    assert (PAGES / f"{definition.page}.py").exists()
    assert all([definition.question, definition.explanation, definition.activity])
    assert [other for other in Stage if other.proposal_type is definition.proposal_type] == [stage]
    assert set(definition.needs) <= set(stage.earlier)
    assert {Stage.named(name) for name in (stage.value, definition.page, definition.label.upper())} == {stage}


@pytest.mark.slow
def test_given_patches_are_judged_without_the_search_for_the_bug_and_no_model_is_asked(home, endpoint):
    setup = calc_setup(home, candidates=[WRONG.encode(), RIGHT.encode()], stages=ONLY_TESTING)
    run = run_until(home, None, endpoint.settings(), setup)
    assert list(dict.fromkeys(revision.stage for revision in run.path)) == [Stage.ISSUE, *ONLY_TESTING]
    assert [outcome.status for outcome in candidate_outcomes(run)] == ["failed", "passed"]
    assert endpoint.requests == []

    imported = open_run(home, import_bundle(home, export_bundle(home, run.id)))
    assert (imported.stages, imported.patch) == (run.stages, run.patch)
    assert b"n / 2" in html_report(home, run.id)
    assert b"n / 2" in run_as_atif(run)
    assert "half" in pull_request_text(run)


def test_a_run_ends_with_the_last_stage_that_it_uses(home):
    run = run_until(home, None, setup=calc_setup(home, stages=[Stage.ELEMENTS, Stage.FILES]))
    assert (run.stage, run.job, run.stage_after(run.stage)) == (Stage.ELEMENTS, None, None)
    assert [listed.waits for listed in list_runs(home)] == [False]
    assert actions.return_to(run, run.head).state(Stage.ELEMENTS) == "approved"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"stages": [Stage.PATCHES, Stage.ENVIRONMENT, Stage.TESTS]}, "Tests needs the stage Votes"),
        ({"stages": ONLY_TESTING, "repro": Repro(name="repro.py", content=b"")}, "needs the stage Reproduction"),
    ],
)
def test_a_run_cannot_leave_out_a_stage_that_it_needs(home, given, cause):
    with pytest.raises(InputError, match=cause):
        run_until(home, Stage.ISSUE, setup=calc_setup(home, **given))


@pytest.mark.slow
def test_an_overruling_stays_with_its_patch_when_the_tests_run_again_or_the_groups_change(home):
    setup = calc_setup(home, candidates=[RIGHT.encode(), WRONG.encode()], stages=ONLY_TESTING)
    run = by_hand(run_until(home, Stage.TESTS, setup=setup))
    run = work_off(overrule(run, "A", "failed", "It returns a float."))
    run = work_off(actions.ask_again(run, Stage.TESTS))
    assert run.trials.verdict("A").reason == "Overruled: It returns a float."

    run = add_candidate(run, WRONG.encode())  # The wrong patch has the most votes, and so becomes group A.
    while not run.revision(Stage.TESTS):
        run = work_off(actions.approve(run, run.stage))
    assert list(run.trials.overruled) == ["B"]


def test_a_patch_may_add_a_broken_file_as_a_tests_input(home):
    def adding(path):
        return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+def (\n".encode()

    setup = calc_setup(home, candidates=[adding("tests/data/bad.py"), adding("tests/test_bad.py")], stages=ONLY_TESTING)
    assert [candidate.counts for candidate in run_until(home, Stage.PATCHES, setup=setup).candidates] == [True, False]
