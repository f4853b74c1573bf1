"""This module tries a plan: it builds the environment, runs the whole suite once, and says how far that came."""

from collections.abc import Callable

from core.environments.build import prepare_environment, sandbox_for_plan
from core.environments.ecosystems import ecosystem_named
from core.environments.environment import Environment
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.sandboxes import sandbox_for
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import Record, storable
from core.repo.capture import Repository, capture
from core.repo.snapshot import Snapshot
from core.validate.identifiers import is_within
from core.validate.reports import ANSI_ESCAPES, WHOLE_COMMAND, Report
from core.validate.runner import RunnerRequest, open_runner
from core.validate.settings import CheckSettings
from core.wording import count

LOG_KEPT = 20_000


class PlanResult(Record):
    """A PlanResult says what happened when a plan was built and its tests were run on the unpatched code."""

    plan: Plan
    """This is the plan that was built, after any mends. If none could be built, it is the plan that was asked for."""
    mends: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    sandbox: str = ""
    built: bool = False
    test_by_test: bool = False
    """The runner reported each test. Otherwise the whole command counts as one test."""
    passed: int = 0
    skipped: int = 0
    failing: tuple[str, ...] = ()
    problem: str = ""
    """This says why the suite did not run. It is empty if the suite ran, even with failures."""
    advice: str = ""
    """This names the package or the service that the failing tests seem to lack."""
    log: str = ""
    """This is the end of the build's output or of the tests' output, if anything failed."""

    @property
    def suite_ran(self) -> bool:
        return not self.problem and bool(self.passed or self.failing)

    @property
    def counts_sentence(self) -> str:
        if not self.test_by_test:
            return "The test command passes. It reports no single tests, so it counts as one."
        parts = [f"{count(self.passed, 'test')} passed"]
        if self.failing:
            parts.append(f"{len(self.failing):,} failed")
        if self.skipped:
            parts.append(f"{self.skipped:,} skipped")
        return f"{', '.join(parts)}. {self.advice}".strip()


def try_repository(
    home: Home, repository: Repository, checks: CheckSettings, progress: Progress = UNWATCHED
) -> tuple[PlanResult, Snapshot]:
    """Works out a repository's plan and tries it, for a caller that has no run. It also returns the code it tested."""
    origin = capture(home, repository, progress)
    snapshot = origin.snapshot(home)
    plan = checks.plan_for(snapshot, origin.repository)
    sandbox = sandbox_for_plan(plan, lambda: sandbox_for(checks.sandbox))
    for line in plan.summary():
        progress.report(f"Plan: {line}")
    result = try_plan(
        plan, lambda: prepare_environment(plan, origin, snapshot, sandbox, progress), snapshot, checks, progress
    )
    return result.but(sandbox=sandbox.name), snapshot


def try_plan(
    plan: Plan, prepare: Callable[[], Environment], snapshot: Snapshot, checks: CheckSettings, progress: Progress
) -> PlanResult:
    """Runs the suite in the environment that `prepare` builds. A failure of either is a result, and is not raised."""
    try:
        environment = prepare()
    except SetupFailed as error:
        return result_of_failure(plan, error)
    progress.report("Running the whole suite")
    with open_runner(snapshot.home, environment, checks.limits, parallel=1, progress=progress) as runner:
        report = runner.run(snapshot, RunnerRequest(command=plan.command))
    counted = {test: outcome for test, outcome in report.outcomes.items() if not is_within(test, checks.excluded)}
    report = report.but(outcomes=counted)
    problem = suite_problem(report)
    advice = advice_on_failures(plan, report.explanation) if problem or report.failing else ""
    return result_of_build(plan, environment).but(
        test_by_test=any(test != WHOLE_COMMAND for test in report.outcomes),
        passed=len(report.passed),
        skipped=list(report.outcomes.values()).count("skipped"),
        failing=report.failing,
        problem=f"{problem} {advice}".strip() if problem else "",
        advice=advice,
        log=report.output if problem or report.failing else "",
    )


def advice_on_failures(plan: Plan, log: str) -> str:
    """Returns the sentence that names what a failing suite lacks, or an empty string."""
    return ecosystem_named(plan.language).advice_on_tests(log) or ""


def result_of_failure(plan: Plan, error: SetupFailed) -> PlanResult:
    log = storable(ANSI_ESCAPES.sub("", error.output)[-LOG_KEPT:])
    return PlanResult(plan=plan, mends=error.mends, problem=storable(str(error)), log=log)


def result_of_build(plan: Plan, environment: Environment) -> PlanResult:
    """Returns the result of a plan that has been built, and whose tests have not run yet."""
    return PlanResult(
        plan=environment.plan if environment.plan and environment.mends else plan,
        mends=environment.mends,
        versions=environment.versions,
        sandbox=environment.sandbox.name,
        built=True,
    )


def suite_problem(report: Report) -> str:
    """Says why a run of the whole suite does not show a working environment, or returns an empty string."""
    if report.problem:
        return report.problem
    if report.passed:
        return ""
    if report.failing == [WHOLE_COMMAND]:
        return f"The test command failed (exit code {report.exit_code}), and reports no single tests."
    if "failed" in report.outcomes.values():
        return ""
    if not report.failing:
        return "Every test was skipped or excluded."
    first = report.failing[0]
    last_line = report.details.get(first, "").strip().rpartition("\n")[2].removeprefix("E ").strip()
    return f"No test could be run. {first}: {last_line[:200]}".removesuffix(": ")
