"""This benchmark checks whether projects can be installed and tested with no configuration, at their clones' HEAD."""

import argparse
from pathlib import Path

from core import Home, PatchbayError
from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.repo.capture import capture, find_repository
from core.validate import CheckSettings
from core.validate.runner import RunnerRequest, open_runner
from sandbox import choose_sandbox

MIN_PASSING_SHARE = 0.9
"""A project works if its suite runs to the end, and this share of the tests that it does not skip pass."""


def try_project(home: Home, clone: Path) -> tuple[bool, str]:
    """Builds the project's environment and runs its suite. It returns whether that works, and the details."""
    origin = capture(home, find_repository(str(clone), "HEAD"))
    snapshot = origin.snapshot(home)
    plan = propose_plan(snapshot)
    try:
        environment = prepare_environment(plan, origin, snapshot, choose_sandbox())
    except PatchbayError as error:
        return False, f"{plan.install} {error}\n{getattr(error, 'log', '')[-1500:]}"
    with open_runner(home, environment, CheckSettings().limits, 1) as runner:
        report = runner.run(snapshot, RunnerRequest(command=plan.command))
    passed = len(report.passed)
    failing = len(report.failing)
    works = not report.problem and passed >= MIN_PASSING_SHARE * (passed + failing)
    details = f"{str(origin.commit)[:8]}, {passed} passed, {failing} failing, {report.seconds:.0f} s: {plan.install}"
    if not works:
        details += f"\n{report.problem}\n{report.output[-1500:]}"
    return works, details


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    clones = parser.parse_args().clones
    working = 0
    for clone in clones:
        works, details = try_project(Home.default(), clone)
        if works:
            working += 1
        print(f"{clone.name}: {'works' if works else 'DOES NOT WORK'}, {details}", flush=True)
    print(f"{working} of {len(clones)} work")


if __name__ == "__main__":
    main()
