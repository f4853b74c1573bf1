"""What a run has come to, candidate by candidate, as the commands report it."""

from dataclasses import dataclass
from typing import Literal

from core.repair.candidates import Candidate
from core.runs.run import Run
from core.runs.stages import Stage
from core.validate.reproduction import repro_path
from core.validate.verdicts import Trials


@dataclass(frozen=True)
class CandidateOutcome:
    number: int
    patch: bytes | None
    status: Literal["invalid", "failed", "passed", "untested"]
    reason: str
    votes: int = 0
    group: str | None = None
    warnings: tuple[str, ...] = ()


def candidate_outcomes(run: Run) -> list[CandidateOutcome]:
    return [_outcome(run, candidate) for candidate in run.patches.candidates] if run.revision(Stage.PATCHES) else []


def is_acceptable(run: Run) -> bool:
    """Whether the chosen patch passed; or, with the tests turned off, whether there is one."""
    if run.patch is None:
        return False
    status = next(each.status for each in candidate_outcomes(run) if each.number == run.decision.chosen)
    return status == "passed" or not run.settings.checks.enabled


def reproduction_patch(run: Run) -> bytes | None:
    """The diff that adds the chosen reproduction test, unless it was set aside or is in the repository already."""
    attempt = run.reproductions.attempt if run.revision(Stage.TESTS) and not run.trials.repro_set_aside else None
    files = {repro_path(run.snapshot, attempt.test): attempt.test.content} if attempt else {}
    return run.snapshot.diff(run.snapshot.with_files(files)) or None


def notes(run: Run) -> list[str]:
    """What the stages said about themselves, and what the tests did before any patch."""
    said = [f"{stage.label}: {note}" for stage in Stage if run.revision(stage) for note in run.proposal(stage).notes]
    baseline = run.trials.baseline if run.revision(Stage.TESTS) else None
    return said + ([f"Tests, before any patch: {baseline.problem}"] if baseline and baseline.problem else [])


def _outcome(run: Run, candidate: Candidate) -> CandidateOutcome:
    if candidate.patch is None:
        return CandidateOutcome(candidate.number, None, "invalid", candidate.reason)
    group = run.votes.group_of(candidate.number) if run.revision(Stage.VOTES) else None
    if group is None:
        return CandidateOutcome(candidate.number, candidate.patch, "untested", "It has not been voted on or tested.")
    verdict = (run.trials if run.revision(Stage.TESTS) else Trials()).verdict(group.label)
    # A patch that was chosen instead of the best has been through the whole suite since.
    ranks = run.decision.ranking if run.revision(Stage.DECISION) else ()
    status, reason = next(
        ((rank.status, rank.verdict) for rank in ranks if rank.group == group.label), (verdict.status, verdict.reason)
    )
    return CandidateOutcome(
        candidate.number, candidate.patch, status, reason, group.votes, group.label, candidate.warnings
    )
