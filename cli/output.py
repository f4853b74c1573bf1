"""What the commands print. Results go to standard output; progress and causes go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from core.progress import Progress

if TYPE_CHECKING:
    from core import Home
    from core.bench.figures import Figure
    from core.jobs.job import Job
    from core.llm.model import Usage

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    """Text from a repository or a model must not steer the terminal."""
    return _CONTROLS.sub("?", text)


def say(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def say_build_log(home: "Home", job: "Job") -> None:
    """Prints the end of the build's output, if the job failed because its environment could not be built."""
    from core.jobs.queue import build_log

    if job.failure == "environment":
        say(build_log(home, job)[-4000:].rstrip())


def spent_sentence(spent: "Usage") -> str:
    return f"Spent {spent}." if spent.tokens else ""


def refuse(cause: str) -> NoReturn:
    say(f"patchbay: {' '.join(cause.split())}")
    if "--json" in sys.argv:
        print_json({"error": cause})
    sys.exit(2)


def print_json(result: dict[str, Any]) -> None:
    """Bytes are written as UTF-8 with `surrogateescape`, so a patch comes back exactly."""
    print(json.dumps(result, default=lambda data: data.decode("utf-8", "surrogateescape")))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, stderr: bool = False) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*header, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(harmless(str(cell))) for cell in row))
    console = Console(stderr=stderr)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def print_figure(figure: "Figure") -> None:
    print(harmless(f"\n{figure.title}"))
    print_table(*figure.table())


def deliver(content: bytes, file: Path | None) -> None:
    file.write_bytes(content) if file else sys.stdout.buffer.write(content)


class Echo(Progress):
    def report(self, text: str, done: int = 0, total: int = 0, so_far: object = None) -> None:
        say(text)
