"""The tests stage: the suite before any patch, then once for each group."""

import re
import shlex
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.progress import UNWATCHED, Progress
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.reports import Report
from core.validate.settings import CheckSettings, Repro
from core.validate.verdicts import Baseline, Break, Trial, Trials, passes
from core.wording import count

OUTPUT_KEPT = 20_000
Run = Callable[[Snapshot, str, list[str]], Report]
"""Runs a command on a snapshot in which these files are patched."""


@dataclass(frozen=True)
class _Suite:
    snapshot: Snapshot
    command: str
    repro: Repro | None
    run: Run

    def trial(self, group: str, patched: Snapshot, before: Report) -> Trial:
        changed = self.snapshot.changed(patched)
        # A patch is judged by the tests as they were, whatever it does to them.
        tests = {path: self.snapshot.read(path) for path in changed if is_test(path)}
        judged = patched.with_files(tests) if tests else patched
        code = [path for path in changed if path not in tests]
        repro = self.run_repro(judged, code)
        if before.problem:
            return Trial(group=group, repro=repro)
        after = self.run(judged, self.command, code)
        rewritten = _rewritten_tests(self.snapshot, patched, list(tests))
        broken = {}
        for test in before.passed:
            outcome = after.outcomes.get(test)
            if outcome != "passed":
                broken[test] = Break(outcome=outcome or "not run", detail=_why(test, after))
            elif any(pattern.search(test) for pattern in rewritten):
                broken[test] = Break(outcome="rewritten", detail="The patch changes, skips or deletes this test.")
        fixed = tuple(test for test in before.failing if after.outcomes.get(test) == "passed")
        output = after.output[-OUTPUT_KEPT:]
        return Trial(group=group, broken=broken, fixed=fixed, problem=after.problem, output=output, repro=repro)

    def run_repro(self, snapshot: Snapshot, changed: list[str]) -> Report | None:
        if self.repro is None:
            return None
        path = _repro_path(self.snapshot, self.repro)
        names = [
            element.name for element in Source(path, self.repro.content).outline.elements if element.kind == "function"
        ]
        has_tests = any(re.search(r"(^|\.)test", name) for name in names)
        argument = shlex.quote("./" + str(PurePosixPath(path).relative_to(snapshot.subfolder)))
        command = f"python -m patchbay_one_file {argument}" if has_tests else f"python {argument}"
        report = self.run(snapshot.with_files({path: self.repro.content}), command, changed)
        return report.but(output=report.output[-OUTPUT_KEPT:])


def suite_command(snapshot: Snapshot, settings: CheckSettings) -> str:
    manage = str(PurePosixPath(snapshot.subfolder, "manage.py"))
    return settings.command.strip() or ("python manage.py test" if manage in snapshot.files else "python -m pytest")


def propose_trials(
    snapshot: Snapshot,
    groups: Mapping[str, Snapshot],
    settings: CheckSettings,
    repro: Repro | None,
    run: Run,
    sandbox: str,
    progress: Progress = UNWATCHED,
) -> Trials:
    suite = _Suite(snapshot, suite_command(snapshot, settings), repro, run)
    total = len(groups) + 1
    progress.report("Running the tests before any patch", 0, total)
    before, repro_before = run(snapshot, suite.command, []), suite.run_repro(snapshot, [])
    baseline = Baseline(
        passed=len(before.passed),
        failing=tuple(before.failing),
        problem=before.problem,
        output=before.output[-OUTPUT_KEPT:],
        seconds=before.seconds,
    )
    passes_already = repro_before is not None and passes(repro_before)
    notes = ("The reproduction test passes without any patch, so it does not show the bug.",) if passes_already else ()
    result = Trials(
        baseline=baseline,
        repro_before=repro_before,
        sandbox=sandbox,
        command=suite.command,
        excluded=settings.excluded,
        notes=notes,
    )
    progress.report(f"Testing {count(len(groups), 'group')}", 1, total, result)
    pool, done = ThreadPoolExecutor(settings.parallel), dict[str, Trial]()
    try:
        for future in as_completed(
            [pool.submit(suite.trial, label, patched, before) for label, patched in groups.items()]
        ):
            done[future.result().group] = future.result()
            result = result.but(trials=tuple(done[label] for label in groups if label in done))
            progress.report(f"{len(done)} of {count(len(groups), 'group')} tested", len(done) + 1, total, result)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return result


def _why(test: str, report: Report) -> str:
    """A test that never ran is explained by the error of its file, if there is one."""
    return report.details.get(test) or report.details.get(test.partition("::")[0], "")[-1500:]


def _repro_path(snapshot: Snapshot, repro: Repro) -> str:
    """Where it lies in the repository; or else beside the first conftest.py, whose fixtures it may use."""
    if "/" in repro.name and PurePosixPath(repro.name).is_relative_to(snapshot.subfolder):
        return repro.name
    conftests = [PurePosixPath(path) for path in snapshot.files if PurePosixPath(path).name == "conftest.py"]
    folders = [path.parent for path in conftests if path.parent.name in ("test", "tests", "testing")]
    folder = min(folders, key=lambda path: len(path.parts), default=PurePosixPath(snapshot.subfolder))
    return str(folder / "test_reproduction_of_issue.py")


def _rewritten_tests(snapshot: Snapshot, patched: Snapshot, paths: list[str]) -> list[re.Pattern[str]]:
    """A pattern for the id of each test function that a patch changes or removes."""
    patterns = []
    for path in paths:
        old, new = (Source(path, side.read(path) or b"") for side in (snapshot, patched))
        kept = set(_functions(new))
        module = re.escape(PurePosixPath(path).stem)
        for name, _ in set(_functions(old)) - kept:
            dotted = r"(?:::|\.)".join(map(re.escape, name.split(".")))
            patterns.append(re.compile(rf"\b{module}(?:\.py::|\.){dotted}(?:\[|$)"))
    return patterns


def _functions(source: Source) -> list[tuple[str, tuple[str, ...]]]:
    return [
        (element.name, tuple(source.lines[element.start - 1 : element.end]))
        for element in source.outline.elements
        if element.kind == "function"
    ]
