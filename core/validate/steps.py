"""These rules decide which tests run next: the cheapest first, and for each patch only as many as its verdict needs.

`next_step` chooses a step and the patches that take it. The functions after it take one patch through one step.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from core.repair.review import review_patch
from core.validate.commands import can_select_tests
from core.validate.comparison import run_and_compare, unreached_statements
from core.validate.own_tests import new_runner_changes
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import NOT_REBUILT, Report
from core.validate.repro_runs import run_repro
from core.validate.runner import RunnerRequest, RunsTests
from core.validate.runner_setup import changed_build_scripts
from core.validate.selection import nearest_files
from core.validate.settings import Repro
from core.validate.silenced_tests import ways_to_silence_tests
from core.validate.trial import Depth, Trial
from core.validate.verdicts import Trials

MIN_TESTS_FOR_SECOND_RUN = 10
"""If fewer affected tests than this lie outside the nearest files, all affected tests run in one command."""

Ranking = Callable[[Trials], Sequence[str]]
"""A Ranking returns the groups' labels, best first."""


class Step(NamedTuple):
    """A Step says which groups are tested next, and how far."""

    depth: Depth
    groups: list[str]


def next_step(trials: Trials, ranking: Ranking) -> Step | None:
    """Returns the step to take next, or None if every verdict is settled."""
    # Rule 1: nothing runs if there is no patch, or if the suite proves nothing even without a patch.
    baseline_has_problem = trials.baseline is not None and bool(trials.baseline.problem)
    if not trials.trials or baseline_has_problem:
        return None

    # Rule 2: a patch that has failed stops. If all have failed, all go on, to be ranked by the tests that they break.
    contenders = [trial for trial in trials.trials if not trials.has_failed(trial.group)]
    if not contenders:
        contenders = list(trials.trials)

    # Rule 3: all of those run their nearest tests, and then all run their affected tests.
    for depth in (Depth.NEAREST, Depth.AFFECTED):
        groups = [trial.group for trial in contenders if _can_advance(trial, depth)]
        if groups:
            return Step(depth, groups)

    # Rule 4: the best patch runs the whole suite.
    best = trials.trial(ranking(trials)[0])
    if best is not None and _can_advance(best, Depth.WHOLE):
        return Step(Depth.WHOLE, [best.group])
    return None


def _can_advance(trial: Trial, depth: Depth) -> bool:
    """Returns whether the patch has yet to reach this depth. One that crashed the tests goes no further."""
    return trial.depth < depth and not trial.problem


def baseline_request(command: str, patches: Iterable[PatchUnderTest], other_files: Iterable[str] = ()) -> RunnerRequest:
    """Returns the request for the whole suite that also notes which tests take which branches of the changed files."""
    paths = {*other_files, *(path for patch in patches for path in patch.changed_code_files)}
    return RunnerRequest(command=command, watched=dict.fromkeys(sorted(path for path in paths if path.endswith(".py"))))


def run_static_checks(group: str, patch: PatchUnderTest) -> Trial:
    """Returns a group's first trial, which holds what is known without running any test."""
    undefined_names = review_patch(patch.unpatched, patch.patched).undefined
    return Trial(
        group=group,
        undefined=undefined_names,
        only_tests=not patch.changed_code_files,
        ignored_setup=patch.parts.setup_files,
        runner_changes=[
            *changed_build_scripts(patch.unpatched, patch.patched, patch.command),
            *ways_to_silence_tests(patch.unpatched, patch.patched, patch.changed_code_files),
        ],
    )


def run_reproduction_test(
    runner: RunsTests, patch: PatchUnderTest, trial: Trial, repro: Repro | None, without_patch: Report | None
) -> Trial:
    trial = trial.but(depth=Depth.REPRODUCTION)
    if repro is None or without_patch is None:
        return trial
    report = run_repro(runner, patch.with_original_tests, repro, patch.request().but(guarded=True))
    if report.problem.startswith(NOT_REBUILT):
        return trial.but(problem=report.problem, output=report.output)
    trial = trial.with_runner_changes(new_runner_changes(report, without_patch))
    return trial.but(repro=report.but(marks={}), unreached=unreached_statements(patch, trial, report))


def run_nearest_tests(runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report | None) -> Trial:
    """Runs the test files that most mention what the patch changes, since they are the likeliest to fail it.

    `baseline` is the report of the whole suite without any patch, or None if that run has not finished.
    """
    trial = trial.but(depth=Depth.NEAREST)
    if patch.can_change_any_test:
        return trial  # Until the whole suite has run, a failure could still turn out to be a changed test.
    files = nearest_files(patch.unpatched, patch.patched)

    # Rule 1: rather than wait for the baseline, the nearest files get a short baseline of their own.
    if baseline is None:
        if not files or not can_select_tests(patch.command):
            return trial
        short_baseline = runner.run(patch.unpatched, RunnerRequest(command=patch.command, files=files))
        return _run_files(runner, patch, trial, short_baseline, files)

    # Rule 2: a baseline with a problem leaves nothing to compare with.
    if baseline.problem:
        return trial

    # Rule 3: if the patch can affect any test, all the tests in the nearest files run.
    affected = patch.affected_tests(baseline)
    if affected is None:
        return _run_files(runner, patch, trial, baseline, files)

    # Rule 4: if no nearest test is affected, or few others are, the next step runs at once. That saves a start-up.
    nearest = baseline.tests_in(files)
    if affected.isdisjoint(nearest) or len(affected - nearest) < MIN_TESTS_FOR_SECOND_RUN:
        return run_affected_tests(runner, patch, trial, baseline)

    # Rule 5: otherwise the affected tests in the nearest files run.
    return _run_files(runner, patch, trial, baseline, files, affected & nearest)


def _run_files(
    runner: RunsTests,
    patch: PatchUnderTest,
    trial: Trial,
    baseline: Report,
    files: Sequence[str],
    tests: set[str] | None = None,
) -> Trial:
    """Runs tests of these files up to a new failure. If they cannot run by themselves, the trial stays as it is."""
    files_with_tests = [file for file in files if file in baseline.files]
    if baseline.problem or not files_with_tests:
        return trial
    left_out = () if tests is None else baseline.tests_in(files_with_tests) - tests
    request = patch.request(files_with_tests, left_out).but(tolerated=patch.tolerated_failures(baseline))
    return run_and_compare(runner, patch, trial, request, baseline) or trial


def run_affected_tests(runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report) -> Trial:
    """Runs the tests that reached the changed code in the baseline."""
    # Rule 1: a patch that can affect any test gets the whole suite.
    affected = patch.affected_tests(baseline)
    if affected is None:
        return run_whole_suite(runner, patch, trial, baseline)

    # Rule 2: a test is left out if it has a result with this patch already, or if the baseline skipped it.
    without_result = affected - patch.passed_tests - trial.broken.keys() - trial.changed_tests.keys()
    tests = {test for test in without_result if baseline.outcomes[test] != "skipped"}
    files = baseline.files_holding(tests)

    if files:
        # Rule 3: the run may stop at the patch's first failure. If the patch comes back after one, all tests run.
        may_stop_early = not patch.stopped_early and not trial.broken
        tolerated = patch.tolerated_failures(baseline) if may_stop_early else None
        request = patch.request(files, baseline.tests_in(files) - tests).but(tolerated=tolerated)
        compared = run_and_compare(runner, patch, trial, request, baseline)

        # Rule 4: if these tests cannot run apart from the rest, the patch gets the whole suite.
        if compared is None:
            return run_whole_suite(runner, patch, trial, baseline)

        # Rule 5: a run that stopped early has not finished this step, so the trial keeps its depth.
        if patch.stopped_early:
            return compared
        trial = compared

    # Rule 6: a change that no test can reach is pointed out.
    unreached = trial.unreached if affected else patch.changed_statements | trial.unreached
    return trial.but(depth=Depth.AFFECTED, unreached=unreached)


def run_whole_suite(runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report) -> Trial:
    compared = run_and_compare(runner, patch, trial, patch.request(), baseline)
    assert compared is not None, "Only a selection of tests can be unable to run by itself."
    return compared.but(depth=Depth.WHOLE)
