"""Each limit on input is tried from just below and from beyond, under a cap on memory and time."""

import io
import json
import os
import resource
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.serving import PATCHBAY

MEMORY, SECONDS = 2_000_000_000, 120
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


# The limit, the command that reads `given`, its file's name, its content by size, and the two sizes.
CASES: list[tuple[str, str, str, Callable[[int], bytes], int, int]] = [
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


def capped() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def attempt(folder: Path, command: str) -> str:
    started, env = time.monotonic(), os.environ | {"PATCHBAY_HOME": tempfile.mkdtemp(dir=folder)}
    with subprocess.Popen(
        [PATCHBAY, *command.split()],
        cwd=folder,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=capped,
    ) as process:
        assert process.stderr
        said = process.stderr.read().decode().strip()
        _, status, used = os.wait4(process.pid, 0)
    ended = "CRASH" if "Traceback" in said or os.WIFSIGNALED(status) else f"exit {os.WEXITSTATUS(status)}"
    last = said.rpartition("\n")[2][:90]
    return f"{ended}, {time.monotonic() - started:.1f} s, {used.ru_maxrss / 1000:.0f} MB: {last}"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("repo").mkdir()
        stop = lines(3, lambda each: {"stage": "agent", "sample_index": each, "response": "/stop"})
        for path, data in {
            "repo/ops.py": b"def half(n):\n    return n // 2\n",
            "issue.md": words(26),
            "edit": edits(1),
            "stop": stop,
        }.items():
            (folder / path).write_bytes(data)
        for limit, command, file, content, *sizes in CASES:
            for size in sizes:
                (folder / file).write_bytes(content(size))
                print(f"{limit}, {size:,}: {attempt(folder, command.format(file))}", flush=True)


if __name__ == "__main__":
    main()
