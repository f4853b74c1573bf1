"""This module keeps what became of a run's plan, in whichever stage it was built, for the Environment page.

A result describes a build on this machine. So it lies with the built environments, and no bundle holds it.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from core.environments.build import known_mends
from core.environments.environment import Environment, digest
from core.environments.plan import Plan
from core.environments.remembered_plans import remember_plan
from core.errors import PatchbayError
from core.jobs.queue import build_log
from core.repo.capture import empty_repository
from core.runs.run import Run
from core.validate.commands import can_select_tests
from core.validate.plan_result import LOG_KEPT, PlanResult, advice_on_failures, result_of_build
from core.validate.reports import WHOLE_COMMAND
from core.validate.verdicts import Baseline
from sandbox import SandboxError, choose_sandbox


def plan_result(run: Run) -> PlanResult | None:
    """Returns what is known of the run's present plan, or None if it has not been built."""
    stored = stored_result(run, run.plan)
    if run.job and run.build_failed and (stored is None or stored.built):  # A batch builds in another process.
        return PlanResult(plan=run.plan, problem=run.job.message, log=build_log(run.home, run.job)[-LOG_KEPT:])
    return stored


def working_plan(run: Run) -> Plan:
    """Returns the run's plan as it was really built, which is after any mends."""
    result = plan_result(run)
    return run.plan.but(**result.plan.what_is_run()) if result else run.plan


def keep_result(run: Run, plan: Plan, result: PlanResult) -> None:
    """Keeps a result of one of the run's plans, and remembers that plan for the repository if it has earned that."""
    run.home.write(str(_file_of(run, plan)), result.model_dump_json())
    if result.passed and not result.problem and _may_remember(run, plan):
        remember_plan(run.case.origin.repository, run.snapshot, plan)


def keep_build(run: Run, plan: Plan, environment: Environment) -> None:
    """Notes that a plan has been built, unless more than that is known of it."""
    stored = stored_result(run, plan)
    has_run_tests = stored is not None and stored.built and (stored.suite_ran or bool(stored.problem))
    if not has_run_tests:
        keep_result(run, plan, result_of_build(plan, environment))


def keep_known_mends(run: Run, plan: Plan) -> None:
    """Notes the mends that an earlier run found, so that a person approves the commands that will really run."""
    if not plan.may_mend or not any(run.home.folder("environments").glob("*.mended")) or stored_result(run, plan):
        return
    with suppress(PatchbayError, SandboxError):  # The build will report a missing sandbox or tool.
        sandbox = choose_sandbox(run.settings.checks.sandbox)
        if mended := known_mends(plan, run.case.origin, run.snapshot_to_build(plan), sandbox):
            keep_result(run, plan, PlanResult(plan=mended.plan, mends=mended.mends, built=True))


def keep_baseline(run: Run, plan: Plan, baseline: Baseline) -> None:
    """Notes how the plan's whole suite ran without any patch, in the Tests stage or ahead of it."""
    stored = stored_result(run, plan)
    if stored is None:
        return
    problem = baseline.problem or ("" if baseline.passed else "No test passes without a patch.")
    may_be_whole_command = baseline.passed + len(baseline.failing) == 1 and not can_select_tests(plan.command)
    log = baseline.output if problem or baseline.failing else ""
    advice = advice_on_failures(plan, log)
    result = stored.but(
        test_by_test=not may_be_whole_command and WHOLE_COMMAND not in baseline.failing,
        passed=baseline.passed,
        failing=baseline.failing,
        problem=f"{problem} {advice}".strip() if problem else "",
        advice=advice,
        log=log,
    )
    keep_result(run, plan, result)


def _may_remember(run: Run, plan: Plan) -> bool:
    """Only a person's choice is remembered, and only if it has worked with the repository's own code."""
    if plan.source not in ("person", "model"):
        return False
    has_strangers_code = plan.packaging_tree is not None or run.case.trusted_snapshot(run.home) != run.snapshot
    was_given_its_plan = run.setup.plan is not None  # It is a replay, or an instance of a benchmark.
    has_no_repository = run.case.origin.repository.location == empty_repository(run.home).location
    return not (
        has_strangers_code or was_given_its_plan or has_no_repository or run.setup.imported or run.setup.example
    )


def stored_result(run: Run, plan: Plan) -> PlanResult | None:
    try:
        return PlanResult.model_validate_json(_file_of(run, plan).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _file_of(run: Run, plan: Plan) -> Path:
    key = digest(run.id, run.case.origin.tree, plan.what_is_run(), plan.may_mend, plan.packaging_tree)
    return run.home.folder("environments") / f"{key}.result"
