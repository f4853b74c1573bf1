"""These tests cover the rules for when a patch has passed, and for which patch is tested next. Nothing is run."""

import pytest

from core.validate.reports import Report
from core.validate.steps import next_step
from core.validate.trial import Break, Depth, Trial
from core.validate.verdict_rules import Verdict
from core.validate.verdicts import Baseline, Trials

BASELINE = Baseline(passed=3, failing=(), problem="", output="", seconds=1)
PASSING = Report(outcomes={"test_bug": "passed"})
FAILING = Report(outcomes={"test_bug": "failed"})
BROKEN = {"test_a": Break(outcome="failed"), "test_b": Break(outcome="skipped")}
FLAWLESS = Trial(group="A", depth=Depth.WHOLE, ran=3)


def verdict_of(trial, baseline=BASELINE, **fields):
    return Trials(baseline=baseline, trials=[trial], **fields).verdict("A")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"undefined": ["nowhere"]}, "Uses the undefined name nowhere."),
        ({"problem": "It crashed."}, "It crashed."),
        ({"broken": {"test_a": Break(outcome="not run")}}, "Breaks 1 test: test_a."),
        ({"repro": FAILING}, "Fails the reproduction test."),
        ({"repro": Report(outcomes={"test_bug": "skipped"})}, "Fails the reproduction test."),
    ],
)
@pytest.mark.parametrize("depth", [Depth.READ, Depth.WHOLE])
def test_any_fault_fails_a_patch_at_any_depth(fault, reason, depth):
    finding = "does_not_fix" if "repro" in fault else "breaks"
    assert verdict_of(FLAWLESS.but(depth=depth, **fault)) == Verdict("failed", reason, 1, finding)


def test_faults_add_up():
    assert (
        verdict_of(FLAWLESS.but(undefined=["x", "y"], problem="It crashed.", broken=BROKEN, repro=FAILING)).faults == 6
    )


def test_a_patch_of_tests_alone_is_untested_unless_it_has_a_fault():
    assert verdict_of(FLAWLESS.but(only_tests=True)).status == "untested"
    assert verdict_of(FLAWLESS.but(only_tests=True, broken=BROKEN)).status == "failed"


def test_no_patch_passes_a_suite_that_does_not_run_even_if_it_passes_the_reproduction_test():
    verdict = verdict_of(FLAWLESS.but(repro=PASSING), BASELINE.but(problem="It crashed."), repro_before=FAILING)
    assert verdict.status == "untested"
    assert verdict.reason.endswith("It crashed. It passes the reproduction test.")


def test_no_patch_passes_before_its_affected_tests_and_the_baseline_have_run():
    assert verdict_of(FLAWLESS.but(depth=Depth.NEAREST)).status == "untested"
    assert verdict_of(FLAWLESS, baseline=None).status == "untested"
    assert Trials(baseline=BASELINE).verdict("A") == Verdict("untested", "The tests were not run.")


def test_no_patch_passes_if_no_test_passes():
    assert verdict_of(FLAWLESS.but(ran=0), BASELINE.but(passed=0)).status == "untested"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, "Breaks none of the 3 tests that passed before."),
        ({"depth": Depth.AFFECTED, "ran": 1}, "Does not break the one test that it can affect."),
        ({"ran": 0}, "No test runs the changed code."),
        (
            {"fixed": ["test_c"], "repro": PASSING},
            "Breaks none of the 3 tests that passed before; mends 1 failing test; passes the reproduction test.",
        ),
    ],
)
def test_any_other_patch_passes_and_the_verdict_says_on_what_evidence(changes, reason):
    finding = "fixes" if "reproduction" in reason else "unproven"
    assert verdict_of(FLAWLESS.but(**changes), repro_before=FAILING) == Verdict("passed", reason, 0, finding)


def test_an_excluded_test_does_not_count_but_is_mentioned():
    trial = FLAWLESS.but(broken=BROKEN)
    assert verdict_of(trial, excluded=["test_a"]) == Verdict("failed", "Breaks 1 test: test_b.", 1, "breaks")
    assert verdict_of(trial, excluded=["test_a", "test_b"]) == Verdict.of(
        "unproven", "Breaks none of the 3 tests that passed before, but for 2 excluded."
    )


def test_a_sampled_reproduction_test_counts_only_if_some_patch_passes_it():
    failing = FLAWLESS.but(repro=FAILING)
    trials = Trials(baseline=BASELINE, repro_before=FAILING, repro_sampled=True, trials=[failing])
    assert trials.verdict("A").status == "passed"
    assert trials.but(trials=[failing, FLAWLESS.but(group="B", repro=PASSING)]).verdict("A").status == "failed"


def test_an_overruling_comes_before_the_evidence():
    trials = Trials(baseline=BASELINE, trials=[FLAWLESS.but(broken=BROKEN)]).overruling("A", "passed", "Outdated.")
    assert trials.verdict("A") == Verdict("passed", "Overruled: Outdated.", 2, "unproven")


def step_after(*trials, baseline=BASELINE):
    """Returns the next step, with a ranking that puts the last group first."""
    return next_step(Trials(baseline=baseline, trials=trials), lambda _: [trial.group for trial in reversed(trials)])


def at(group, depth, **fields):
    return Trial(group=group, depth=depth, **fields)


def test_nothing_runs_without_a_patch_or_when_the_suite_does_not_run():
    assert step_after() is None
    assert step_after(at("A", Depth.READ), baseline=BASELINE.but(problem="It crashed.")) is None


def test_a_patch_that_has_failed_stops_unless_all_have():
    failed = at("A", Depth.NEAREST, broken=BROKEN)
    assert step_after(failed, at("B", Depth.NEAREST)) == (Depth.AFFECTED, ["B"])
    assert step_after(failed, failed.but(group="B")) == (Depth.AFFECTED, ["A", "B"])


def test_all_patches_run_their_nearest_tests_before_any_runs_its_affected_tests():
    assert step_after(at("A", Depth.NEAREST), at("B", Depth.READ)) == (Depth.NEAREST, ["B"])


def test_only_the_best_patch_runs_the_whole_suite():
    assert step_after(at("A", Depth.AFFECTED), at("B", Depth.AFFECTED)) == (Depth.WHOLE, ["B"])
    assert step_after(at("A", Depth.AFFECTED), at("B", Depth.WHOLE)) is None


def test_a_patch_that_crashed_the_tests_goes_no_further():
    assert step_after(at("A", Depth.NEAREST, problem="It crashed.")) is None
