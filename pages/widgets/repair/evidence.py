"""Shows a candidate's diff with the evidence against it: its warnings, and the lines that no test ran."""

from core.repair.candidates import Candidate
from core.runs.run import Run
from core.validate.verdicts import Trial
from pages.widgets.common.diff import show_diff
from pages.widgets.common.text import notice

NOTICE_HEIGHT = 60


def patch_warnings(candidate: Candidate, trial: Trial | None) -> list[str]:
    """Returns the warnings from reading the patch and, if it has been tested, those from its tests."""
    from_tests = trial.doubts() if trial else []
    return [*candidate.warnings, *from_tests]


def show_patch(run: Run, candidate: Candidate, trial: Trial | None = None, *, height: int) -> None:
    """Shows the warnings and the diff, which together take `height` pixels."""
    if warnings := patch_warnings(candidate, trial):
        notice("warning", " ".join(warnings))
        height -= NOTICE_HEIGHT
    unreached = trial.never_run if trial else {}
    show_diff("diff", run.snapshot, candidate.patch or b"", height=height, unreached=unreached)
