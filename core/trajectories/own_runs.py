"""Patchbay's own runs in ATIF: each proposal is the agent's step, and each decision of a person is the user's."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from core.llm.model import Usage
from core.repo.diffs import read_diff
from core.repo.outline import merge_spans
from core.runs.revisions import Revision
from core.runs.run import Run
from core.runs.stages import Stage
from core.store import batch_table
from core.trajectories.atif_writing import CallWithOutput, atif_document, atif_metrics, with_calls
from core.trajectories.files import read_trajectories
from core.trajectories.trajectory import Trajectory


def as_atif(run: Run) -> bytes:
    """The branch on which the run stands. Whether it passed is left open: only hidden tests can tell."""
    steps: list[dict[str, Any]] = [{"source": "user", "message": run.case.issue.text}]
    counted: set[tuple[str, int]] = set()
    for revision, following in zip(run.path, [*run.path[1:], None], strict=True):
        when = {
            "timestamp": datetime.fromtimestamp(revision.time, UTC).isoformat(),
            "extra": {"stage": revision.stage, "revision": revision.kind},
        }
        if revision.author == "person":
            said = (
                f"Approved {revision.stage.label}."
                if revision.kind == "approval"
                else f"{revision.stage.label}: {revision.note}"
            )
            steps.append({"source": "user", "message": said} | when)
        # A stage's work is told once, as it finally stood.
        if revision.stage != Stage.ISSUE and revision.kind != "approval":
            stands = following is None or following.kind == "approval" or following.stage != revision.stage
            if stands or revision.kind == "proposal":
                steps.append(_agent_step(run, revision, counted, stands=stands) | when)
    return atif_document(run.ledger, run.settings.model, _task(run), steps)


def trajectory_of(run: Run) -> Trajectory:
    return read_trajectories(as_atif(run), f"Patchbay run {run.id}")[0]


def _task(run: Run) -> str:
    return batch_table.instance_of_run(run.home, run.id) or f"{run.project}: {run.title}"


def _agent_step(run: Run, revision: Revision, counted: set[tuple[str, int]], *, stands: bool) -> dict[str, Any]:
    then = run.at(revision.id)
    proposal = then.proposal(revision.stage)
    new = set(proposal.answers) - counted
    counted |= new
    spent = sum((answer.usage for _, answers in run.ledger.exchanges(new) for answer in answers), Usage())
    step = {
        "source": "agent",
        "message": "\n".join([f"{revision.stage.label}:", *proposal.summary()]),
        "metrics": atif_metrics(spent),
    }
    return with_calls(step, revision.id, _calls(run, then, revision.stage) if stands else ())


def _calls(run: Run, then: Run, stage: Stage) -> Iterator[CallWithOutput]:
    """Of the many candidates, the edits are those of the one that the run has chosen, or else of the first."""
    match stage:
        case Stage.FILES:
            yield "search_files", {"query": then.case.issue.title}, "\n".join(then.files.chosen)
        case Stage.ELEMENTS:
            for path in then.files.chosen:
                yield (
                    "read_skeleton",
                    {"path": path},
                    "\n".join(each.name for each in then.elements.chosen if each.path == path),
                )
        case Stage.LINES:
            for span in merge_spans(span for spans in then.locations.sets for span in spans):
                lines = then.snapshot.source(span.path).lines[span.start - 1 : span.end]
                yield "read_file", {"path": span.path, "start_line": span.start, "end_line": span.end}, "\n".join(lines)
        case Stage.PATCHES:
            patch = run.patch or next((each.patch for each in then.patches.candidates if each.counts), None)
            for file in read_diff(patch or b""):
                old, new = (
                    "\n".join(line.text for hunk in file.hunks for line in hunk if line.sign != sign) for sign in "+-"
                )
                yield "edit_file", {"path": file.path, "old_str": old, "new_str": new}, "Edited."
        case Stage.REPRODUCTION if attempt := then.reproductions.attempt:
            yield "run_tests", {"path": attempt.test.name}, attempt.reason
        case Stage.TESTS if then.trials.trials:
            verdicts = (f"Group {each.group}: {then.trials.verdict(each.group).reason}" for each in then.trials.trials)
            yield "run_tests", {"command": then.trials.command}, "\n".join(verdicts)
