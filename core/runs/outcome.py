"""What a run has come to, candidate by candidate, as the commands report it."""

from dataclasses import dataclass
from typing import Literal

from core.repair.candidates import Candidate
from core.runs.run import Run
from core.runs.stages import Stage
from core.validate.reproduction import repro_path
from core.validate.verdicts import Trials

CandidateStatus = Literal["invalid", "failed", "passed", "untested"]


@dataclass(frozen=True)
class CandidateOutcome:
    number: int
    patch: bytes | None
    status: CandidateStatus
    reason: str
    votes: int = 0
    group: str | None = None
    warnings: tuple[str, ...] = ()


def candidate_outcomes(run: Run) -> list[CandidateOutcome]:
    return [_outcome_of(run, candidate) for candidate in run.candidates]


def _outcome_of(run: Run, candidate: Candidate) -> CandidateOutcome:
    if candidate.patch is None:
        return CandidateOutcome(candidate.number, None, "invalid", candidate.reason)
    group = run.votes.group_of(candidate.number) if run.revision(Stage.VOTES) else None
    if group is None:
        return CandidateOutcome(candidate.number, candidate.patch, "untested", "It has not been voted on or tested.")
    status, reason = _latest_verdict(run, group.label)
    return CandidateOutcome(
        number=candidate.number,
        patch=candidate.patch,
        status=status,
        reason=reason,
        votes=group.votes,
        group=group.label,
        warnings=candidate.warnings,
    )


def _latest_verdict(run: Run, group: str) -> tuple[CandidateStatus, str]:
    """The decision's verdict comes first, since a patch that a person chose there has had the whole suite since."""
    if run.revision(Stage.DECISION):
        for rank in run.decision.ranking:
            if rank.group == group:
                return rank.status, rank.verdict
    trials = run.trials if run.revision(Stage.TESTS) else Trials()
    verdict = trials.verdict(group)
    return verdict.status, verdict.reason


def is_acceptable(run: Run) -> bool:
    """Tells whether the chosen patch has passed. With the tests turned off, any chosen patch is acceptable."""
    if run.patch is None:
        return False
    if not run.settings.checks.enabled:
        return True
    return _outcome_of(run, run.patches.candidate(run.decision.chosen or 0)).status == "passed"


def reproduction_patch(run: Run) -> bytes | None:
    """Returns the diff that adds the reproduction test, unless the test was set aside or is in the repository."""
    attempt = run.chosen_reproduction
    if attempt is None or not run.revision(Stage.TESTS) or run.trials.repro_set_aside:
        return None
    with_test = run.snapshot.with_files({repro_path(run.snapshot, attempt.test): attempt.test.content})
    return run.snapshot.diff(with_test) or None


def run_notes(run: Run) -> list[str]:
    """Returns each stage's notes, and any problem that the tests had before any patch."""
    reached = [stage for stage in run.stages if run.revision(stage)]
    notes = [f"{stage.label}: {note}" for stage in reached for note in run.proposal(stage).notes]
    baseline = run.trials.baseline if Stage.TESTS in reached else None
    if baseline and baseline.problem:
        notes.append(f"Tests, before any patch: {baseline.problem}")
    return notes
