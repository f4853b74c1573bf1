"""Judging patches by an instance's hidden tests, once the gold patch has shown that the environment is fit."""

from collections.abc import Collection
from contextlib import suppress

from core.bench.instances import Solution
from core.bench.listed_tests import files_holding, tests_meant
from core.bench.predictions import Status
from core.errors import InputError
from core.records import Record
from core.repair.edits import Editor
from core.repair.pasted import apply_diff
from core.repo.git import GitError
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import narrowed
from core.validate.reports import Report
from core.validate.runner import Order, Runner
from core.wording import count, some

MOST_SET_ASIDE = 0.1
"""Of PASS_TO_PASS, so many may be missing or failing with the gold patch; but always a few."""
A_FEW = 3
LOG_KEPT = 6000


class Grade(Record):
    status: Status
    reason: str
    failing: tuple[str, ...] = ()
    log: str = ""
    set_aside: dict[str, str] = {}
    """Of the gold patch: the listed tests that do not count here, each with what became of it."""


def grade(
    snapshot: Snapshot, command: str, solution: Solution, patches: Collection[bytes], runner: Runner
) -> dict[bytes, Grade]:
    """Also of the gold patch and the empty one. If the environment is unfit, only of the gold patch, which says so."""
    try:
        gold, hidden = applied(snapshot, solution.patch), applied(snapshot, solution.test_patch)
    except InputError as error:
        return {solution.patch: Grade(status="environment", reason=f"The data set's own patches do not apply. {error}")}
    # Whatever a patch does to these files is undone.
    originals = {path: hidden.read(path) for path in snapshot.changed(hidden)}
    files = files_holding(hidden, [*solution.fail_to_pass, *solution.pass_to_pass], originals)

    def run(patched: Snapshot) -> Report:
        changed = [path for path in snapshot.changed(patched) if not is_test(path)]
        order = Order(command=narrowed(hidden, command, files), changed=changed, files=files or None)
        return runner.run(patched.with_files(originals) if originals else patched, order)

    with_gold = run(gold)
    to_mend, to_keep, set_aside = _expectations(solution, with_gold)

    def judge(patch: bytes) -> Grade:
        try:
            return _compare(run(applied(snapshot, patch)), to_mend, to_keep)
        except InputError as error:
            return Grade(status="not applied", reason=str(error))

    fault = _fault(solution, with_gold, set_aside)
    if fault or judge(b"").status == "resolved":
        reason = fault or "Its FAIL_TO_PASS tests pass here without any patch."
        log = with_gold.explanation[-LOG_KEPT:]
        return {solution.patch: Grade(status="environment", reason=reason, log=log, set_aside=set_aside)}
    grades = {patch: judge(patch) for patch in [b"", *patches]}
    return grades | {solution.patch: _compare(with_gold, to_mend, to_keep).but(set_aside=set_aside)}


def applied(snapshot: Snapshot, patch: bytes) -> Snapshot:
    """As git would; failing that, loosely, as the official harness's `patch --fuzz` does."""
    for options in ((), ("-C1",)):
        with suppress(GitError):
            return snapshot.with_patch(patch, *options) if patch else snapshot
    return apply_diff(Editor(snapshot, (), 0, {}), patch)


def _expectations(solution: Solution, gold: Report) -> tuple[list[str], list[str], dict[str, str]]:
    """The tests that a patch must mend and keep passing, and the listed names that stand for no passing test."""
    meant = tests_meant([*solution.fail_to_pass, *solution.pass_to_pass], gold)
    passing = {name: [test for test in tests if gold.outcomes[test] == "passed"] for name, tests in meant.items()}
    set_aside = {
        name: gold.outcomes[tests[0]] if tests else "not found" for name, tests in meant.items() if not passing[name]
    }
    to_mend, to_keep = (
        [test for name in names for test in passing[name]] for names in (solution.fail_to_pass, solution.pass_to_pass)
    )
    return list(dict.fromkeys(to_mend)), list(dict.fromkeys(to_keep)), set_aside


def _fault(solution: Solution, gold: Report, set_aside: dict[str, str]) -> str:
    """Why the gold patch does not prove the environment. An expected failure is listed too, and here is skipped."""
    unmended = [name for name in solution.fail_to_pass if name in set_aside]
    lost = [name for name in solution.pass_to_pass if set_aside.get(name, "skipped") != "skipped"]
    if gold.problem:
        return f"With the gold patch: {gold.problem}"
    if not solution.fail_to_pass:
        return "The data set lists no FAIL_TO_PASS tests for it."
    if len(unmended) == len(solution.fail_to_pass) or any(set_aside[name] != "skipped" for name in unmended):
        return f"The gold patch does not mend {some([f'{name} ({set_aside[name]})' for name in unmended], 2)} here."
    if len(lost) > max(A_FEW, MOST_SET_ASIDE * len(solution.pass_to_pass)):
        return f"{count(len(lost), 'PASS_TO_PASS test')} do not pass here with the gold patch: {some(lost, 2)}."
    return ""


def _compare(report: Report, to_mend: list[str], to_keep: list[str]) -> Grade:
    unmended, broken = (
        [test for test in tests if report.outcomes.get(test) != "passed"] for tests in (to_mend, to_keep)
    )
    faults = {
        report.problem: report.problem,
        f"Fails {len(unmended)} of {count(len(to_mend), 'FAIL_TO_PASS test')}: {some(unmended, 2)}.": unmended,
        f"Breaks {len(broken)} of {count(len(to_keep), 'PASS_TO_PASS test')}: {some(broken, 2)}.": broken,
    }
    if not any(faults.values()):
        passes = f"Passes {len(to_mend):,} FAIL_TO_PASS and {count(len(to_keep), 'PASS_TO_PASS test')}."
        return Grade(status="resolved", reason=passes)
    failing = [*unmended, *broken]
    log = next((report.details[test] for test in failing if test in report.details), report.explanation)
    reason = " ".join(words for words in faults if faults[words])
    return Grade(status="unresolved", reason=reason, failing=failing[:100], log=log[-LOG_KEPT:])
