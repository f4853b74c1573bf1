"""This module writes git histories quickly, and has a stand-in project whose result is a file's content."""

from contextlib import nullcontext

from core.environments.plan import Plan
from core.issue_examples.example import IssueExample
from core.repo import find_repository
from core.repo.capture import capture
from core.runs import Setup
from core.runs.preparation import approve_and_run, present_plan
from core.triage.bisecting.bisect import bisect
from core.triage.bisecting.records import BisectRequest
from core.validate import CheckSettings
from core.validate.example_outcome import ExampleOutcome
from tests.support.repos import git
from tests.support.runs import run_until, work_off_jobs

FIRST_DAY = 1_609_502_400  # Noon of 2021-01-01. Each commit is a day later than the one before.
GOOD = "def half(n):\n    return n / 2\n"
BAD = "def half(n):\n    return n // 2\n"
BROKEN = "raise RuntimeError('work in progress')\n"
BEFORE_THE_FEATURE = "def add(a, b):\n    return a + b\n"
SESSION = "half rounds down\n\n```python\n>>> from calc.ops import half\n>>> half(3)\n1\n```\n\nIt should return `1.5`."
_CODE = {"g": GOOD, "b": BAD, "x": BROKEN, "n": BEFORE_THE_FEATURE}


class History:
    """A History collects commits, which are numbered from 0, and then writes them all at once."""

    def __init__(self, states=""):
        """Each letter is a commit of the main line: `g`ood, `b`ad, broken (`x`), or with `n`o such function."""
        self.commands = []
        self.ids = []
        for state in states:
            self.add(state)

    def add(self, state, parents=None, files=None):
        number = len(self.commands)
        if parents is None:
            parents = [number - 1] if number else []
        files = {"calc/__init__.py": "", "calc/ops.py": _CODE[state], "log.txt": f"{number}\n", **(files or {})}
        lines = ["commit refs/heads/main", f"mark :{number + 1}"]
        lines += [
            f"committer test <test@example.invalid> {FIRST_DAY + number * 86400} +0000",
            _data(f"Change {number}"),
        ]
        lines += [f"{'merge' if index else 'from'} :{parent + 1}" for index, parent in enumerate(parents)]
        for path, text in files.items():
            lines += [f"D {path}"] if text is None else [f"M 100644 inline {path}", _data(text)]
        self.commands.append("\n".join(lines))
        return number

    def write(self, folder):
        self.folder = folder
        git(folder.parent, "init", "-q", "-b", "main", "--template=", folder)
        marks = folder.parent / "marks"
        git(folder, "fast-import", "--quiet", f"--export-marks={marks}", stdin="\n".join([*self.commands, ""]).encode())
        git(folder, "reset", "-q", "--hard")
        by_mark = dict(line.split() for line in marks.read_text().splitlines())
        self.ids = [by_mark[f":{number + 1}"] for number in range(len(self.commands))]
        return self


def _data(text):
    return f"data {len(text.encode())}\n{text}"


class ProjectThatReads:
    """This stands in for an open project. It runs nothing, and gives the result that the code would."""

    plan = Plan(kind="python")

    def __init__(self, passes_by_chance=lambda attempt: False):
        self.passes_by_chance = passes_by_chance

    def reproduce(self, example, snapshot, attempt):
        results = {GOOD: "not_reproduced", BAD: "reproduces"}
        result = results.get(snapshot.read("calc/ops.py").decode(), "unclear")
        if self.passes_by_chance(attempt):
            result = "not_reproduced"
        is_absent = result == "not_reproduced"
        return ExampleOutcome(result=result, reason=f"It is {result}.", ran_properly=True, lacks_the_report=is_absent)


def bisect_by_reading(home, folder, project=None, earlier=None, on_change=lambda _: None, **fields):
    origin = capture(home, find_repository(str(folder)))
    example = IssueExample(script="half(3)")
    request = BisectRequest(origin=origin, checks=CheckSettings(sandbox="local"), example=example, **fields)
    return bisect(home, request, project=project or ProjectThatReads(), earlier=earlier, on_change=on_change)


def reading_instead_of_running(monkeypatch):
    """Makes the jobs of this process use the stand-in."""
    opening = "core.triage.bisecting.environments.open_project"
    monkeypatch.setattr(opening, lambda *_, **__: nullcontext(ProjectThatReads()))


def run_with_a_result(home, history, stage):
    """Returns a run that waits at a stage, and whose example has really run."""
    setup = Setup(repository=find_repository(str(history.folder)), issue=SESSION)
    run = run_until(home, stage, setup=setup, checks=CheckSettings(sandbox="local", nearest_only=True))
    approve_and_run(run, present_plan(run))
    work_off_jobs(home)
    return run.reloaded()
