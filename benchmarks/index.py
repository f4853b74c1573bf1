"""The time and memory of the whole `patchbay locate` process, beside `ast.parse` of every file."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import Data
from core.repo.git import Git

ROUNDS = 5
BASELINE = """
import ast, pathlib, sys, warnings
warnings.simplefilter("ignore")
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    ast.parse(path.read_bytes())
"""
Measure = tuple[float, float]
"""Seconds, and the megabytes of the largest process."""


def measure(*command: object, home: Path | None = None) -> Measure:
    started, env = time.monotonic(), os.environ | {"PATCHBAY_HOME": str(home)}
    process = subprocess.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{command} failed.")
    return time.monotonic() - started, usage.ru_maxrss / 1024


def report(tree: Path, issues: Sequence[Path], rounds: int, earlier: str = "") -> None:
    """Each warm run gets an issue that the index has not seen."""
    measures: dict[str, list[Measure]] = {}
    for cold, warm in zip(issues[:rounds], issues[rounds:], strict=False):
        with tempfile.TemporaryDirectory() as home:
            locate = Path(sys.executable).with_name("patchbay"), "locate", tree, "--json", "--issue"
            steps = {
                "ast.parse": (sys.executable, "-c", BASELINE, tree),
                "cold": (*locate, cold),
                "warm": (*locate, warm),
            }
            steps |= {"another revision": (*locate, warm, "--rev", earlier)} if earlier else {}
            for name, command in steps.items():
                measures.setdefault(name, []).append(measure(*command, home=Path(home)))
    medians = {name: statistics.median(seconds for seconds, _ in each) for name, each in measures.items()}
    for name, seconds in medians.items():
        memory = max(megabytes for _, megabytes in measures[name])
        print(
            f"  {name}: {seconds:.2f} s, {seconds / medians['ast.parse']:.2f} of ast.parse, {memory:.0f} MB", flush=True
        )


def ten_times(tree: Path, larger: Path) -> None:
    """No two files are equal, so that the cache saves nothing."""
    for copy in range(10):
        shutil.copytree(tree, larger / f"copy{copy}", ignore=shutil.ignore_patterns(".git"))
        for path in (path for path in (larger / f"copy{copy}").rglob("*") if path.is_file()):
            path.write_bytes(path.read_bytes() + b"\n# %d\n" % copy)
    git = Git(larger)
    git("init")
    git("add", "--all")
    git("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "commit", "-m", "Copies")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Data.add_arguments(parser)
    parser.add_argument("--project", default="sympy")
    parser.add_argument("--rev", default="sympy-1.12")
    arguments = parser.parse_args()
    data = Data(arguments.data, arguments.repositories)
    instances = [each for each in data.instances() if data.clone(each).name == arguments.project][-2 * ROUNDS :]
    with tempfile.TemporaryDirectory() as scratch:
        tree, larger = Path(scratch, "tree"), Path(scratch, "larger")
        Git(Path(scratch))("clone", "--shared", "--no-checkout", str(data.clone(instances[0]).resolve()), str(tree))
        Git(tree)("checkout", arguments.rev)
        issues = [Path(scratch, each["instance_id"]) for each in instances]
        for path, instance in zip(issues, instances, strict=True):
            path.write_text(instance["problem_statement"], encoding="utf-8")
        print(f"A checkout of {arguments.rev}, {len(list(tree.rglob('*.py'))):,} Python files; median of {ROUNDS}:")
        report(tree, issues, ROUNDS, "HEAD~20")
        ten_times(tree, larger)
        print("Ten times that; one round:")
        report(larger, issues, 1)


if __name__ == "__main__":
    main()
