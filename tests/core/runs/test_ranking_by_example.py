"""What the issue's example calls is evidence for the ranking, once the example has shown the bug."""

import pytest

from core.environments.plan import Plan
from core.errors import InputError
from core.issues.issue import Issue
from core.localize.ranking import locate_in
from core.repo.capture import capture, find_repository
from core.runs import Stage, actions
from core.runs.preparation import approve_and_run, preparation_of
from core.runs.stages.files import can_rank_by_example, rank_by_example
from core.triage.example_evidence import example_coverage
from core.validate.settings import CheckSettings
from tests.support.repos import write_files
from tests.support.runs import by_hand, calc_setup, run_until, work_off, work_off_jobs

ISSUE = "It rounds\n\n```python\n>>> from calc.ops import half\n>>> half(3)\n1\n```\n"
SHOP = {
    "shop/__init__.py": "def make():\n    return 3\n\n\ndef price(x):\n    from shop import b\n    return b.step(x)\n",
    "shop/a.py": "def step(x):\n    return x\n\n\nSTART = step(0)\n",
    "shop/b.py": "from shop import a\n\n\ndef unused(x):\n    return x\n\n\ndef step(x):\n    return x // 2\n",
}


def run_with_example(home, stage):
    setup = calc_setup(home, plan=Plan(kind="python", command="python -c 'import calc.ops'")).but(issue=ISSUE)
    run = by_hand(run_until(home, stage, setup=setup))
    assert not can_rank_by_example(run)
    approve_and_run(run, preparation_of(run).plan)
    work_off_jobs(home)
    return run.reloaded()


def test_an_example_that_has_shown_the_bug_counts_in_the_next_stage(home):
    run = work_off(actions.approve(run_with_example(home, Stage.ISSUE), Stage.ISSUE))
    assert run.files.coverage.of_example
    assert "calls it where the bug shows" in run.files.ranking[0].why


def test_an_example_that_ran_later_counts_when_the_person_asks(home):
    run = run_with_example(home, Stage.FILES)
    assert run.files.coverage is None
    assert work_off(rank_by_example(run)).files.coverage.of_files() == {"calc/ops.py": 1}


def test_calls_count_by_their_statement_and_not_during_an_import_or_without_the_bug(home, tmp_path):
    origin = capture(home, find_repository(str(write_files(tmp_path / "shop", SHOP))))
    checks = CheckSettings(command="python -c 'import shop'")
    issue = Issue(text="Wrong\n\n```python\n>>> import shop\n>>> x = shop.make()\n>>> shop.price(x)\n1\n```\n")
    coverage = example_coverage(home, origin, issue, checks)
    assert coverage.branches == (("shop/__init__.py", 1, 1, 1), ("shop/__init__.py", 5, 2, 0), ("shop/b.py", 8, 2, 0))
    files, elements = locate_in(home, origin, issue, 3, coverage=coverage)
    assert files[-1].path == "shop/a.py"
    assert "unused" not in [ranked.element.name for ranked in elements]
    with pytest.raises(InputError, match="does not show the bug"):
        example_coverage(home, origin, Issue(text=issue.text.replace("\n1\n", "\n7\n")), checks)
