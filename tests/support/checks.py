from core.check.start import check_settings, check_setup
from core.repo import find_repository
from core.runs import Settings, Stage, actions
from core.validate import CheckSettings
from tests.support.repos import CALC, commit, git
from tests.support.runs import work_off

LOCAL = Settings(checks=CheckSettings(sandbox="local"))
NEW_TEST = {"tests/test_odd.py": "from calc.ops import half\n\n\ndef test_odd():\n    assert half(3) == 1.5\n"}
FIX = {"calc/ops.py": CALC["calc/ops.py"].replace("//", "/")}


def commit_on_branch(repository, name, files, message="Change"):
    """Commits on a new branch that starts at main, and returns to main."""
    git(repository, "checkout", "-qb", name, "main")
    head = commit(repository, files, message)
    git(repository, "checkout", "-q", "main")
    return head


def check_until(home, repository, patches, stage=Stage.PATCHES, rev="", **options):
    """Returns a check that waits at a stage, or whose job has failed before it."""
    setup = check_setup(find_repository(str(repository), rev), patches, **options)
    return work_off(actions.start_run(home, setup, check_settings(LOCAL).but(auto=stage.earlier)))


def changed_paths(run):
    return [run.snapshot.changed(candidate.patched(run.snapshot)) for candidate in run.candidates]
