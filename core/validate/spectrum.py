"""Running a failing test, and the passing tests most like it, to see which branches each takes."""

from collections.abc import Collection, Sequence

from core.environments.build import prepare, sandbox_of
from core.errors import InputError
from core.home import Home
from core.issues import Issue
from core.localize.coverage import Coverage
from core.localize.ranking import RankedFile, rank_files
from core.localize.search import Search
from core.repo.capture import Origin
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import can_pick
from core.validate.reports import Report
from core.validate.reproduction import repro_path, run_repro
from core.validate.runner import Order, Runner, open_runner
from core.validate.selection import TEST_MODULE
from core.validate.settings import CheckSettings, Repro
from sandbox import choose_sandbox

TEST_FILES = 2


def measure_coverage(
    snapshot: Snapshot, issue: Issue, ranking: Sequence[RankedFile], repro: Repro, runner: Runner, command: str
) -> Coverage:
    """Only the ranked Python files are watched."""
    watched = dict.fromkeys(
        sorted(each.path for each in ranking if each.path.endswith(".py") and not is_test(each.path))
    )
    report = run_repro(runner, snapshot, repro, Order(command="", watched=watched))
    if report.problem or not report.failing:
        raise InputError(f"The reproduction test tells nothing of the place. {report.problem or 'It passes.'}")
    if not (taken := coverage_in([report], report.failing).branches):
        raise InputError("The reproduction test fails before it runs any Python function of the repository.")
    reports = [report]
    like = [path for path in Search(snapshot, issue).like_tests if TEST_MODULE.search(path)]
    files = tuple(path for path in like if path != repro_path(snapshot, repro))[:TEST_FILES]
    if files and can_pick(command):
        watched = dict.fromkeys(sorted({path for path, *_ in taken}))
        reports.append(runner.run(snapshot, Order(command=command, files=files, watched=watched)))
    return coverage_in(reports, report.failing)


def coverage_in(reports: Sequence[Report], failing: Collection[str]) -> Coverage:
    """Of watched runs. The failing tests are the first one's."""
    failed, passing = set(failing), [(set(each.passed), each.marks) for each in reports]
    branches = [
        (
            path,
            int(place.partition(".")[0]),
            count,
            sum(len(tests & {*marks.get(mark, ())}) for tests, marks in passing),
        )
        for mark, takers in reports[0].marks.items()
        for path, _, place in [mark.rpartition(":")]
        if "." in place and (count := len(failed.intersection(takers)))
    ]
    return Coverage(failing=len(failed), branches=tuple(sorted(branches)))


def coverage_of(home: Home, origin: Origin, issue: Issue, repro: Repro, checks: CheckSettings) -> Coverage:
    """Outside a run."""
    snapshot = origin.snapshot(home)
    plan = checks.plan_for(snapshot)
    environment = prepare(plan, origin, snapshot, sandbox_of(plan, lambda: choose_sandbox(checks.sandbox)))
    with open_runner(home, environment, checks.limits, 1) as runner:
        return measure_coverage(snapshot, issue, rank_files(home, origin, issue), repro, runner, plan.command)
