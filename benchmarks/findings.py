"""This benchmark measures whether a check tells real fixes from their hollow twins.

The fixes are mined from the clones' histories. A twin brings the same tests, beside a source edit that does nothing.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.mining import DROP_RULES, LIMITS, Commit, Mined, Versions, mine
from core import Home, PatchbayError
from core.check.start import check_setup, given_commit, given_diff, run_check
from core.jobs.running import JobUnfinished
from core.progress import UNWATCHED, Progress
from core.records import Proposal
from core.repo.capture import find_repository
from core.repo.git import Git
from core.runs.outcome import candidate_outcomes
from core.runs.run import Run
from core.runs.settings import GivenPatch, Settings
from core.store import report_table
from core.validate.runner import RunnerRequest, open_runner

FIXING_FINDINGS = ("fixes", "fixes_with_changed_tests")
HOLLOW_EDIT = b"\n\n_UNUSED_SETTING = None\n"
FIRST_FINDING_LINE = "Group A so far:"


@dataclass(frozen=True)
class Result:
    """A Result holds what one check found of a real fix and of its twin. It is one line of the details."""

    project: str
    commit: str
    subject: str
    finding: str = "error"
    reason: str = ""
    fail_to_pass: tuple[str, ...] = ()
    new_name_tests: tuple[str, ...] = ()
    changed_tests: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    twin_finding: str = "error"
    twin_reason: str = ""
    run: str = ""

    @property
    def is_recognized(self) -> bool:
        return self.finding in FIXING_FINDINGS

    @property
    def only_uses_new_name(self) -> bool:
        """Whether the fix lacks proof only because its tests failed before for lack of a new name."""
        return self.finding == "unproven" and bool(self.new_name_tests)


@dataclass
class Stopwatch(Progress):
    """A Stopwatch counts the seconds since it was made, and notes when the first finding was reported."""

    started: float = field(default_factory=time.monotonic)
    first_finding: float | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        if self.first_finding is None and text.startswith(FIRST_FINDING_LINE):
            self.first_finding = self.seconds


def hollow_twin(home: Home, fix: Commit) -> bytes:
    """Returns a diff with the fix's tests, and with an unused assignment in the source file that it changes most."""
    versions = Versions.of(home, fix)
    path = fix.edited_sources()[0]
    source = versions.parent.read(path) or b""
    return versions.parent.diff(versions.tests_alone.with_files({path: source + HOLLOW_EDIT}))


def check_patches(home: Home, fix: Commit, patches: Sequence[GivenPatch], progress: Progress = UNWATCHED) -> Run:
    """Checks the patches against the fix's parent, as `patchbay check` does with no issue."""
    setup = check_setup(find_repository(str(fix.clone), fix.parent), patches)
    run = run_check(home, setup, Settings(), progress)
    if run.job:
        raise JobUnfinished(run.job)
    return run


def check_beside_twin(home: Home, fix: Commit) -> Result:
    """Checks a fix and its twin as rivals. A check that ends in an error counts as a miss."""
    patches = [given_commit(fix.id), given_diff(hollow_twin(home, fix), "twin.diff")]
    try:
        run = check_patches(home, fix, patches)
        real, twin = candidate_outcomes(run)
    except PatchbayError as error:
        return Result(fix.clone.name, fix.id, fix.subject, reason=str(error))
    return Result(
        project=fix.clone.name,
        commit=fix.id,
        subject=fix.subject,
        finding=real.finding,
        reason=real.reason,
        fail_to_pass=real.fail_to_pass,
        new_name_tests=real.new_name_tests,
        changed_tests=real.changed_tests,
        broken=real.broken,
        twin_finding=twin.finding,
        twin_reason=twin.reason,
        run=run.id,
    )


def print_timing(home: Home, fix: Commit) -> None:
    """Times a check of the fix alone against bare runs of its tests. This empties the home's cache of reports."""
    versions = Versions.of(home, fix)
    request = RunnerRequest(command=versions.command)
    with open_runner(home, versions.environment(), LIMITS, 1) as runner:
        own_tests = runner.run(versions.fixed, request.but(files=fix.test_modules())).seconds
        suite = runner.run(versions.fixed, request).seconds
    report_table.delete_all(home)
    watch = Stopwatch()
    check_patches(home, fix, [given_commit(fix.id)], watch)
    whole = watch.seconds
    first = watch.first_finding

    print(f"  Timing of {fix.id[:10]}:")
    if first is None:
        print("    No finding came before the end.")
    else:
        print(f"    First finding: {first:.1f} s, {first / own_tests:.1f} times its test files ({own_tests:.1f} s)")
    print(f"    Whole check: {whole:.1f} s, {whole / suite:.1f} times the suite ({suite:.1f} s)", flush=True)


def print_mining(mined: Mined) -> None:
    print(f"  {len(mined.fixes)} real fixes among {len(mined.fixes) + mined.dropped.total()} commits. Of the others,")
    for rule, description in DROP_RULES.items():
        print(f"    {mined.dropped[rule]} {description}", flush=True)


def print_results(results: Sequence[Result]) -> None:
    recognized = [result for result in results if result.is_recognized]
    new_name_only = [result for result in results if result.only_uses_new_name]
    misses = [result for result in results if not result.is_recognized and not result.only_uses_new_name]
    wrong_twins = [result for result in results if result.twin_finding in FIXING_FINDINGS]

    print(f"  {len(recognized)} of {len(results)} are found to fix: {_tally([row.finding for row in recognized])}")
    print(f"  {len(new_name_only)} have tests that only use a new name")
    print(f"  {len(misses)} are missed")
    for result in misses:
        print(f"    {result.project} {result.commit[:10]}, {result.finding}: {result.reason}")
    print(f"  Twins: {_tally([result.twin_finding for result in results])}")
    print(f"  {len(wrong_twins)} twins are found to fix", flush=True)
    for result in wrong_twins:
        print(f"    {result.project} {result.commit[:10]}, {result.twin_finding}: {result.twin_reason}", flush=True)


def _tally(findings: Sequence[str]) -> str:
    """Returns a text such as "5 fixes, 1 unproven"."""
    return ", ".join(f"{number} {finding}" for finding, number in Counter(findings).most_common()) or "none"


def check_project(home: Home, fixes: Sequence[Commit], details: Path | None) -> list[Result]:
    """Checks each fix beside its twin, and appends each result to the details as soon as it is known."""
    results = []
    for fix in fixes:
        result = check_beside_twin(home, fix)
        results.append(result)
        print(f"  Checked {fix.id[:10]}: {result.finding}; its twin: {result.twin_finding}", flush=True)
        if details:
            with details.open("a", encoding="utf-8") as file:
                file.write(json.dumps(asdict(result)) + "\n")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--fixes", type=int, default=6, help="how many real fixes to mine in each clone")
    parser.add_argument("--details", type=Path, help="a JSON Lines file to which each result is appended")
    parser.add_argument("--mine-only", action="store_true", help="find the fixes, and check nothing")
    parser.add_argument("--timing", action="store_true", help="also time a check of each fix alone")
    arguments = parser.parse_args()
    if arguments.fixes < 1:
        parser.error("--fixes must be 1 or more")
    for clone in arguments.clones:
        if Git(clone).commit_of("HEAD") is None:
            parser.error(f"{clone} is not a git clone")

    home = Home.default()
    all_mined = Mined()
    all_results = []
    for clone in arguments.clones:
        print(f"{clone.resolve().name}:", flush=True)
        mined = mine(home, clone.resolve(), arguments.fixes)
        print_mining(mined)
        all_mined.fixes += mined.fixes
        all_mined.dropped += mined.dropped
        if arguments.mine_only:
            continue
        results = check_project(home, mined.fixes, arguments.details)
        print_results(results)
        all_results += results
        for fix in mined.fixes if arguments.timing else ():
            print_timing(home, fix)
    print("In all:")
    print_mining(all_mined)
    if not arguments.mine_only:
        print_results(all_results)


if __name__ == "__main__":
    main()
