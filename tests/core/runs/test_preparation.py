"""The example runs beside a run's stages, and what a person decides of it judges the patches."""

import threading

import pytest

from core.environments.plan import Plan
from core.errors import InputError
from core.jobs.leases import take_lease
from core.jobs.queue import active_jobs
from core.runs import Stage, actions, behaviour, open_run
from core.runs.chosen_examples import current_example
from core.runs.conflicts import Conflict
from core.runs.deleting import delete_run
from core.runs.example_decisions import confirm_bug, edit_example, use_issues_example, withdraw_confirmation
from core.runs.preparation import approve_and_run, preparation_of
from core.runs.preparation_jobs import BaselineJob, await_prepared_baseline, baseline_job, example_job
from core.runs.stages.environment import persons_plan
from core.runs.stages.issue import edit_issue
from core.sharing.bundles import export_bundle, import_bundle
from core.store.report_table import StoredReports
from core.validate.confirmed_examples import confirmable_statements
from core.worker.control import list_work
from core.worker.process import carry_out
from tests.support.repos import RIGHT, edit
from tests.support.runs import by_hand, calc_setup, run_until, work_off, work_off_jobs

UNCLEAR = "It rounds\n\n```python\nfrom calc.ops import add, half\nadd('a', 'b')\nhalf(3)\n```\n"
BESIDE_THE_POINT = edit("calc/ops.py", "    return a + b", "    return b + a")
QUICK = Plan(kind="python", command="python -c 'import calc.ops'")


def run_at(home, stage, issue=UNCLEAR):
    setup = calc_setup(home, candidates=[RIGHT.encode(), BESIDE_THE_POINT.encode()], plan=QUICK).but(issue=issue)
    return by_hand(run_until(home, stage, setup=setup))


def prepared(run):
    approve_and_run(run, preparation_of(run).plan)
    work_off_jobs(run.home)
    return run.reloaded()


def confirmed(run):
    outcome = preparation_of(run).outcome
    return confirm_bug(run, outcome, confirmable_statements(outcome)[0].observation.key)


def approve_until(run, stage):
    while run.stage != stage:
        run = work_off(actions.approve(run, run.stage))
    return run


def findings(run):
    return [run.trials.verdict(group.label).finding for group in run.kept_groups]


@pytest.mark.slow
def test_a_confirmed_result_fails_the_patch_that_keeps_it_and_only_an_expected_one_proves_a_fix(home):
    run = prepared(run_at(home, Stage.TESTS))
    assert (preparation_of(run).outcome.result, findings(run)) == ("unclear", ["unproven", "unproven"])
    patches = run.revision(Stage.PATCHES)

    confirmed(run)
    work_off_jobs(home)
    run = run.reloaded()
    assert (preparation_of(run).outcome.result, findings(run)) == ("reproduces", ["unproven", "does_not_fix"])
    assert run.revision(Stage.PATCHES).proposal == patches.proposal
    assert "Confirmed as the bug: half(3) → 1" in [revision.note for revision in run.path]

    run = work_off(edit_example(run, current_example(run).example.script + "# expected: 1.5\n"))
    assert findings(run) == ["fixes", "does_not_fix"]
    imported = open_run(home, import_bundle(home, export_bundle(home, run.id)))
    assert (findings(imported), preparation_of(imported).is_approved) == (["fixes", "does_not_fix"], False)

    run = work_off(behaviour.restore_example(run))  # The Tests page has the last word, until the Issue page has.
    assert "reported" not in current_example(run).example.script
    assert current_example(edit_example(run, "import calc\n")).example.script == "import calc\n"


def test_an_early_approval_prepares_the_baseline_and_holds_for_the_environment_stage(home, monkeypatch):
    run = run_at(home, Stage.ISSUE, issue="It rounds, in `half`.")
    assert active_jobs(home) == []
    plan = persons_plan(preparation_of(run).plan, command="python -c 'import calc'")
    approve_and_run(run, plan)
    assert [work.kind for work in list_work(home)] == ["example", "repair"]
    work_off_jobs(home)
    assert (run.reloaded().head, baseline_job(run)) == (run.head, None)

    run = approve_until(run, Stage.FILES)
    lease = take_lease(home, baseline_job(run).subject)
    run = approve_until(run, Stage.REPRODUCTION)
    assert (run.plan, run.revision(Stage.ENVIRONMENT).author, baseline_job(run).id) == (plan, "tool", lease.job.id)
    assert "on the Issue page" in run.revision(Stage.ENVIRONMENT).note

    suites_run = []
    keep = StoredReports.keep
    monkeypatch.setattr(StoredReports, "keep", lambda *call: (suites_run.append(call[1]), keep(*call)))
    request = lease.job.payload(BaselineJob).request
    waiting = threading.Thread(target=await_prepared_baseline, args=(run, lease, request))
    waiting.start()
    carry_out(lease)
    waiting.join()
    [baseline_key] = suites_run
    run = approve_until(run, Stage.TESTS)
    assert run.trials.baseline.passed == 1 and suites_run.count(baseline_key) == 1
    assert [work.kind for work in list_work(home)] == ["repair"]


def test_a_decision_on_the_example_keeps_the_later_stages_and_their_job(home):
    seen = prepared(run_at(home, Stage.FILES))
    actions.approve(seen, Stage.FILES)  # The run moves on behind the page.
    run = confirmed(seen)
    assert (run.state(Stage.FILES), run.state(Stage.ELEMENTS)) == ("approved", "running")
    with pytest.raises(Conflict):
        confirmed(seen)
    run = withdraw_confirmation(actions.cancel(run))
    assert (run.case.chosen_example, run.state(Stage.ELEMENTS)) == (None, "cancelled")
    assert work_off(actions.resume(run)).state(Stage.ELEMENTS) == "proposed"

    delete_run(home, run.id)
    assert (example_job(run), active_jobs(home)) == (None, [])


def test_an_edit_of_the_issue_renames_the_run_and_keeps_what_still_holds_of_the_example(home):
    first = confirmed(prepared(run_at(home, Stage.ISSUE)))
    run = edit_issue(first, UNCLEAR.replace("It rounds", "Rounding"))
    assert (run.title, run.case.chosen_example) == ("Rounding", first.case.chosen_example)
    run = edit_issue(run, UNCLEAR.replace("half(3)", "half(5)"))
    assert run.case.chosen_example is None
    run = edit_issue(edit_example(run, "import calc\n"), "Another issue")
    assert current_example(run).example.script == "import calc\n"
    assert current_example(use_issues_example(run)) is None
    assert actions.return_to(run.reloaded(), first.head).title == "It rounds"


def test_nothing_is_built_before_an_approval_unless_the_stage_approves_itself(home):
    run = edit_example(run_at(home, Stage.ISSUE), "import calc\n")
    assert example_job(run) is None
    with pytest.raises(InputError, match="model's plan"):
        approve_and_run(run, QUICK.but(source="model"))
    run = actions.configure(run, run.settings.but(auto=[Stage.ENVIRONMENT]))
    assert example_job(approve_until(run, Stage.FILES)).state == "queued"
