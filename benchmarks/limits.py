"""Each limit on input is tried from just below and from beyond, under a cap on memory and time."""

import argparse
import io
import json
import os
import random
import resource
import shutil
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.serving import PATCHBAY
from core import Home
from core.examples import example
from core.repo import find_repository
from core.runs import run_unattended
from core.sharing import export_bundle

MEMORY, SECONDS = 2_000_000_000, 120
LARGE = 3
"""The largest inputs get this many times the caps."""
MB = 1_000_000
FIX = "fix repo --issue issue.md --no-tests"


def lines(rows: int, row: Callable[[int], object]) -> bytes:
    return "".join(f"{json.dumps(row(number))}\n" for number in range(rows)).encode()


def words(size: int) -> bytes:
    return (b"half(3) gives 1 in ops.py\n" * (size // 26 + 1))[:size]


def edits(number: int) -> bytes:
    return b"".join(b"### new%d.py\n<<<<<<< SEARCH\n=======\nx = 1\n>>>>>>> REPLACE\n" % each for each in range(number))


def steps(number: int) -> bytes:
    taken = [{"action": f"cat {each}.py", "observation": ""} for each in range(number)]
    return json.dumps({"trajectory": taken, "info": {}}).encode()


def zipped(size: int) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bundle.json", b"[" * size)
    return packed.getvalue()


def answers(size: int) -> bytes:
    return lines(size // 100_100, lambda each: {"stage": "files", "sample_index": each, "response": "x" * 100_000})


def instances(number: int) -> bytes:
    return lines(number, lambda each: {"instance_id": f"a-{each}", "problem_statement": "It fails.", "patch": ""})


def issues(number: int) -> bytes:
    return lines(number, lambda each: {"number": each, "title": f"Issue {each}", "body": f"It fails for {each}."})


def heavy_instances(size: int) -> bytes:
    text = words(100_000).decode()
    return lines(size // 104_000, lambda each: {"instance_id": f"a-{each}", "problem_statement": text, "patch": ""})


def heavy_runs(size: int) -> bytes:
    taken = [{"action": f"cat {each}.py", "observation": words(10_000).decode()} for each in range(100)]
    return lines(
        size // (len(json.dumps(taken)) + 80),
        lambda each: {"trajectory": [*taken, {"action": f"ls {each}", "observation": ""}], "info": {}},
    )


def modules(number: int) -> dict[str, bytes]:
    return {f"p{each // 500}/m{each}.py": b"def f%d(n):\n    return n\n" % each for each in range(number)}


def runs(number: int) -> dict[str, bytes]:
    return {f"t{each // 500}/{each}.json": steps(3).replace(b"0.py", b"m%d.py" % each) for each in range(number)}


def heavy_bundle(size: int) -> bytes:
    """The example's, with files of noise added."""
    with tempfile.TemporaryDirectory() as folder:
        home, (setup, settings) = Home(Path(folder)), example("tabsplit")
        shutil.copytree(setup.repository.location, repository := Path(folder, "repository"))
        for number in range(size // (10 * MB)):
            (repository / f"noise{number}").write_bytes(random.Random(number).randbytes(10 * MB - 10_000))
        setup = setup.but(repository=find_repository(str(repository)), example="")
        return export_bundle(home, run_unattended(home, setup, settings).id)


# The limit, the command that reads it, its file's or folder's name, its content by size, and the two sizes.
Case = tuple[str, str, str, Callable[[int], bytes | dict[str, bytes]], int, int]
CASES: list[Case] = [
    ("Issue, bytes", "locate repo --issue {}", "a.md", words, MB, MB + 1),
    (
        "Reproduction test, bytes",
        f"{FIX} --candidate edit --repro {{}}",
        "a.py",
        lambda size: b"x = 1\n" * (size // 6),
        MB,
        MB + 6,
    ),
    ("Recorded answers, bytes", f"{FIX} --candidate edit --answers {{}}", "a.jsonl", answers, 50 * MB, 51 * MB),
    (
        "Candidate, bytes",
        f"{FIX} --candidate {{}}",
        "a.txt",
        lambda size: words(size - 100) + b"\n" + edits(1),
        2 * MB,
        3 * MB,
    ),
    ("Candidate, edits", f"{FIX} --candidate {{}}", "a.txt", edits, 200, 201),
    ("Inbox, issues", "inbox repo {}", "a.jsonl", issues, 5000, 5001),
    ("Data set, instances", "bench import {}", "a.jsonl", instances, 100_000, 100_001),
    ("Agent's run, steps", "score {}", "a.json", steps, 10_000, 10_001),
    (
        "Agent's run, nesting",
        "score {}",
        "a.json",
        lambda depth: steps(1)[:-1] + b', "x": ' + b"[" * depth + b"]" * depth + b"}",
        100,
        10**6,
    ),
    (
        "Rules, bytes",
        "agent repo --goal Stop --answers stop --rules {}",
        "a.yaml",
        lambda size: b"turn: 1\n" + b"#\n" * (size // 2 - 4),
        MB,
        MB + 2,
    ),
    ("Requirements, bytes", "sprint repo --answers stop --requirements {}", "a.md", words, MB // 2, MB + 1),
    ("Bundle, unpacked bytes", "import {}", "a.patchbay", zipped, 100 * MB, 1000 * MB),
]
LARGEST: list[Case] = [
    ("Data set, bytes", "bench import {}", "a.jsonl", heavy_instances, 1000 * MB, 1010 * MB),
    ("Agents' runs, bytes", "trajectories import {}", "a.jsonl", heavy_runs, 1000 * MB, 1010 * MB),
    ("Agents' runs, files", "trajectories import {}", "runs", runs, 200_000, 200_001),
    ("Repository, files", "locate {} --issue issue.md", "large", modules, 200_000, 200_001),
    ("Bundle, bytes", "import {}", "a.patchbay", heavy_bundle, 500 * MB, 510 * MB),
]


def cap(times: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (times * MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (times * SECONDS,) * 2)


def write(path: Path, content: bytes | dict[str, bytes]) -> None:
    for name, data in content.items() if isinstance(content, dict) else [("", content)]:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)


def prepare(path: Path, limit: str, size: int) -> None:
    write(path, next(case[3] for case in CASES + LARGEST if case[0] == limit)(size))


def attempt(folder: Path, command: str, times: int) -> str:
    started, env = time.monotonic(), os.environ | {"PATCHBAY_HOME": tempfile.mkdtemp(dir=folder)}
    with subprocess.Popen(
        [PATCHBAY, *command.split()],
        cwd=folder,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: cap(times),
    ) as process:
        assert process.stderr
        said = process.stderr.read().decode().strip()
        _, status, used = os.wait4(process.pid, 0)
    ended = "CRASH" if "Traceback" in said or os.WIFSIGNALED(status) else f"exit {os.WEXITSTATUS(status)}"
    last = said.rpartition("\n")[2][:90]
    return f"{ended}, {time.monotonic() - started:.1f} s, {used.ru_maxrss / 1000:.0f} MB: {last}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", action="store_true", help="the limits that take gigabytes and minutes")
    cases, times = (LARGEST, LARGE) if parser.parse_args().largest else (CASES, 1)
    stop = lines(3, lambda each: {"stage": "agent", "sample_index": each, "response": "/stop"})
    files = {"repo/ops.py": b"def half(n):\n    return n // 2\n", "issue.md": words(26), "edit": edits(1), "stop": stop}
    for limit, command, file, _, *sizes in cases:
        for size in sizes:
            with tempfile.TemporaryDirectory() as name:
                write(folder := Path(name), files)
                with ProcessPoolExecutor(1) as apart:  # Or its memory would count as the command's.
                    apart.submit(prepare, folder / file, limit, size).result()
                print(f"{limit}, {size:,}: {attempt(folder, command.format(file), times)}", flush=True)


if __name__ == "__main__":
    main()
