"""What speaks against a patch beside its verdict, and its diff with the lines that no test ran."""

from core.repair.candidates import Candidate
from core.runs.run import Run
from core.validate.verdicts import Trial
from pages.widgets.common.diff import show_diff
from pages.widgets.common.text import notice


def doubts(candidate: Candidate, trial: Trial | None) -> list[str]:
    return [*candidate.warnings, *(trial.doubts() if trial else ())]


def show_patch(run: Run, candidate: Candidate, trial: Trial | None = None, *, height: int) -> None:
    if said := doubts(candidate, trial):
        notice("warning", " ".join(said))
    unreached = trial.never_run if trial else {}
    show_diff("diff", run.snapshot, candidate.patch or b"", height=height - 60 * bool(said), unreached=unreached)
