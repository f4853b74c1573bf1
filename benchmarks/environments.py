"""This benchmark checks whether projects can be installed and tested with no configuration, at their clones' HEAD.

It reads a JSON Lines file. Each line has a `clone`, and the number of tests that `passed` when the project's own
instructions were followed.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

from core import Home, PatchbayError
from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.repo.capture import capture, find_repository
from core.validate import CheckSettings
from core.validate.plan_result import PlanResult, try_repository
from core.validate.runner import RunnerRequest, open_runner
from sandbox import choose_sandbox

MIN_PASSING_SHARE = 0.9
CHECKS = CheckSettings(timeout=900)


def works(result: PlanResult, expected_passes: int) -> bool:
    """A project works if its suite is read test by test, and nearly as many tests pass as by its own instructions."""
    return result.suite_ran and result.test_by_test and result.passed >= MIN_PASSING_SHARE * expected_passes


def seconds_until_tests_start(home: Home, clone: Path, revision: str) -> float:
    """Times all that precedes the test command: the snapshot, the plan, the environment and a new work copy."""
    started = time.monotonic()
    origin = capture(home, find_repository(str(clone), revision))
    snapshot = origin.snapshot(home)
    environment = prepare_environment(propose_plan(snapshot), origin, snapshot, choose_sandbox())
    with open_runner(home, environment, CHECKS.limits, 1) as runner:
        runner.run(snapshot, RunnerRequest(command="true"))
        return time.monotonic() - started


def print_times(home: Home, clone: Path) -> None:
    """Times a built project at the same commit, in another worktree, and at the commit before."""
    same = seconds_until_tests_start(home, clone, "HEAD")
    with tempfile.TemporaryDirectory() as folder:
        worktree = Path(folder, clone.name)
        git = ["git", "-C", str(clone), "worktree"]
        subprocess.run([*git, "add", "--quiet", "--detach", str(worktree)], check=True)
        try:
            elsewhere = seconds_until_tests_start(home, worktree, "HEAD")
        finally:
            subprocess.run([*git, "remove", "--force", str(worktree)], check=True)
    parent = seconds_until_tests_start(home, clone, "HEAD~1")
    print(f"{clone.name}: {same:.1f} s; {elsewhere:.1f} s in a worktree; {parent:.1f} s at the parent", flush=True)


def try_project(home: Home, clone: Path, expected_passes: int, details: Path | None) -> bool:
    """Does what `patchbay env` does, prints the result, and returns whether the project works."""
    try:
        result, _ = try_repository(home, find_repository(str(clone), "HEAD"), CHECKS)
    except PatchbayError as error:
        print(f"{clone.name}: DOES NOT WORK. {error}", flush=True)
        return False
    if details:
        with details.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"project": clone.name} | result.model_dump(mode="json")) + "\n")
    is_working = works(result, expected_passes)
    verdict = "works" if is_working else "DOES NOT WORK"
    print(
        f"{clone.name}: {verdict}. {result.problem or result.counts_sentence} Expected: {expected_passes}.", flush=True
    )
    return is_working


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--details", type=Path, help="a JSON Lines file to which each result is appended")
    parser.add_argument(
        "--timing", action="store_true", help="only time a second run of each project, once it is built"
    )
    arguments = parser.parse_args()
    projects = [json.loads(line) for line in arguments.projects.read_text(encoding="utf-8").splitlines()]
    home = Home.default()
    if arguments.timing:
        for clone in (Path(project["clone"]) for project in projects):
            print_times(home, clone)
        return
    working = [try_project(home, Path(project["clone"]), project["passed"], arguments.details) for project in projects]
    print(f"{sum(working)} of {len(working)} work")


if __name__ == "__main__":
    main()
