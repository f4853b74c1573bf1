"""This benchmark measures the time and memory of a whole `patchbay locate`, beside `ast.parse` of every file."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import BenchmarkData
from benchmarks.serving import PATCHBAY
from core.repo.git import Git

ROUNDS = 5
BASELINE_SCRIPT = """
import ast, pathlib, sys, warnings
warnings.simplefilter("ignore")
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    ast.parse(path.read_bytes())
"""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    """This is the peak memory of the largest process."""


def measure(command: Sequence[object], home: Path) -> Measurement:
    env = os.environ | {"PATCHBAY_HOME": str(home)}
    started = time.monotonic()
    process = subprocess.Popen([str(word) for word in command], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)  # Unlike `wait`, this tells how much memory the process used.
    process.returncode = status
    if status:
        sys.exit(f"{command} failed.")
    return Measurement(time.monotonic() - started, usage.ru_maxrss / 1024)


def measure_rounds(tree: Path, issues: Sequence[Path], rounds: int, other_revision: str = "") -> None:
    """Prints each step's median time. A round starts with no index, and its warm step gets an issue that is new."""
    measurements: dict[str, list[Measurement]] = defaultdict(list)
    locate = [PATCHBAY, "locate", tree, "--json", "--issue"]
    for cold_issue, warm_issue in zip(issues[:rounds], issues[rounds:], strict=False):
        steps: dict[str, Sequence[object]] = {
            "ast.parse": [sys.executable, "-c", BASELINE_SCRIPT, tree],
            "cold": [*locate, cold_issue],
            "warm": [*locate, warm_issue],
        }
        if other_revision:
            steps["another revision"] = [*locate, warm_issue, "--rev", other_revision]
        with tempfile.TemporaryDirectory() as home:
            for name, command in steps.items():
                measurements[name].append(measure(command, Path(home)))
    baseline_seconds = statistics.median(measurement.seconds for measurement in measurements["ast.parse"])
    for name, of_step in measurements.items():
        seconds = statistics.median(measurement.seconds for measurement in of_step)
        megabytes = max(measurement.megabytes for measurement in of_step)
        print(
            f"  {name}: {seconds:.2f} s, {seconds / baseline_seconds:.2f} of ast.parse, {megabytes:.0f} MB", flush=True
        )


def copy_ten_times(tree: Path, larger: Path) -> None:
    """Makes a repository of ten copies of the tree. Each copy's files get a line of their own, to defeat the cache."""
    for number in range(10):
        copy = larger / f"copy{number}"
        shutil.copytree(tree, copy, ignore=shutil.ignore_patterns(".git"))
        for path in copy.rglob("*"):
            if path.is_file():
                path.write_bytes(path.read_bytes() + b"\n# %d\n" % number)
    git = Git(larger)
    git("init")
    git("add", "--all")
    git("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "commit", "-m", "Copies")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    BenchmarkData.add_arguments(parser)
    parser.add_argument("--project", default="sympy")
    parser.add_argument("--rev", default="sympy-1.12")
    arguments = parser.parse_args()
    data = BenchmarkData(arguments.data, arguments.repositories)
    instances = data.instances_of(arguments.project)[-2 * ROUNDS :]
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        larger = Path(scratch, "larger")
        Git(Path(scratch))("clone", "--shared", "--no-checkout", str(data.clone(instances[0]).resolve()), str(tree))
        Git(tree)("checkout", arguments.rev)
        issues = [Path(scratch, instance["instance_id"]) for instance in instances]
        for path, instance in zip(issues, instances, strict=True):
            path.write_text(instance["problem_statement"], encoding="utf-8")
        print(f"A checkout of {arguments.rev}, {len(list(tree.rglob('*.py'))):,} Python files; median of {ROUNDS}:")
        measure_rounds(tree, issues, ROUNDS, "HEAD~20")
        copy_ten_times(tree, larger)
        print("Ten times that; one round:")
        measure_rounds(larger, issues, 1)


if __name__ == "__main__":
    main()
