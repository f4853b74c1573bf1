"""A small backlog with one issue for each result, on a project whose history has fixed one of them."""

from core.issues.listed_issue import ListedIssue
from core.repo import find_repository
from core.triage import inbox
from core.triage.sweeps.control import propose_sweep
from core.triage.sweeps.job import SweepSettings
from core.validate import CheckSettings
from tests.support.repos import commit, git

OPS = "def half(n):\n    return n // 2\n\n\ndef mean(values):\n    return sum(values) / len(values)\n"
SUMMARY = "from calc.ops import mean\n\n\ndef summary(values):\n    return f'mean {mean(values)}'\n"
EMPTY_ERROR = "Traceback (most recent call last):\n  ...\nZeroDivisionError: division by zero"


def session(title, *lines):
    return "\n".join([title, "", "```", *lines, "```"])


BACKLOG = {
    "1": "Everything is slow on Mondays",
    "2": session("half rounds down", ">>> from calc.ops import half", ">>> half(3)", "1"),
    "3": session("No mean of nothing", ">>> from calc.ops import mean", ">>> mean([])", EMPTY_ERROR),
    "4": session("An odd result", "from calc.ops import mean", "mean([1, 2, 4])"),
    "5": session("The report crashes", ">>> from calc.report import summary", ">>> summary(())", EMPTY_ERROR),
}


def calc_with_history(folder):
    """Returns the repository, and the commit that fixed `half`."""
    commit(folder, {"calc/__init__.py": "", "calc/ops.py": OPS, "calc/report.py": SUMMARY})
    fix = commit(folder, {"calc/ops.py": OPS.replace("//", "/")}, "Divide exactly, for @everyone")
    git(folder, "tag", "v1.1")
    return find_repository(str(folder)), fix


def listed(texts):
    return [ListedIssue(number=number, text=text) for number, text in texts.items()]


def proposed_sweep(home, repository, texts, sandbox="local", **settings):
    ids = inbox.import_issues(home, repository, listed(texts))
    checks = settings.pop("checks", CheckSettings(sandbox=sandbox))
    return propose_sweep(home, repository, ids, SweepSettings(checks=checks, **settings))


def groups(home):
    return {entry.number: entry.group for entry in inbox.entries(home)}
